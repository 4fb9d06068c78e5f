"""The direct part of a recall. It reads nothing of communities, so they can't change it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from community_memory.errors import BadInput, Unavailable
from community_memory.retrieval.recall import newest
from community_memory.retrieval.recall.candidates import free_words
from community_memory.retrieval.recall.match.meaning import ByModel, Meaning
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.question.broad import is_broad
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.recall.question.spelling import respell
from community_memory.retrieval.recall.results import disputes, read_matches, with_equivalents
from community_memory.retrieval.recall.search import Found, search
from community_memory.retrieval.recall.view import View
from community_memory.retrieval.records import Correction, Degradation, Match
from community_memory.search.meaning.choice import chosen_model
from community_memory.search.meaning.patience import Patience
from community_memory.search.state import State

if TYPE_CHECKING:
    from community_memory.search.meaning.models import Model


@dataclass(frozen=True, slots=True)
class Request:
    question: Question
    #: The entities that the caller gave.
    named: Sequence[int]
    limit: int
    max_value_chars: int | None
    #: How far the indexes have got, or None if the team has meaning off.
    state: State | None


@dataclass(frozen=True, slots=True)
class Direct:
    results: tuple[Match, ...] = ()
    hypotheses: tuple[Match, ...] = ()
    degradations: tuple[Degradation, ...] = ()
    paths: tuple[tuple[str, ...], ...] = ()
    spelling: tuple[Correction, ...] = ()
    unknown_words: tuple[str, ...] = ()
    #: The entities that matched, best first.
    entities: Sequence[int] = ()
    #: It asks about the team's knowledge as a whole.
    broad: bool = False


def recall_directly(view: View, request: Request) -> Direct:
    """If the model can't be used, at any point, the recall goes by words and says so."""
    try:
        return _recall(view, request, _model(request))
    except (Unavailable, BadInput) as error:
        direct = _recall(view, request, None)
        missed = Degradation("meaning_unavailable", f"Only words were matched. {error}")
        return replace(direct, degradations=(*direct.degradations, missed))


def _recall(view: View, request: Request, model: Model | None) -> Direct:
    matches = Matches(view, request.question)
    if not request.question.text and view.filters:
        return _read(view, request, matches, newest.newest(view, request.named, request.limit))
    question, corrections = respell(view, matches, model.knows_word if model else None)
    if question is not request.question:
        matches = Matches(view, question)
    changed = newest.asks_what_changed(matches) if question.text else None
    if changed is None and question.text and not request.named and is_broad(matches, model):
        if not view.filters:
            return Direct(broad=True, spelling=corrections)
        changed = []  # A filtered recall gets no clues, so the filters are all that is left of it.
    if changed is not None:
        found = newest.newest(view, request.named or changed, request.limit)
        return replace(_read(view, request, matches, found), spelling=corrections)
    meaning = _meaning(view, request, matches, model)
    found = search(view, matches, meaning, request.named, request.limit)
    if found.starved:
        # Only the first rows of a common word are read. So few results mean that those rows were
        # retracted or have expired, so look again, this time passing over them.
        matches = Matches(view, question, strict=True)
        found = search(view, matches, meaning, request.named, request.limit)
    return replace(_read(view, request, matches, found), spelling=corrections)


def _model(request: Request) -> Model | None:
    if request.state is None or not request.question.text or chosen_model() is None:
        return None
    # Only now, as it loads the numerical libraries.
    from community_memory.search.meaning.models import Downloading, load_model

    try:
        model = load_model(Patience.RECALL)
    except Downloading:
        if request.state.last_vector:
            raise
        return None  # There are no vectors to compare with yet, so nothing is lost.
    if model:
        model.check_index(request.state)
    return model


def _meaning(view: View, request: Request, matches: Matches, model: Model | None) -> Meaning:
    """A question that is only a name, or in a script that the model can't read, goes by words."""
    state, question = request.state, matches.question
    if model is None or state is None or not state.last_vector:
        return Meaning()
    free = free_words(matches, matches.mentions()[0])
    if not any(model.can_read(question.spelling(place)) for place in free):
        return Meaning()
    return ByModel(view, state, model, matches, free)


def _read(view: View, request: Request, matches: Matches, found: Found) -> Direct:
    tx, cut = view.tx, request.max_value_chars
    results = read_matches(tx, with_equivalents(view, found.results), matches, cut)
    ids = {c.claim: m.relationship_id for c, m in zip(found.results, results, strict=True)}
    return Direct(
        results=results,
        hypotheses=read_matches(tx, [[each.number] for each in found.hypotheses], matches, cut),
        degradations=disputes(tx, found.held, cut),
        paths=tuple(tuple(ids[step.claim] for step in path) for path in found.paths),
        unknown_words=found.unknown_words,
        entities=found.entities,
    )
