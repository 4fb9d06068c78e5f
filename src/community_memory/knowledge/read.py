"""Entities and relationships, read by number or found by what a user calls them."""

from collections.abc import Iterable
from typing import Any

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, NotFound
from community_memory.knowledge.records import UNATTRIBUTED, Entity, Relationship
from community_memory.knowledge.text import clean_text, fold, quoted
from community_memory.knowledge.write.resolve import ambiguous

SQL = load_sql(__file__)

#: A name can be shared by any number of entities. This many fill a recall many times over.
MOST_NAMESAKES = 1_000


def read_entities(tx: Transaction, numbers: Iterable[int]) -> dict[int, Entity]:
    """Those that exist, by number."""
    return {
        row.entity_id: Entity(tx.ids.format("ent", row.entity_id), row.key, row.name, row.type)
        for row in tx.rows(SQL["entities"], numbers=list(set(numbers)))
    }


def read_relationships(tx: Transaction, numbers: Iterable[int]) -> dict[int, Relationship]:
    """Those that exist, by number, whatever their status."""
    rows = tx.rows(SQL["relationships"], numbers=list(dict.fromkeys(numbers)))
    ends = (end for row in rows for end in (row.subject_id, row.object_id) if end > 0)
    entities = read_entities(tx, ends)
    return {
        row.relationship_id: Relationship(
            relationship_id=tx.ids.format("rel", row.relationship_id),
            version=row.version,
            subject=entities[row.subject_id],
            predicate=row.predicate,
            object=entities.get(row.object_id),
            value=row.value,
            tier=row.tier,
            status=row.status,
            polarity="positive" if row.positive else "negative",
            scope=row.scope,
            valid_from=row.valid_from,
            valid_to=row.valid_to,
            sources=tuple(sorted(row.sources)) or (UNATTRIBUTED,),
            owner_profile_id=row.profile,
            host_id=row.host_id,
            host_version=row.host_version,
        )
        for row in rows
    }


def find_entities(tx: Transaction, text: str) -> list[int]:
    """The entity with that ID, else those with that key or name. An alias leads to its entity."""
    return list(dict.fromkeys(match.entity_id for match in _matches(tx, text, MOST_NAMESAKES)))


def find_entity(tx: Transaction, text: str) -> int:
    """The one entity that a write means: by ID, key, keyless name, or unshared name."""
    # Of them all: a sample could make a shared name look unshared.
    matches = _matches(tx, text, None)
    if not matches:
        raise NotFound(f"This team has no entity with the ID, key or name {quoted(text)}.")
    best = [match for match in matches if match.rank == matches[0].rank]
    if len({match.entity_id for match in best}) > 1:
        raise BadInput(ambiguous(text, [match.key for match in best]))
    return int(best[0].entity_id)


def _matches(tx: Transaction, text: str, namesakes: int | None) -> list[Any]:
    text = clean_text(text, "entity") or ""
    number = tx.ids.match("ent", text)
    matches = tx.rows(
        SQL["matches"], number=number, key=text, folded=fold(text), namesakes=namesakes
    )
    return matches[:1] if matches and matches[0].rank == 0 else matches
