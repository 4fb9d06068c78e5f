"""Look a question up in the search index: which entities, predicates and texts have its terms."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.text import fold
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.search.chunks import without_chunks
from community_memory.search.words import terms

SQL = load_sql(__file__)

ROWS_PER_TERM = 1_000
ROWS_PER_QUERY = 16_000
TERMS_PER_KIND = 64
MAX_PREDICATES = 12

_TEXTS_REREAD = 3
_CHARS_REREAD = 1_000

# What a term is worth in each kind of record: at least the first figure, and the second more when
# the query holds all of the record's terms. A name spelled out exactly is worth the most, except
# for a predicate: in "Who does Leaf report to?", an entity called Report is a coincidence.
_WORTH = {"entity": (0.45, 0.55), "predicate": (0.9, 0.45), "relationship": (0.45, 0.4)}
_EXACT_NAME = 1.25
_PART_OF_A_WORD = 0.3


@dataclass(frozen=True, slots=True)
class Hit:
    """How well one record matches."""

    #: What each of the query's terms scores in it.
    points: dict[str, float]
    #: The share of the record's terms that the query holds.
    share: float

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


@dataclass(slots=True)
class Hits:
    """The matching records of one kind. Most are never looked at, so each is scored on demand."""

    kind: str
    question: Question
    weights: dict[str, float] = field(default_factory=dict)
    #: For each term, its records in the index's order, with their lengths.
    postings: dict[str, dict[int, int]] = field(default_factory=dict)
    known: dict[int, Hit | None] = field(default_factory=dict)
    #: The terms that have more records than were read.
    common: set[str] = field(default_factory=set)

    def get(self, record: int) -> Hit | None:
        if record not in self.known:
            self.known[record] = self._score(record)
        return self.known[record]

    def add(self, record: int, hit: Hit) -> None:
        """Note another way to reach a record, such as by an alias."""
        before = self.get(record)
        if before is None or hit.score > before.score:
            self.known[record] = hit

    def read(self, record: int, text: str) -> None:
        """Note the common terms in a record's own text."""
        found = terms(without_chunks(text))
        for term in found & self.common:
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

    def _score(self, record: int) -> Hit | None:
        lengths = {term: rows[record] for term, rows in self.postings.items() if record in rows}
        if not lengths:
            return None
        share = min(len(lengths) / max(lengths.values()), 1.0)
        if share < 1 and self.question.terms.isdisjoint(lengths):
            return None  # Part of a word against part of a text.
        least, more = _WORTH[self.kind]
        worth = least + more * share
        return Hit({term: self.weights[term] * worth for term in lengths}, share)


class Matches:
    """Everything that a question matches.

    The index also holds what was retracted or has expired. ``accepted_at`` passes over that, at the
    cost of a probe for each record.
    """

    def __init__(
        self, tx: Transaction, question: Question, accepted_at: datetime | None = None
    ) -> None:
        self.question = question
        self.entities = Hits("entity", question)
        self.predicates = Hits("predicate", question)
        self.texts = Hits("relationship", question)
        self._tx = tx
        self._aliases: dict[int, int] = {}
        self._counts: Counter[str] = Counter()
        self.predicate_names: dict[int, str] = {}
        if question.text:
            self._read_postings(accepted_at)
            self._read_exact_names()
            if numbers := list(self.predicates.best(MAX_PREDICATES)):
                names = dict(tx.rows(SQL["predicates"], numbers=numbers))
                self.predicate_names = {number: names[number] for number in numbers}

    def mentions(self, count: int) -> tuple[dict[int, Hit], bool]:
        """The entities that the question may be about, best first, and whether there are more.

        One that matches only part of another's whole name isn't one: "New York Times" is about
        neither York nor the Financial Times. Nor is one that only shares the question's verb:
        "Where was Euler born?" isn't about Max Born.
        """
        best = self.entities.best(count)
        names = {frozenset(hit.points) for hit in best.values() if hit.whole}
        kept = [e for e, hit in best.items() if not any(hit.points.keys() < n for n in names)]
        verbs = set(self.predicates.postings)
        if any(hit.names and not hit.points.keys() <= verbs for hit in best.values()):
            kept = [e for e in kept if best[e].whole or not best[e].points.keys() <= verbs]
        if kept:
            for alias, entity in self._tx.rows(SQL["aliases"], numbers=kept):
                self.entities.add(entity, best[alias])
                self._aliases[alias] = entity
        entities = (self._aliases.get(entity, entity) for entity in kept)
        found = {entity: hit for entity in entities if (hit := self.entities.get(entity))}
        return found, len(kept) == count

    def partly_read(self, mentions: Iterable[Hit]) -> list[Hits]:
        """The kinds in which a word is too common to read whole. A name that was found is done."""
        done = self.question.parts.union(*(hit.points for hit in mentions if hit.whole))
        return [hits for hits in (self.entities, self.texts) if hits.common - done]

    def reread(self, hits: Hits, numbers: Collection[int]) -> None:
        """Look for the common words in these records, which the index may not have reached."""
        sql = SQL[f"{hits.kind}_texts"]
        rows = self._tx.rows(sql, numbers=list(numbers), each=_TEXTS_REREAD, chars=_CHARS_REREAD)
        for number, text in rows:
            hits.read(number, text)

    def _read_postings(self, at: datetime | None) -> None:
        sought = sorted(self.question.terms | self.question.parts)
        answers = self.question.predicate_terms()
        asked = [(kind, term) for kind in ("entity", "relationship") for term in sought]
        each = min(ROWS_PER_TERM, max(ROWS_PER_QUERY // max(len(asked), 1), 1))
        asked += [("predicate", term) for term in answers]
        rows: list[Any] = self._tx.rows(
            SQL["postings"],
            kinds=[kind for kind, _ in asked],
            terms=[term for _, term in asked],
            each=each,
            at=at,
        )
        for row in rows:
            if row.kind != "predicate":
                self._counts[row.term] += len(row.records)
        kinds = {hits.kind: hits for hits in (self.entities, self.predicates, self.texts)}
        # A very long query is searched by its rarest terms.
        for row in sorted(rows, key=lambda row: len(row.records)):
            hits = kinds[row.kind]
            term = answers[row.term] if row.kind == "predicate" else row.term
            if len(hits.postings) < TERMS_PER_KIND:
                hits.weights[term] = self._weight(term)
                hits.postings.setdefault(term, {}).update(
                    zip(row.records, row.lengths, strict=True)
                )
                if len(row.records) == each:
                    hits.common.add(term)

    def _read_exact_names(self) -> None:
        phrases = list(dict.fromkeys(self.question.phrases()))
        rows = self._tx.rows(
            SQL["named"],
            names=[fold(phrase.text) for phrase in phrases],
            keys=[phrase.text if phrase.may_be_key else None for phrase in phrases],
            each=ROWS_PER_TERM,
        )
        for number, entity in rows:
            points = {term: self._weight(term) * _EXACT_NAME for term in phrases[number - 1].terms}
            self.entities.add(entity, Hit(points, share=1))

    def _weight(self, term: str) -> float:
        """A rare term says more."""
        rarity = math.log(1 + 4 * ROWS_PER_TERM / (1 + self._counts[term]))
        return rarity * (_PART_OF_A_WORD if term in self.question.parts else 1)
