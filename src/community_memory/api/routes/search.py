"""Rebuild the search index, and score recall."""

from community_memory.api.actions import search as actions
from community_memory.api.keyed import KeyedRouter, Operator, WritingOperator
from community_memory.retrieval.evaluation.questions import QuestionScore

router = KeyedRouter("search")


@router.post("/reindex")
async def reindex(caller: WritingOperator) -> actions.Reindexed:
    """Rebuild the search index. It answers once words and meaning are both complete."""
    return await actions.reindex(caller)


@router.post("/evaluate")
async def evaluate_questions(caller: Operator, body: actions.EvaluationRequest) -> QuestionScore:
    """The share of your own questions for which a recall gives all the statements needed."""
    return await actions.evaluate(caller, body)
