"""Rebuild the search index, and score recall on a user's own questions."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import ConfigDict, Field

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import Body
from community_memory.api.threads import at_length
from community_memory.retrieval.evaluation.questions import QuestionScore, read_cases, score_cases
from community_memory.retrieval.records import DEFAULT_LIMIT, MAX_LIMIT, MAX_QUERY_CHARS

MAX_QUESTIONS = 1_000


class Question(Body):
    question: str = Field(max_length=MAX_QUERY_CHARS)
    needs: list[Any] = Field(max_length=MAX_LIMIT)
    """The statements that answer it, in any form that `evaluate --questions` reads."""


class EvaluationRequest(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"questions": [{"question": "Who is Leaf's boss?", "needs": [{"object": "Ada"}]}]}
            ]
        }
    )

    questions: list[Question] = Field(min_length=1, max_length=MAX_QUESTIONS)
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)
    """The results of each recall that count."""


@dataclass(frozen=True, slots=True)
class Reindexed:
    #: The team's name.
    reindexed: str


async def reindex(caller: Caller) -> Reindexed:
    caller.require_writing_operator()
    await at_length("analysis", caller, partial(cm.reindex, caller.team))
    return Reindexed(caller.team.name)


async def evaluate(caller: Caller, request: EvaluationRequest) -> QuestionScore:
    caller.require_operator()
    return await at_length("analysis", caller, partial(_evaluate, caller.team, request))


def _evaluate(team: cm.Team, request: EvaluationRequest) -> QuestionScore:
    lines = (json.dumps(dict(question)) for question in request.questions)
    cases = read_cases((f"Question {n}", line) for n, line in enumerate(lines, 1))
    return score_cases(team, cases, request.limit)
