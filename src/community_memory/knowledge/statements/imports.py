"""Bulk import: any number of statements, set-based, all or nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath

from community_memory.database import audit
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.records import ImportResult, Statement
from community_memory.knowledge.text import profile_name
from community_memory.knowledge.write import inputs, plain, tombstones
from community_memory.knowledge.write.blocks import Block
from community_memory.knowledge.write.first_import import store_first
from community_memory.knowledge.write.inputs import Input, Members
from community_memory.knowledge.write.intake import Taken, one_or_many, place_of, take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.store import Stored, store
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

# Fewer rows than this can't mislead the planner for long before autovacuum catches up.
_ROWS_WORTH_ANALYSING = 20_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    """What an import may do, as ``import_files`` describes it."""

    profile: str = "default"
    source: str | None = None
    replace: bool = False
    retract_missing: bool = False
    revive: bool = False
    allow_mass_retraction: bool = False
    dry_run: bool = False


def import_statements(
    team: Team,
    statements: Statement | Iterable[Statement],
    *,
    profile: str = "default",
    source: str | None = None,
    replace: bool = False,
    revive: bool = False,
    allow_mass_retraction: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Store statements as they stream in. ``profile`` and ``source`` are for those that give none.

    ``replace`` retracts the imported relationships that the statements no longer hold, for each
    profile that they belong to; for over half of them it needs ``allow_mass_retraction``.
    ``revive`` brings back what was retracted, superseded or purged.
    ``dry_run`` gives the same counts and stores nothing.
    """
    terms = Terms(
        profile=profile,
        source=source,
        replace=replace,
        revive=revive,
        allow_mass_retraction=allow_mass_retraction,
        dry_run=dry_run,
    )
    return import_pieces(team, _without_corrections(statements), [Input("")], terms)


def import_pieces(
    team: Team, pieces: Iterable[Statement | Block], read_from: Sequence[Input], terms: Terms
) -> ImportResult:
    """As ``import_statements``, for what our own readers give, which never has ``supersedes``."""
    with bulk_transaction(team, dry_run=terms.dry_run) as tx:
        taken = take_in(tx, pieces, profile=terms.profile, source=terms.source, packed=True)
        with writing(tx) as write:
            stored, retracted = _apply(write, taken, read_from, terms)
        audit.record(tx, "import.replace" if terms.replace else "import")
    result = import_result(taken.statements, stored, retracted)
    if not terms.dry_run:
        refresh_statistics(team, result)
    return result


def _apply(
    write: Write, taken: Taken, read_from: Sequence[Input], terms: Terms
) -> tuple[Stored, int]:
    profile = profile_name(terms.profile)
    by_key = {each.key(profile): each for each in read_from}
    if len(by_key) == 1 and (stored := store_first(write)):
        (key,) = by_key
        inputs.record(write, key, Members(f"{{[1,{stored.created + 1})}}"), and_no_more=True)
        return stored, 0

    # These inputs are taken to hold nothing but what they have just stated.
    whole = [k for k, i in by_key.items() if terms.replace or (terms.retract_missing and i.path)]
    before = {key: inputs.standing_of(write, key) for key in whole}
    elsewhere = inputs.NOBODY if terms.replace else inputs.held_by_others(write, whole)
    plain.unpack(write)
    barred = tombstones.bar(write, revive=terms.revive)
    # Rows that all name their own profiles say nothing about the default one.
    also = profile if profile != "default" or not taken.statements else None
    everything = inputs.imported(write, also) if terms.replace else None
    stored = store(
        write,
        "imported",
        revive=terms.revive,
        barred=barred,
        whole=bool(whole),
        held_elsewhere=elsewhere,
        rereading=True,
    )
    places = {PurePath(each.name): each.key(profile) for each in read_from}
    runs = [(at, _key_of(file, places)) for at, file in taken.files]
    holding = inputs.stated(write, runs, barred) if runs else {}
    retracted = 0
    if whole:
        among = [each.members for each in ([everything] if everything else before.values())]
        retracted = inputs.retract(
            write, among, sparing=[elsewhere, *holding.values()], by="import"
        )
    if retracted and not terms.allow_mass_retraction:
        for key, standing in before.items():
            name = by_key[key].name or "earlier imports"
            inputs.refuse_mass_retraction(write, standing, f"that came from {name}")
        # A file that is new here has no past of its own to be measured against.
        if everything and 2 * taken.statements < everything.active:
            inputs.refuse_mass_retraction(write, everything, "that were imported before")
    for key in by_key:
        inputs.record(write, key, holding.get(key, inputs.NOBODY), and_no_more=key in whole)
    return stored, retracted


def _key_of(file: str | None, places: Mapping[PurePath, int]) -> int:
    """The input that is the file itself, or else the nearest folder around it, or the first."""
    path = PurePath(file or "")
    return next(places[p] for p in chain([path], path.parents, places) if p in places)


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
    return ImportResult(*counts, held=stored.held, not_revived=stored.not_revived)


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
