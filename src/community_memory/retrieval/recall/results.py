"""Read the relationships that a recall has chosen, as its caller is shown them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.conflicts.decisions import read_abridged
from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import UNATTRIBUTED, Relationship
from community_memory.retrieval.recall.excerpts import best_excerpt
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.view import Candidate, View
from community_memory.retrieval.records import Degradation, Match
from community_memory.search.chunks import without_chunks

SQL = load_sql(__file__)

_TEXTS_PER_EXCERPT = 100
_CONFLICTS_NAMED = 5
_POSITIONS_GIVEN = 10
_OWNERS_GIVEN = 3
_FIELDS = [field.name for field in fields(Relationship)]


def with_equivalents(view: View, chosen: Sequence[Candidate]) -> list[list[int]]:
    """For each, the eligible relationships that it stands for, the earliest first."""
    if not view.has_coauthors:
        return [[each.number] for each in chosen]
    groups: list[list[int]] = [[] for _ in chosen]
    if chosen:
        columns = map(list, zip(*(each.claim for each in chosen), strict=True))
        claims = dict(zip(("subjects", "predicates", "objects", "variants"), columns, strict=True))
        for place, number in view.rows(SQL["equivalents"], **claims):
            groups[place - 1].append(number)
    return groups


def read_matches(
    tx: Transaction, groups: list[list[int]], matches: Matches, max_value_chars: int | None
) -> tuple[Match, ...]:
    numbers = [number for group in groups for number in group]
    if not numbers:
        return ()
    relationships = read_relationships(tx, numbers)
    evidence = defaultdict(list)
    if in_text := [number for number in numbers if matches.texts.get(number)]:
        for number, text in tx.rows(SQL["evidence"], numbers=in_text, each=_TEXTS_PER_EXCERPT):
            evidence[number].append(without_chunks(text))
    terms = set(matches.question.readings)
    return tuple(
        _match(
            [relationships[number] for number in group],
            best_excerpt((text for number in group for text in evidence[number]), terms),
            max_value_chars,
        )
        for group in groups
    )


def disputes(
    tx: Transaction, held: Sequence[Candidate], max_value_chars: int | None
) -> tuple[Degradation, ...]:
    numbers = [each.number for each in held]
    rows = tx.rows(SQL["disputes"], numbers=numbers) if numbers else []
    if not rows:
        return ()
    matched = {row.conflict_id: row.matched for row in rows[:_CONFLICTS_NAMED]}
    conflicts = read_abridged(tx, matched, most_positions=_POSITIONS_GIVEN, most_each=_OWNERS_GIVEN)
    best = read_relationships(tx, matched.values())
    positions: dict[str, Relationship] = {}
    for conflict, number in zip(conflicts, matched.values(), strict=True):
        sides = [side for position in conflict.positions for side in position.relationships]
        # In a large conflict, the side that matched may not be among the oldest.
        positions |= {side.relationship_id: side for side in (*sides, best[number])}
    ids = ", ".join(conflict.conflict_id for conflict in conflicts)
    if (more := len(rows) - _CONFLICTS_NAMED) > 0:
        ids += f" and {more} more"
    message = f"A match is in dispute, so it is no result. For all sides and evidence, trace {ids}."
    shown = tuple(_match([side], None, max_value_chars) for side in positions.values())
    return (Degradation("conflict_unresolved", message, shown),)


def _match(equivalents: list[Relationship], excerpt: str | None, most_chars: int | None) -> Match:
    # An import may have stated a higher tier for one of them.
    shown = max(equivalents, key=lambda relationship: relationship.tier == "fact")
    values = {name: getattr(shown, name) for name in _FIELDS}
    sources = dict.fromkeys(source for each in equivalents for source in each.sources)
    if len(sources) > 1:
        sources.pop(UNATTRIBUTED, None)
    values["sources"] = tuple(sources)
    cut = most_chars is not None and len(shown.value or "") > most_chars
    if cut:
        values["value"] = values["value"][:most_chars]
    return Match(**values, excerpt=excerpt, value_cut=cut)
