"""Make a team's mirrored relationships equal to one whole read of its host."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

from community_memory.database import audit
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import Unavailable
from community_memory.knowledge.entities.upkeep import set_names
from community_memory.knowledge.records import ImportResult, Statement
from community_memory.knowledge.statements.imports import (
    bulk_transaction,
    import_result,
    refresh_statistics,
)
from community_memory.knowledge.write import inputs, tombstones
from community_memory.knowledge.write.intake import take_in
from community_memory.knowledge.write.ledger import log_entities, writing
from community_memory.knowledge.write.store import Stored, store
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)


def mirror_statements(
    team: Team,
    statements: Iterable[Statement],
    *,
    profile: str,
    allow_mass_retraction: bool,
    dry_run: bool,
    revive: bool = False,
    before_commit: Callable[[Transaction], None] | None = None,
) -> ImportResult:
    """``statements`` must begin to read the host only when iterated, which dates the read.

    ``before_commit`` runs under the team's lock, and may raise to undo the sync.
    """
    seen = hashlib.blake2b(repr(profile).encode(), digest_size=16)

    def noting() -> Iterator[Statement]:
        for statement in statements:
            seen.update(repr(statement[:]).encode())
            yield statement

    with bulk_transaction(team, dry_run=dry_run) as tx:
        read = take_in(tx, noting(), profile=profile).statements
        tx.lock_team()
        last = tx.row(SQL["last_sync"], digest=seen.digest())
        if last and last.newer:
            raise Unavailable("A sync that began later has finished first, so this one is dropped.")
        if last and last.unchanged and not revive:
            result = import_result(read, Stored(0, 0), 0)
        else:
            with writing(tx) as write:
                result = _apply(write, read, allow_mass_retraction, revive)
            audit.record(tx, "sync")
        tx.run(SQL["note_sync"], digest=seen.digest())
        if before_commit:
            before_commit(tx)
    if not dry_run:
        refresh_statistics(team, result)
    return result


def stop_mirroring(team: Team) -> None:
    """Keep what was mirrored, and no longer withhold clues for want of a recent sync."""
    with team.transaction() as tx:
        tx.run(SQL["stop"])
        audit.record(tx, "sync.stop")


def _apply(write: Write, read: int, allow_mass_retraction: bool, revive: bool) -> ImportResult:
    before = inputs.mirrored(write)
    barred = tombstones.bar(write, revive=revive)
    stored = store(write, "mirrored", revive=revive, barred=barred, exact=True)
    holding = inputs.stated(write, [(1, inputs.VIEW)], barred).get(inputs.VIEW, inputs.NOBODY)
    sparing = [holding, inputs.held_by_others(write, [inputs.VIEW])]
    retracted = inputs.retract(write, [before.members], sparing=sparing, by="sync")
    inputs.record(write, inputs.VIEW, holding, and_no_more=True)
    if not allow_mass_retraction:
        inputs.refuse_mass_retraction(write, before, "that came from this view")
    set_names(write, dict(write.rows(SQL["renamed_by_host"])))
    # Summaries quote types, so a new one is logged as a new name is.
    log_entities(write, write.column(SQL["retype"]))
    return import_result(read, stored, retracted)
