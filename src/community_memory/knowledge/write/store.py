"""Store the statements that were taken in: add the new relationships, and restate the rest."""

from dataclasses import replace
from typing import Literal, NamedTuple

from community_memory.database.statements import load_sql
from community_memory.knowledge.write.resolve import resolve_mentions
from community_memory.knowledge.write.transaction import Write
from community_memory.search import term_index as terms

SQL = load_sql(__file__)

Origin = Literal["imported", "remembered", "mirrored"]

_INDEXED_PER_PAGE = 5_000
_TOO_MANY_FOR_A_BAD_PLAN = 200


class Stored(NamedTuple):
    created: int
    updated: int


def store(write: Write, origin: Origin, *, revive: bool, exact: bool = False) -> Stored:
    """Leaves the table ``stated``, which holds each statement with its names resolved.

    With ``revive``, stating a retracted or superseded relationship makes it active again.
    With ``exact``, the statements are the whole truth about a relationship, and don't add to it.
    """
    before = replace(write.last)
    resolve_mentions(write)
    write.run(SQL["create_stated"], known_entities=before.entity)
    # Planning costs a small write more than running does, so steps with no work are skipped.
    has = write.row(SQL["survey_stated"])
    if has.repeats or has.existing:
        write.run(SQL["analyse_stated"])
    if has.repeats:
        with write.hashing_joins():
            write.run(SQL["gather_sources"])
            if has.judged_repeats:
                write.run(SQL["gather_judgements"])
    touched = write.value(SQL["count_touched"], last=write.before.relationship)
    if has.existing:
        write.run(SQL["restate"], origin=origin, revive=revive, exact=exact)
        if exact:
            _drop_unstated_evidence(write)
    if has.new:
        added = write.run(SQL["add"], origin=origin, last=before.relationship)
        write.last.relationship += added
        if added >= _TOO_MANY_FOR_A_BAD_PLAN and write.value(SQL["looks_empty"]):
            write.run(SQL["analyse"])
        write.run(SQL["touch_added"], known_entities=before.entity)
    if has.text or exact:
        write.run(SQL["add_evidence"])
        for page in write.pages(SQL["with_new_text"], _INDEXED_PER_PAGE):
            terms.index_relationships(write, [row.relationship_id for row in page])
    updated = write.value(SQL["count_touched"], last=write.before.relationship) - touched
    return Stored(write.last.relationship - before.relationship, updated)


def stored_numbers(write: Write, positions: list[int] | None = None) -> list[int]:
    """The relationship that each statement made or met, in the statements' order."""
    return write.column(SQL["numbers"], positions=positions)


def retract_unstated(write: Write, origin: Origin, *, also_profile: str | None = None) -> int:
    """Retract what came the same way before, and wasn't stated this time.

    An import answers for the profiles of its rows and ``also_profile``; a mirror for all.
    """
    with write.hashing_joins():
        return write.run(
            SQL["retract_unstated"],
            origin=origin,
            also_profile=also_profile,
            last=write.before.relationship,
        )


def _drop_unstated_evidence(write: Write) -> None:
    with write.hashing_joins():
        rows = write.rows(SQL["unstated_evidence"])
    terms.unindex(write, relationships={row.relationship_id for row in rows})
    for row in rows:
        write.run(SQL["drop_evidence"], number=row.relationship_id, digest=row.digest)
