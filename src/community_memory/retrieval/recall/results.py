"""The direct part of a recall. It reads nothing of communities, so they can't change it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import UNATTRIBUTED, Relationship
from community_memory.retrieval.recall.candidates import PROBES_ONLY, Candidates, fetch_candidates
from community_memory.retrieval.recall.excerpts import best_excerpt
from community_memory.retrieval.recall.match.words import Hit, Matches
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.recall.rank import Ranked, rank
from community_memory.retrieval.records import Degradation, Match
from community_memory.search.chunks import without_chunks

SQL = load_sql(__file__)

MAX_HYPOTHESES = 10

# Repeats and retractions can use up a probe's reach. A slot must never go to a clue for that.
_EFFORTS = (1, 8, 64)
_TEXTS_PER_EXCERPT = 100
_CONFLICTS_NAMED = 5
_FIELDS = [field.name for field in fields(Relationship)]


@dataclass(frozen=True, slots=True)
class Direct:
    results: tuple[Match, ...]
    hypotheses: tuple[Match, ...]
    degradations: tuple[Degradation, ...]
    #: The entities that matched, best first.
    entities: list[int]


def recall_directly(
    tx: Transaction, question: Question, named: Sequence[int], limit: int, at: datetime | None
) -> Direct:
    tx.set_local(**PROBES_ONLY)
    when: datetime = at or tx.value(SQL["now"])
    matches = Matches(tx, question)
    found, ranked = _search(tx, matches, named, limit, when)
    guesses = rank(found.hypotheses, matches, found.mentions, named)[: min(limit, MAX_HYPOTHESES)]
    hypotheses = _read(tx, [[each.candidate.number] for each in guesses], matches)
    if not named and len(found.accepted) < limit and matches.partly_read(found.mentions.values()):
        # A common word that finds so little has spent its reach on what no longer holds.
        matches = Matches(tx, question, accepted_at=when)
        found, ranked = _search(tx, matches, named, limit, when)
    results = [each for each in ranked if not each.candidate.held][:limit]
    lowest = results[-1].score if len(results) == limit else 0
    held = [each for each in ranked if each.candidate.held and each.score >= lowest]
    return Direct(
        results=_read(tx, _with_equivalents(tx, results, when), matches),
        hypotheses=hypotheses,
        degradations=_disputes(tx, held),
        entities=list(named) or _matched_entities(ranked, found.mentions),
    )


def _search(
    tx: Transaction, matches: Matches, named: Sequence[int], limit: int, at: datetime
) -> tuple[Candidates, list[Ranked]]:
    for effort in _EFFORTS:
        found = fetch_candidates(tx, matches, named, at, effort)
        ranked = rank(found.accepted, matches, found.mentions, named)
        if sum(not each.candidate.held for each in ranked) >= limit or not found.cut_short:
            break
    return found, ranked


def _matched_entities(ranked: list[Ranked], mentions: dict[int, Hit]) -> list[int]:
    """Those that the question names, or failing that, the ends of what it matched."""
    matched = [entity for each in ranked for entity in each.topics]
    matched += [entity for entity, hit in mentions.items() if hit.whole]
    for each in ranked:
        if not each.topics and not each.candidate.held:
            matched += [each.candidate.subject, each.candidate.object]
    return [entity for entity in dict.fromkeys(matched) if entity > 0]


def _with_equivalents(tx: Transaction, results: list[Ranked], at: datetime) -> list[list[int]]:
    """For each result, the relationships that it stands for, the earliest first."""
    groups: list[list[int]] = [[] for _ in results]
    if results:
        columns = map(list, zip(*(each.candidate.claim for each in results), strict=True))
        claims = dict(zip(("subjects", "predicates", "objects", "variants"), columns, strict=True))
        for place, number in tx.rows(SQL["equivalents"], at=at, **claims):
            groups[place - 1].append(number)
    return groups


def _read(tx: Transaction, groups: list[list[int]], matches: Matches) -> tuple[Match, ...]:
    numbers = [number for group in groups for number in group]
    if not numbers:
        return ()
    relationships = read_relationships(tx, numbers)
    evidence = defaultdict(list)
    if in_text := [number for number in numbers if matches.texts.get(number)]:
        for number, text in tx.rows(SQL["evidence"], numbers=in_text, each=_TEXTS_PER_EXCERPT):
            evidence[number].append(without_chunks(text))
    terms = matches.question.terms | matches.question.parts
    return tuple(
        _match(
            [relationships[number] for number in group],
            best_excerpt((text for number in group for text in evidence[number]), terms),
        )
        for group in groups
    )


def _match(equivalents: list[Relationship], excerpt: str | None) -> Match:
    # An import may have stated a higher tier for one of them.
    shown = max(equivalents, key=lambda relationship: relationship.tier == "fact")
    values = {name: getattr(shown, name) for name in _FIELDS}
    sources = dict.fromkeys(source for each in equivalents for source in each.sources)
    if len(sources) > 1:
        sources.pop(UNATTRIBUTED, None)
    values["sources"] = tuple(sources)
    return Match(**values, excerpt=excerpt)


def _disputes(tx: Transaction, held: list[Ranked]) -> tuple[Degradation, ...]:
    numbers = [each.candidate.number for each in held]
    conflicts = tx.column(SQL["disputes"], numbers=numbers) if numbers else []
    if not conflicts:
        return ()
    ids = ", ".join(tx.ids.format("con", number) for number in conflicts[:_CONFLICTS_NAMED])
    if (more := len(conflicts) - _CONFLICTS_NAMED) > 0:
        ids += f" and {more} more"
    message = f"A match is in dispute, so it was left out. To see the positions, trace {ids}."
    return (Degradation("conflict_unresolved", message),)
