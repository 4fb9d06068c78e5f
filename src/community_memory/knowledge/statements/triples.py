"""Find the relationship that a writer means by its subject, predicate and object or value."""

from typing import Any

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, NotFound
from community_memory.knowledge.read import find_entities, read_relationships
from community_memory.knowledge.records import Relationship
from community_memory.knowledge.text import clean_name, clean_text, digest, fold, quoted
from community_memory.wording import moment

SQL = load_sql(__file__)

_MATCHES_LISTED = 10


def find_triple(
    tx: Transaction,
    subject: str | None,
    predicate: str | None,
    target: str | None,
    value: str | None,
    *,
    profile: str | None,
    hold: bool | None,
) -> int:
    """The one match. The profile's own come before others', and active ones before ended ones."""
    subject, predicate = clean_name(subject, "subject"), clean_name(predicate, "predicate")
    target, value = clean_name(target, "object"), clean_text(value, "value")
    if not (subject and predicate) or (target is None) == (value is None):
        raise BadInput(
            "Give a relationship's ID, or its subject, its predicate and either its object or "
            "its value."
        )
    subjects = find_entities(tx, subject)

    def matches(others: list[int]) -> list[Any]:
        return tx.rows(SQL["matches"], subjects=subjects, folded=fold(predicate), others=others)

    text = target or value or ""
    as_entity, as_value = find_entities(tx, text), [-digest(text)]
    # A writer may not recall whether it gave an entity or a value, so the other is tried too.
    first, second = (as_entity, as_value) if target else (as_value, as_entity)
    rows = matches(first) or matches(second)
    if not rows:
        raise NotFound(f"This team has no relationship {quoted(f'{subject} {predicate} {text}')}.")

    def rank(row: Any) -> tuple[bool, ...]:
        return row.owner == profile, hold is False and row.hold, row.status == "active"

    best = max(map(rank, rows))
    rows = sorted((row for row in rows if rank(row) == best), key=lambda row: not row.accepted)
    # An operator's retraction covers the equivalents, and its hold every scope and time.
    whole_triple = profile is None and hold is not None
    meant = {(r.subject_id, r.object_id, r.positive if whole_triple else r.variant) for r in rows}
    # Where none is the profile's own, any one of them serves to say whose they are.
    if len(meant) == 1 or (profile is not None and not best[0]):
        return int(rows[0].relationship_id)
    numbers = sorted({row.relationship_id for row in rows})
    listed = read_relationships(tx, numbers[:_MATCHES_LISTED]).values()
    more = f"; and {len(numbers) - len(listed):,} more" * (len(numbers) > len(listed))
    raise BadInput(
        f"{len(numbers):,} relationships match, so none was retracted. Give the ID of one: "
        f"{'; '.join(map(_told_apart, listed))}{more}."
    )


def _told_apart(r: Relationship) -> str:
    marks = (
        f"by {quoted(r.owner_profile_id)}",
        r.status != "active" and r.status,
        r.polarity == "negative" and "a denial",
        r.undirected and "undirected",
        r.scope and f"scope {quoted(r.scope)}",
        r.valid_from and f"from {moment(r.valid_from)}",
        r.valid_to and f"until {moment(r.valid_to)}",
        *(f"key {quoted(end.key)}" for end in (r.subject, r.object) if end and end.key),
    )
    return f"{r.relationship_id} ({', '.join(mark for mark in marks if mark)})"
