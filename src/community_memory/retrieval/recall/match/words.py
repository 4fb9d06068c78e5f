"""Look a question up in the index of terms: which entities, predicates and texts have its words."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from community_memory.database.statements import load_sql
from community_memory.knowledge.text import fold
from community_memory.retrieval.recall.match.hits import EXACT_NAME, Hit, Hits
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.recall.view import View

SQL = load_sql(__file__)

ROWS_PER_TERM = 1_000
ROWS_PER_QUERY = 16_000
TERMS_PER_KIND = 64
MAX_PREDICATES = 12
#: The most entities that one question is taken to be about.
MENTIONS = 24

_TEXTS_REREAD = 3
_CHARS_REREAD = 1_000
_PART_OF_A_WORD = 0.3


class Matches:
    """Everything that a question matches.

    The index also holds what was retracted or has expired. ``strict`` passes over whatever the view
    leaves out, at the cost of a probe for each record.
    """

    def __init__(self, view: View, question: Question, *, strict: bool = False) -> None:
        self.question = question
        #: What each of the question's terms is worth. A rare one says more.
        self.weights: dict[str, float] = {}
        self.entities = Hits("entity", question, self.weights)
        self.predicates = Hits("predicate", question, self.weights)
        self.texts = Hits("relationship", question, self.weights)
        #: The question's terms that some record has.
        self.held: set[str] = set()
        self._view = view
        self._aliases: dict[int, int] = {}
        self._mentions: dict[int, tuple[dict[int, Hit], bool]] = {}
        if question.text:
            self._read_postings(strict)
            self._read_exact_names()

    def unheld(self) -> list[int]:
        """The places of the words that no record has."""
        words = self.question.words
        return [p for p in self.question.telling if words[p].term not in self.held]

    def mentions(self, effort: int = 1) -> tuple[dict[int, Hit], bool]:
        """The entities that the question may be about, best first, and whether there are more."""
        if effort not in self._mentions:
            self._mentions[effort] = self._find_mentions(MENTIONS * effort)
        return self._mentions[effort]

    def partly_read(self, mentions: Iterable[Hit]) -> list[Hits]:
        """The kinds of record in which some word of the question had too many rows to read.

        The words of a name that matched whole don't count, as they have found their entity.
        """
        done = self.question.parts.union(*(hit.points for hit in mentions if hit.whole))
        kinds = (self.entities, self.texts)
        return [hits for hits in kinds if self.question.answered_by(hits.common) - done]

    def reread(self, hits: Hits, numbers: Collection[int]) -> None:
        """Look for the common words in these records, which the index may not have reached."""
        sql = SQL[f"{hits.kind}_texts"]
        rows = self._view.rows(sql, numbers=list(numbers), each=_TEXTS_REREAD, chars=_CHARS_REREAD)
        for number, text in rows:
            hits.read(number, text)

    def _find_mentions(self, count: int) -> tuple[dict[int, Hit], bool]:
        """One that matches only part of another's whole name isn't one: "New York Times" is about
        neither York nor the Financial Times. Nor is one that only shares the question's verb:
        "Where was Euler born?" isn't about Max Born.
        """
        best = self.entities.best(count)
        exact = [hit.points.keys() for hit in best.values() if hit.exact]
        likely = [e for e, hit in best.items() if not any(hit.points.keys() < n for n in exact)]
        for number, name, alias_of in (
            self._view.rows(SQL["names"], numbers=likely) if likely else ()
        ):
            self.entities.read_name(number, name)
            if alias_of is not None:
                self._aliases[number] = alias_of
        best = {entity: hit for entity in likely if (hit := self.entities.get(entity))}
        names = {frozenset(hit.points) for hit in best.values() if hit.whole}
        kept = [e for e, hit in best.items() if not any(hit.points.keys() < n for n in names)]
        verbs = set(self.predicates.postings)
        if any(hit.names and not hit.points.keys() <= verbs for hit in best.values()):
            kept = [e for e in kept if best[e].whole or not best[e].points.keys() <= verbs]
        kept.sort(key=lambda entity: -best[entity].score)
        for alias in self._aliases.keys() & kept:
            self.entities.add(self._aliases[alias], best[alias])
        entities = (self._aliases.get(entity, entity) for entity in kept)
        found = {entity: hit for entity in entities if (hit := self.entities.get(entity))}
        return found, len(kept) == count

    def _read_postings(self, strict: bool) -> None:
        question = self.question
        as_predicate = question.predicate_readings()
        searched = ("entity", "relationship") if self._view.has_texts else ("entity",)
        asked = [(kind, term) for kind in searched for term in sorted(question.readings)]
        asked += [("predicate", term) for term in sorted(as_predicate)]
        own = 2 * len(question.terms | question.parts)
        each = min(ROWS_PER_TERM, max(ROWS_PER_QUERY // max(own, 1), 1))
        rows = self._view.rows(
            SQL["postings"],
            kinds=[kind for kind, _ in asked],
            terms=[term for _, term in asked],
            each=each,
            strict=strict,
        )
        counts: Counter[str] = Counter()
        kinds = {hits.kind: hits for hits in (self.entities, self.predicates, self.texts)}
        # A very long query is searched by its rarest terms.
        for row in sorted(rows, key=lambda row: len(row.records)):
            hits = kinds[row.kind]
            answered = as_predicate[row.term]
            self.held |= answered
            if hits is not self.predicates:
                counts.update(dict.fromkeys(answered, len(row.records)))
            if len(hits.postings) < TERMS_PER_KIND:
                for term in answered if row.term not in question.readings else [row.term]:
                    hits.postings.setdefault(term, {}).update(
                        zip(row.records, row.lengths, strict=True)
                    )
                    if len(row.records) == each:
                        hits.common.add(term)
        for term in question.terms | question.parts:
            part = _PART_OF_A_WORD if term in question.parts else 1
            self.weights[term] = _rarity(counts[term]) * part
        # A word is held if one record has all of its pieces, as "http client" has HttpClient's.
        if question.answered_by(self.held) - self.held:
            for hits in kinds.values():
                self.held.update(*(hit.points for hit in hits.best(MENTIONS).values()))

    def _read_exact_names(self) -> None:
        phrases = list(dict.fromkeys(self.question.phrases()))
        rows = self._view.rows(
            SQL["named"],
            names=[fold(phrase.text) for phrase in phrases],
            keys=[phrase.text if phrase.may_be_key else None for phrase in phrases],
            each=ROWS_PER_TERM,
        )
        for number, entity in rows:
            terms = phrases[number - 1].terms
            self.held |= terms
            points = {term: self.weights.get(term, _rarity(0)) * EXACT_NAME for term in terms}
            self.entities.add(entity, Hit(points, share=1, exact=True))


def _rarity(records: int) -> float:
    return math.log(1 + 4 * ROWS_PER_TERM / (1 + records))
