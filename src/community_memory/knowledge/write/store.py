"""Store the statements that were taken in: add the new relationships, and restate the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from community_memory.database.statements import load_sql
from community_memory.knowledge.records import Retractor, Status
from community_memory.knowledge.write import quota, supersede, tombstones
from community_memory.knowledge.write import replace as replacing
from community_memory.knowledge.write.inputs import NOBODY, Members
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


@dataclass(frozen=True, slots=True)
class Stored:
    created: int
    updated: int
    #: Stated, but left as they were: because they are on hold, or had ended and weren't revived.
    held: int = 0
    not_revived: int = 0
    #: Other relationships, which the statements took the place of.
    superseded: int = 0
    replaced: replacing.Replaced = field(default_factory=replacing.Replaced)
    #: The relationships that are active again, each with the status that it had.
    revived: Mapping[int, Status] = field(default_factory=dict)


def store(
    write: Write,
    origin: Origin,
    *,
    revive: bool = False,
    barred: Sequence[tombstones.Barred] = (),
    exact: bool = False,
    whole: bool = False,
    held_elsewhere: Members = NOBODY,
    protect_files: bool = False,
    rereading: bool = False,
    chosen: Mapping[int, int] | None = None,
) -> Stored:
    """Fills ``stated``, which holds each statement that isn't ``barred``, with its names resolved.

    With ``revive``, every statement acts as if it had said so itself.
    With ``exact``, the statements are the whole truth about a relationship, and don't add to it.
    With ``whole``, they have the last word on what was imported, unless it is ``held_elsewhere``.
    With ``protect_files``, a replacement changes nothing that a file or a view holds.
    With ``rereading``, they come from a file that may once have been imported as directed.
    ``chosen`` has, by a statement's position, the only relationship that it may replace.
    """
    quota.note_start(write)
    before = replace(write.last)
    write.run(
        SQL["fill_stated"],
        respelt=resolve_mentions(write),
        known_entities=before.entity,
        barred=[each.position for each in barred],
    )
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
    ended = []
    if has.existing:
        rules = {"revive": revive, "exact": exact, "whole": whole, "held_elsewhere": held_elsewhere}
        ended = write.rows(SQL["restate"], **arrival, **rules)
        if exact:
            _drop_unstated_evidence(write)
    revived = {row.relationship_id: row.old_status for row in ended if not row.stays}
    holds = [row.old_hold for row in ended if row.stays] + [each.hold for each in barred]
    held = sum(holds)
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
    closed = [r for r in ended if r.stays and r.old_status == "superseded" and not r.old_hold]
    if closed and origin != "remembered":
        write.run(SQL["return_parts"], numbers=[row.relationship_id for row in closed])
    created = write.last.relationship - before.relationship
    updated = write.value(SQL["count_touched"], last=write.before.relationship) - touched
    if revived:
        supersede.parts(write, revived)
    replaced = replacing.Replaced()
    if has.replacements:
        from_file = origin != "remembered"
        replaced = replacing.replace(
            write, revived, chosen or {}, from_file=from_file, protect_files=protect_files
        )
    superseded = len(replaced.ended) + (supersede.directed_forms(write) if rereading else 0)
    not_revived = holds.count(False)
    return Stored(created, updated, held, not_revived, superseded, replaced, revived)


def note_added(write: Write, added: int) -> None:
    """Count new relationships, and see that the statements which follow are planned for them."""
    write.last.relationship += added
    if added >= _TOO_MANY_FOR_A_BAD_PLAN and write.value(SQL["looks_empty"]):
        write.run(SQL["analyse"])


def stored_numbers(write: Write, positions: list[int] | None = None) -> list[int]:
    """The relationship that each statement made or met, in the statements' order."""
    return write.column(SQL["numbers"], positions=positions)


def _drop_unstated_evidence(write: Write) -> None:
    with write.hashing_joins():
        rows = write.rows(SQL["unstated_evidence"])
    term_index.unindex(write, relationships={row.relationship_id for row in rows})
    for row in rows:
        write.run(SQL["drop_evidence"], number=row.relationship_id, digest=row.digest)
