"""Bulk import: any number of statements, set-based, all or nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from community_memory.database import audit
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.records import HeldImportResult, ImportResult, Statement
from community_memory.knowledge.text import profile_name
from community_memory.knowledge.write import plain
from community_memory.knowledge.write.blocks import Block
from community_memory.knowledge.write.first_import import store_first
from community_memory.knowledge.write.intake import one_or_many, place_of, take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.store import Stored, retract_unstated, store

SQL = load_sql(__file__)

# Fewer rows than this can't mislead the planner for long before autovacuum catches up.
_ROWS_WORTH_ANALYSING = 20_000


def import_statements(
    team: Team,
    statements: Statement | Iterable[Statement],
    *,
    profile: str = "default",
    source: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Store statements as they stream in. ``profile`` and ``source`` are for those that give none.

    ``replace`` retracts the imported relationships that the statements no longer hold, for each
    profile that they belong to. ``dry_run`` gives the same counts and stores nothing.
    """
    pieces = _without_corrections(statements)
    return import_pieces(
        team, pieces, profile=profile, source=source, replace=replace, dry_run=dry_run
    )


def import_pieces(
    team: Team,
    pieces: Iterable[Statement | Block],
    *,
    profile: str,
    source: str | None,
    replace: bool,
    dry_run: bool,
) -> ImportResult:
    """As ``import_statements``, for what our own readers give, which never has ``supersedes``."""
    with bulk_transaction(team, dry_run=dry_run) as tx:
        read = take_in(tx, pieces, profile=profile, source=source, packed=True)
        with writing(tx) as write:
            if (stored := store_first(write)) is None:
                plain.unpack(write)
                stored = store(write, "imported", revive=replace, rereading=True)
            # Rows that all name their own profiles say nothing about the default one.
            also = profile_name(profile) if profile != "default" or not read else None
            retracted = retract_unstated(write, "imported", also_profile=also) if replace else 0
        audit.record(tx, "import.replace" if replace else "import")
    result = import_result(read, stored, retracted)
    if not dry_run:
        refresh_statistics(team, result)
    return result


@contextmanager
def bulk_transaction(team: Team, *, dry_run: bool = False) -> Iterator[Transaction]:
    with team.transaction(locks=True) as tx:
        tx.set_local(work_mem="128MB")
        yield tx
        if dry_run:
            tx.rehearsed()


def import_result(read: int, stored: Stored, retracted: int) -> ImportResult:
    unchanged = read - stored.created - stored.updated
    counts = read, stored.created, stored.updated, unchanged, retracted + stored.superseded
    return HeldImportResult(*counts, stored.held) if stored.held else ImportResult(*counts)


def refresh_statistics(team: Team, result: ImportResult) -> None:
    """After a large import, tell the planner at once: a run usually follows."""
    if result.created >= _ROWS_WORTH_ANALYSING:
        with team.transaction() as tx:
            tx.set_local(default_statistics_target=20)
            tx.run(SQL["analyse"])


def _without_corrections(statements: Statement | Iterable[Statement]) -> Iterator[Statement]:
    for position, statement in enumerate(one_or_many(statements), 1):
        if statement.supersedes:
            raise BadInput(
                f"{place_of(statement, position)}: An import can't give supersedes. "
                "Use remember, or give the old row the status superseded."
            )
        yield statement
