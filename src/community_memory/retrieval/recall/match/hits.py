"""How well one entity, predicate or text matches the words of a question."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from community_memory.retrieval.recall.question.grammar import Question
from community_memory.search.chunks import without_chunks
from community_memory.search.words import index_terms

# What a term is worth in each kind of record: at least the first figure, and the second more when
# the query holds all of the record's terms. A name spelled out exactly is worth the most, except
# for a predicate: in "Who does Leaf report to?", an entity called Report is a coincidence.
_WORTH = {"entity": (0.45, 0.55), "predicate": (0.9, 0.45), "relationship": (0.45, 0.4)}
EXACT_NAME = 1.25


@dataclass(frozen=True, slots=True)
class Hit:
    """How well one record matches."""

    #: What each of the query's terms scores in it.
    points: dict[str, float]
    #: The share of the record's terms that the query holds.
    share: float
    #: The question spells out its name or its key.
    exact: bool = False

    @property
    def whole(self) -> bool:
        return self.share == 1

    @property
    def names(self) -> bool:
        """Whether that is enough to name an entity, as "Mozart" is."""
        return self.share >= 1 / 3

    @property
    def score(self) -> float:
        return sum(self.points.values())


def keep_most(points: dict[str, float], more: dict[str, float]) -> None:
    """Each of the question's terms counts once, where it scores most."""
    for term, value in more.items():
        points[term] = max(points.get(term, 0.0), value)


@dataclass(slots=True)
class Hits:
    """The matching records of one kind. Most are never looked at, so each is scored on demand."""

    kind: str
    question: Question
    #: What each of the question's terms is worth.
    weights: dict[str, float]
    #: For each term that was looked up, its records in the index's order, with their lengths.
    postings: dict[str, dict[int, int]] = field(default_factory=dict)
    known: dict[int, Hit | None] = field(default_factory=dict)
    #: The terms that have more records than were read.
    common: set[str] = field(default_factory=set)

    def get(self, record: int) -> Hit | None:
        if record not in self.known:
            self.known[record] = self._score(record)
        return self.known[record]

    def among(self, records: set[int]) -> set[int]:
        """Those that match."""
        listed = [
            self.known.keys() & records,
            *(e.keys() & records for e in self.postings.values()),
        ]
        return {record for record in set().union(*listed) if self.get(record)}

    def add(self, record: int, hit: Hit) -> None:
        """Note another way to reach a record, such as by an alias."""
        before = self.get(record)
        if before is None or hit.score > before.score:
            self.known[record] = hit

    def read(self, record: int, text: str) -> None:
        """Note the common terms in a record's own text."""
        found, others = index_terms(without_chunks(text))
        for term in (found | others) & self.common:
            self.postings[term].setdefault(record, len(found))
        if hit := self._score(record):
            self.add(record, hit)

    def best(self, count: int) -> dict[int, Hit]:
        """The best hits are among the records with several terms, and each term's shortest."""
        occurrences = Counter(itertools.chain.from_iterable(self.postings.values()))
        several = [record for record, times in occurrences.most_common(4 * count) if times > 1]
        shortest = (itertools.islice(records, count) for records in self.postings.values())
        found = {r: hit for r in {*self.known, *several}.union(*shortest) if (hit := self.get(r))}
        order = sorted(found, key=lambda record: (-found[record].score, record))
        return {record: found[record] for record in order[:count]}

    def read_name(self, record: int, name: str) -> None:
        """Judge a name by its own words, of which the index knows only how many there are."""
        if (hit := self.get(record)) and not hit.exact:
            self.known[record] = self._score(record, self.question.share_of(name))

    def _score(self, record: int, share: float | None = None) -> Hit | None:
        lengths = {term: rows[record] for term, rows in self.postings.items() if record in rows}
        if not lengths:
            return None
        answered = self.question.answered_by(lengths)
        if share is None:
            share = min(len(lengths) / max(lengths.values()), 1.0)
        if share < 1 and self.question.terms.isdisjoint(answered):
            return None  # Part of a word against part of a text.
        least, more = _WORTH[self.kind]
        worth = least + more * share
        return Hit({term: self.weights[term] * worth for term in answered}, share)
