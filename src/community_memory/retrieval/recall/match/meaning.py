"""How near a question is, in meaning, to a team's texts, names and predicates.

A likeness is about 0 for unrelated texts, and about 1 for two that mean nearly the same, whatever
the model.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import Relationship
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.view import Candidate, View
from community_memory.search.meaning.patience import Patience
from community_memory.search.state import KINDS, Kind, State
from community_memory.search.words import spaced

if TYPE_CHECKING:
    from community_memory.search.meaning.lookup import Found
    from community_memory.search.meaning.models import Model

#: A name or a predicate that shares no word with the question must be this alike to count.
FLOOR = 0.6
#: The most words that are compared with predicates.
MAX_WORDS = 8

_TEXTS_SHORTLISTED = 64
_NAMES_SHORTLISTED = 16
_RECORDS_PER_TEXT = 8
# A word that the team doesn't hold may mean one of its names, as "physician" means Doctor.
_WORDS_SOUGHT = 2
_NAMES_PER_WORD = 8
_SAME_AS_A_WORD = 0.9
_SENTENCES_JUDGED = 4
_SENTENCE_CHARS = 200
# The standard deviation of unrelated texts' likeness, and the bounds of the floor that follows.
_SPREAD = 0.15
_FLOORS = (0.5, 0.72)
_WHOLE, _REST = 0, 1


class Meaning:
    """As made with no model, or no index, it finds nothing alike."""

    #: The shortlist was alike to its end, so a longer one may hold more.
    cut_short = False
    #: A text that is this alike is so by more than chance.
    floor = math.inf
    #: Tells a word that the model never met, such as a made-up name.
    is_odd: Callable[[str], bool] | None = None

    def search(self, effort: int) -> None:
        pass

    def read(self, kind: Kind, numbers: Iterable[int]) -> None:
        pass

    def best(self, kind: Kind, count: int, *, beside_name: bool = False) -> dict[int, float]:
        return {}

    def compared(self, kind: Kind) -> Collection[int]:
        """The records that have been compared with the question."""
        return ()

    def likeness(self, kind: Kind, number: int, *, beside_name: bool = False) -> float:
        return 0.0

    def of_word(self, place: int, predicate: int) -> float:
        return 0.0

    def as_sentences(self, candidates: Sequence[Candidate]) -> list[float]:
        return []


class ByModel(Meaning):
    """The question is embedded whole, and without its names.

    In "What did Ann paint?", every note on Ann is alike by the name alone. The rest of the question
    is what tells them apart, so it is used for whatever is ``beside_name``.
    """

    def __init__(
        self, view: View, state: State, model: Model, matches: Matches, free: list[int]
    ) -> None:
        self._tx, self._state, self._model = view.tx, state, model
        self.floor = _floor(state.last_vector)
        self.is_odd = lambda word: not model.can_read(word)
        question, places = matches.question, free[:MAX_WORDS]
        # We can tell which words matter only in English. Elsewhere one may be just a syllable.
        places = places if question.may_be_english else []
        self._text = question.text
        words = [question.spelling(place) for place in places]
        terms = {question.words[place].term for place in free}
        small = {question.words[p].term for p in question.telling if question.is_small(p)}
        rest = question.without(question.terms - terms - small)
        # The whole question is compared only with texts, and the rest with names too, unless the
        # predicates account for all of it.
        self._has_texts = view.has_texts
        self._seeks_names = not terms <= matches.predicates.postings.keys()
        whole = question.text if view.has_texts else rest
        if words and not view.has_texts and not self._seeks_names:
            whole = rest = words[0]
        self._vectors = model.embed_queries([whole, rest, *words])
        self._sought = [_REST] if whole == rest else [_WHOLE, _REST]
        self._columns = {place: column for column, place in enumerate(places, 2)}
        known = [
            p for p in matches.unheld() if p in places and model.knows_word(question.words[p].plain)
        ]
        self._unheld = [self._columns[place] for place in known[-_WORDS_SOUGHT:]]
        self._alike: dict[Kind, dict[int, list[float]]] = {kind: {} for kind in KINDS.values()}

    def search(self, effort: int) -> None:
        from community_memory.search.meaning.lookup import near

        if not self._has_texts and not self._seeks_names:
            return
        count = _TEXTS_SHORTLISTED * effort if self._has_texts else _NAMES_SHORTLISTED
        sought = [(self._vectors[column], count) for column in self._sought]
        sought += [(self._vectors[column], _NAMES_PER_WORD) for column in self._unheld]
        self._note(near(self._tx, self._state, sought, records=_RECORDS_PER_TEXT * effort))
        alike = [by for by in self.best("relationship", count).values() if by >= self.floor]
        self.cut_short = effort == 1 and len(alike) >= _RECORDS_PER_TEXT

    def read(self, kind: Kind, numbers: Iterable[int]) -> None:
        """Compare these records too, whether or not they were shortlisted."""
        from community_memory.search.meaning.lookup import of_records

        if new := sorted(set(numbers) - self._alike[kind].keys()):
            self._note(of_records(self._tx, kind, new, self._model.dimensions))
            for number in new:
                self._alike[kind].setdefault(number, [0.0] * len(self._vectors))

    def read_predicates(self, numbers: list[int]) -> dict[int, str]:
        """Compare these predicates, and give the names of those that exist."""
        from community_memory.search.meaning.lookup import of_predicates

        names, found = of_predicates(self._tx, numbers, self._model.dimensions)
        self._note(found)
        return names

    def best(self, kind: Kind, count: int, *, beside_name: bool = False) -> dict[int, float]:
        column = _REST if beside_name else _WHOLE
        found = sorted((-alike[column], number) for number, alike in self._alike[kind].items())
        return {number: -likeness for likeness, number in found[:count]}

    def compared(self, kind: Kind) -> Collection[int]:
        return self._alike[kind].keys()

    def likeness(self, kind: Kind, number: int, *, beside_name: bool = False) -> float:
        alike = self._alike[kind].get(number)
        return max(alike[_REST if beside_name else _WHOLE], 0.0) if alike else 0.0

    def of_word(self, place: int, predicate: int) -> float:
        alike, column = self._alike["predicate"].get(predicate), self._columns.get(place)
        return alike[column] if alike and column else 0.0

    def as_sentences(self, candidates: Sequence[Candidate]) -> list[float]:
        """How like the question the first few are, read out whole. It runs the model again."""
        numbers = [each.number for each in candidates[:_SENTENCES_JUDGED]]
        stored = read_relationships(self._tx, numbers)
        sentences = [_sentence(stored[number]) for number in numbers]
        [asked] = self._model.embed_queries([self._text])
        vectors = self._model.embed_passages(sentences, Patience.RECALL)
        return [float(vector @ asked) / self._model.alike for vector in vectors]

    def _note(self, found: Found) -> None:
        """A record with several texts is as alike as the best of them."""
        rows = (found.vectors @ self._vectors.T / self._model.alike).tolist()
        for (kind, number), row in zip(found.records, rows, strict=True):
            before = self._alike[kind].get(number)
            if kind == "entity":
                synonyms = (row[c] for c in self._unheld if row[c] >= _SAME_AS_A_WORD)
                row[_REST] = max([row[_REST], *synonyms])
            self._alike[kind][number] = list(map(max, before, row)) if before else row


def _floor(texts: int) -> float:
    """The best of many unrelated texts is nearer than the best of a few."""
    by_chance = _SPREAD * math.sqrt(2 * math.log(texts))
    return min(max(by_chance + _SPREAD, _FLOORS[0]), _FLOORS[1])


def _sentence(r: Relationship) -> str:
    far = r.object.name if r.object else r.value
    return f"{r.subject.name} {spaced(r.predicate)} {far}"[:_SENTENCE_CHARS]
