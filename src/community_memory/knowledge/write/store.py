"""Store the statements that were taken in: add the new relationships, and restate the rest."""

from dataclasses import replace
from typing import Literal, NamedTuple

from community_memory.database.statements import load_sql
from community_memory.knowledge.records import Retractor, Status
from community_memory.knowledge.write import quota, supersede
from community_memory.knowledge.write.resolve import resolve_mentions
from community_memory.knowledge.write.transaction import Write
from community_memory.search import term_index

SQL = load_sql(__file__)

Origin = Literal["imported", "remembered", "mirrored"]

_RETRACTORS: dict[Origin, Retractor] = {
    "imported": "import",
    "remembered": "owner",
    "mirrored": "sync",
}
_INDEXED_PER_PAGE = 5_000
_TOO_MANY_FOR_A_BAD_PLAN = 200


class Stored(NamedTuple):
    created: int
    updated: int
    #: Stated, but left as they were because they are on hold.
    held: int = 0
    #: Other relationships, which the statements took the place of.
    superseded: int = 0
    #: The remembered relationships that are active again, each with the status that it had.
    revived: tuple[tuple[int, Status], ...] = ()


def store(
    write: Write, origin: Origin, *, revive: bool, exact: bool = False, rereading: bool = False
) -> Stored:
    """Fills ``stated``, which holds each statement with its names resolved.

    With ``revive``, stating a retracted or superseded relationship makes it active again.
    With ``exact``, the statements are the whole truth about a relationship, and don't add to it.
    With ``rereading``, they come from a file that may once have been imported as directed.
    """
    quota.note_start(write)
    before = replace(write.last)
    resolve_mentions(write)
    write.run(SQL["fill_stated"], known_entities=before.entity)
    # Planning costs a small write more than running does, so steps with no work are skipped.
    has = write.row(SQL["survey_stated"])
    if (has.repeats or has.existing) and not write.small:
        write.run(SQL["analyse_stated"])
    if has.repeats:
        with write.hashing_joins():
            write.run(SQL["gather_sources"])
            if has.judged_repeats:
                write.run(SQL["gather_judgements"])
    touched = write.value(SQL["count_touched"], last=write.before.relationship)
    arrival = {"origin": origin, "retractor": _RETRACTORS[origin]}
    held, revived = 0, []
    if has.existing:
        with write.hashing_joins():
            held = write.value(SQL["silence_held"])
        revived = write.rows(SQL["restate"], **arrival, revive=revive, exact=exact)
        if exact:
            _drop_unstated_evidence(write)
    # A team with no relationships has no directed ones to look for.
    rereading = rereading and has.undirected and before.relationship > 0
    if has.new:
        if rereading:
            held += supersede.keep_directed_endings(write, revive=revive)
        added = write.run(SQL["add"], **arrival, last=before.relationship, repeats=has.repeats)
        note_added(write, added)
        write.run(SQL["touch_added"], known_entities=before.entity)
    if has.text or exact:
        write.run(SQL["add_evidence"])
        for page in write.pages(SQL["with_new_evidence"], _INDEXED_PER_PAGE):
            term_index.index_relationships(write, [row.relationship_id for row in page])
        for page in write.pages(SQL["with_only_a_new_value"], _INDEXED_PER_PAGE):
            term_index.index_new_values(write, [row.relationship_id for row in page])
    updated = write.value(SQL["count_touched"], last=write.before.relationship) - touched
    superseded = supersede.replaced(write) if has.replacements else 0
    if rereading:
        superseded += supersede.directed_forms(write)
    created = write.last.relationship - before.relationship
    return Stored(created, updated, held, superseded, tuple(revived))


def note_added(write: Write, added: int) -> None:
    """Count new relationships, and see that the statements which follow are planned for them."""
    write.last.relationship += added
    if added >= _TOO_MANY_FOR_A_BAD_PLAN and write.value(SQL["looks_empty"]):
        write.run(SQL["analyse"])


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
            retractor=_RETRACTORS[origin],
            also_profile=also_profile,
            last=write.before.relationship,
        )


def _drop_unstated_evidence(write: Write) -> None:
    with write.hashing_joins():
        rows = write.rows(SQL["unstated_evidence"])
    term_index.unindex(write, relationships={row.relationship_id for row in rows})
    for row in rows:
        write.run(SQL["drop_evidence"], number=row.relationship_id, digest=row.digest)
