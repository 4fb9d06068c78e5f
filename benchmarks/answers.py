"""Answers

The figure is the share of questions whose needed statements are all in the first ten results.

- **conversations:** 547 questions on notes about ten people, in five teams. From LoCoMo (Maharana
  et al.).
- **facts:** 500 one-step questions on codex-s, in people's own words. From SimpleQuestions (Bordes
  et al.), as mapped to Wikidata by Diefenbach et al.
- **chains:** 400 questions of two and three steps. From PathQuestion (Zhou et al.).
- **typos:** the facts, with two letters of each question's longest word swapped.
- **two conditions:** 200 questions, each made from two statements of one subject in codex-s.

The baselines search each statement as one sentence: by BM25 with our stems, by the default model's
vectors, and by both, fused by reciprocal rank. Recall's weights were chosen with these sets in
view, so expect a little less on others.

**Unrelated** is the share of 50 questions on other subjects that get no result, over the seven
teams. **Broad** is the share of 40 phrasings that get no results and the largest communities. A
language model wrote and labelled both lists, which were also in view.
"""

import os
import statistics
from collections.abc import Callable, Iterator
from unittest.mock import patch

import community_memory as cm
from benchmarks.harness import Bench, Figure, phrasings, questions
from benchmarks.harness.baselines import Flat
from benchmarks.harness.questions import QuestionSet
from community_memory.search.meaning.choice import MODEL

TARGETS = {"conversations": 0.81, "facts": 0.97, "chains": 0.92, "two conditions": 0.85}

Search = Callable[[str], list[int]]


def run(bench: Bench) -> Iterator[Figure]:
    conversations = [questions.load(bench, name) for name in questions.CONVERSATIONS]
    facts, chains = questions.load(bench, "facts"), questions.load(bench, "chains")
    public = [*conversations, facts, chains]
    flat = {each.team: Flat(each.texts) for each in public}
    for each in public:
        cm.detect(each.team)
    shares = {}
    for name, sets in {
        "conversations": conversations,
        "facts": [facts],
        "chains": [chains],
        "typos": [questions.with_typos(facts)],
        "two conditions": [questions.two_conditions(facts)],
    }.items():
        shares[name] = _share(sets, QuestionSet.recaller)
        yield Figure(f"{name}, by recall", shares[name], at_least=TARGETS.get(name))
        with _without_a_model():
            yield Figure(f"{name}, with the model off", _share(sets, QuestionSet.recaller))
        for label, method in ("BM25", "bm25"), ("vectors", "vectors"), ("both fused", "fused"):
            share = _share(sets, lambda each, method=method: getattr(flat[each.team], method))
            yield Figure(f"{name}, by {label}", share)
    yield Figure(
        "With typos against without", shares["typos"] / shares["facts"], "×", at_least=0.93
    )

    yield Figure("Unrelated questions with no result", _unanswered(public), "%", at_least=0.9)
    yield Figure("Broad questions recognised", _recognised(public), "%", at_least=0.85)
    with _without_a_model():
        yield Figure("Unrelated questions with no result, model off", _unanswered(public), "%")
        yield Figure("Broad questions recognised, model off", _recognised(public), "%")
    taken_for_broad = [_is_broad(each, q.text) for each in public for q in each.questions]
    mistaken = statistics.mean(taken_for_broad)
    yield Figure("The sets' questions taken for broad", mistaken, "%", at_most=0.02)


def _share(sets: list[QuestionSet], searcher: Callable[[QuestionSet], Search]) -> float:
    answered = []
    for each in sets:
        search = searcher(each)
        answered += [question.is_answered(search(question.text)) for question in each.questions]
    return statistics.mean(answered)


def _unanswered(sets: list[QuestionSet]) -> float:
    replies = (cm.recall(each.team, text) for each in sets for text in phrasings.UNRELATED)
    return statistics.mean(not (reply.results or reply.clues) for reply in replies)


def _recognised(sets: list[QuestionSet]) -> float:
    """Notes make no edges, so only the two graphs have communities to offer."""
    return statistics.mean(_is_broad(each, text) for each in sets[-2:] for text in phrasings.BROAD)


def _is_broad(asked: QuestionSet, text: str) -> bool:
    """No result and no unknown word. Where there are communities, the largest is the first clue."""
    reply = cm.recall(asked.team, text, limit=1)
    if reply.results or reply.unknown_words:
        return False
    largest = [c.community_id for c in cm.list_communities(asked.team, level=0, limit=1)]
    return [clue.community_id for clue in reply.clues] == largest


def _without_a_model() -> patch.dict:
    return patch.dict(os.environ, {MODEL: "none"})
