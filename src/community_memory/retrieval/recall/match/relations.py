"""Which of a question's words ask for which predicates, by their spelling or by their meaning."""

from collections.abc import Iterable
from typing import NamedTuple

from community_memory.database.statements import load_sql
from community_memory.retrieval.recall.match.meaning import ByModel, Meaning
from community_memory.retrieval.recall.match.words import MAX_PREDICATES, Matches
from community_memory.retrieval.recall.question.direction import Way, way_of
from community_memory.retrieval.recall.view import Candidate, View

SQL = load_sql(__file__)

#: A word is taken to ask for a predicate from this likeness up.
HINT = 0.25
#: What a word of the same meaning is worth, beside a predicate's own word at 0.9 to 1.35.
SYNONYM = 1.0
# Enough for most teams' whole vocabulary. Any others are compared as they are met.
_FIRST_PREDICATES = 64
_HINTED_PER_WORD = 2


class Fit(NamedTuple):
    """How well one word asks for one predicate."""

    #: From 0 to a little over 1.
    strength: float
    spelt: bool


class Relations:
    def __init__(self, view: View, matches: Matches, meaning: Meaning) -> None:
        self._view, self._matches, self._meaning = view, matches, meaning
        self.question = matches.question
        best = matches.predicates.best(MAX_PREDICATES)
        #: The predicates that have the question's words.
        self.spelt = list(best)
        #: The question's terms that those have.
        self.verbs = {term for hit in best.values() for term in hit.points}
        self.names: dict[int, str] = {}
        self._sought: set[int] = set()
        self._fittest: dict[int, list[int]] = {}
        self._fits: dict[tuple[int, int], Fit] = {}
        self.by_meaning = isinstance(meaning, ByModel)
        first = range(1, _FIRST_PREDICATES + 1) if self.by_meaning else ()
        self.meet([*self.spelt, *first, *meaning.best("predicate", MAX_PREDICATES)])

    def meet(self, predicates: Iterable[int]) -> None:
        """Read what is needed to judge these predicates."""
        new = {p for p in set(predicates) - self._sought if self.by_meaning or p in self.spelt}
        if not new:
            return
        self._sought |= new
        self._fittest.clear()
        if isinstance(self._meaning, ByModel):
            self.names |= self._meaning.read_predicates(list(new))
        else:
            self.names |= self._view.rows(SQL["names"], numbers=list(new))

    def asked(self, places: Iterable[int]) -> list[int]:
        """The predicates that are worth an index probe of their own."""
        found = list(self.spelt)
        for place in places:
            found += self._hinted(place)
        return list(dict.fromkeys(found))[: 2 * MAX_PREDICATES]

    def could_ask(self, places: Iterable[int], strength: float) -> bool:
        """Whether any of these words fits some predicate better than that."""
        return any(self.fit(at, p).strength > strength for at in places for p in self._hinted(at))

    def fit(self, place: int, predicate: int) -> Fit:
        if (place, predicate) not in self._fits:
            self._fits[place, predicate] = self._fit(place, predicate)
        return self._fits[place, predicate]

    def weight(self, place: int) -> float:
        return self._matches.weights[self.question.words[place].term]

    def way(self, link: Candidate, entity: int, name: int, verb: int) -> Way:
        """``name`` is the place of the entity's word in the question, and ``verb`` the link's."""
        if link.undirected:
            return Way.RIGHT
        predicate, spelt = self.names.get(link.predicate, ""), self.fit(verb, link.predicate).spelt
        outgoing = link.subject == entity
        return way_of(self.question, name, verb, predicate, spelt=spelt, outgoing=outgoing)

    def _hinted(self, place: int) -> list[int]:
        """The few predicates that the word fits best."""
        if place not in self._fittest:
            fits = sorted(((self.fit(place, p).strength, -p) for p in self.names), reverse=True)
            self._fittest[place] = [-p for strength, p in fits[:_HINTED_PER_WORD] if strength > 0]
        return self._fittest[place]

    def _fit(self, place: int, predicate: int) -> Fit:
        term = self.question.words[place].term
        hit = self._matches.predicates.get(predicate)
        if hit and term in hit.points:
            return Fit(hit.points[term] / self.weight(place), spelt=True)
        likeness = min(self._meaning.of_word(place, predicate), 1.0)
        return Fit(SYNONYM * max(likeness - HINT, 0) / (1 - HINT), spelt=False)
