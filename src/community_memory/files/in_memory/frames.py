"""pandas data frames, in and out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, get_args

from community_memory.database.scope import Team, Transaction
from community_memory.errors import BadInput
from community_memory.files.extras import needing
from community_memory.files.imports import ImportReport, report
from community_memory.files.inputs import chosen_columns, with_columns_found
from community_memory.files.options import Columns, DateOrder, ReadOptions, check_choice
from community_memory.files.report import Reading
from community_memory.files.rows.cells import is_blank, statement_maker
from community_memory.files.rows.columns import settle_columns
from community_memory.files.rows.dates import with_iso_dates
from community_memory.files.writers.contents import (
    MEMBERSHIP_COLUMNS,
    RunResults,
    read_active_relationships,
    read_edges,
)
from community_memory.knowledge.records import Statement
from community_memory.knowledge.statements.imports import import_statements

if TYPE_CHECKING:
    import pandas

FrameTable = Literal["communities", "memberships", "edges", "relationships"]

_COMMUNITY_COLUMNS = (
    *("community_id", "lineage_id", "run_id", "parent_id", "level", "size", "oversize"),
    *("title", "summary", "fresh"),
)
_EDGE_COLUMNS = ("a_id", "a", "b_id", "b", "weight", "relationship_ids")
_RELATIONSHIP_COLUMNS = (
    *("relationship_id", "subject", "predicate", "object", "value", "subject_id", "object_id"),
    *("subject_type", "object_type", "source", "polarity", "scope", "valid_from", "valid_to"),
    *("tier", "profile"),
)
_SLICE_ROWS = 10_000


def import_frame(
    team: Team,
    frame: pandas.DataFrame,
    *,
    profile: str = "default",
    source: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    columns: Columns | None = None,
    date_order: DateOrder | None = None,
) -> ImportReport:
    """Store a data frame's rows, as ``import_files`` would a table's. The index is not read."""
    options = ReadOptions(columns=chosen_columns(columns), date_order=date_order)
    reading = Reading("data frame", options, "data frame")
    statements = with_columns_found(with_iso_dates(_statements(frame, reading), reading), reading)
    result = import_statements(
        team, statements, profile=profile, source=source, replace=replace, dry_run=dry_run
    )
    return report(result, [reading])


def to_frame(
    team: Team, table: FrameTable = "memberships", *, run_id: str | None = None
) -> pandas.DataFrame:
    """One table. ``run_id`` picks a kept run in place of the current one, or of today's edges."""
    with needing("pandas", "Making a data frame"):
        import pandas

    check_choice("table", table, get_args(FrameTable))
    with team.transaction(snapshot=True) as tx:
        names, rows = _table(tx, table, run_id)
        return pandas.DataFrame(list(rows), columns=list(names))


def _statements(frame: pandas.DataFrame, reading: Reading) -> Iterator[Statement]:
    names = [str(name) for name in frame.columns]
    positions = settle_columns(reading, names, list(frame.iloc[0]) if len(frame) else (), None)
    make = statement_maker(list(positions), reading.name)
    for start in range(0, len(frame), _SLICE_ROWS):
        part = frame.iloc[start : start + _SLICE_ROWS]
        cells = part.iloc[:, list(positions.values())].astype(object)
        rows = cells.where(cells.notna(), None).itertuples(index=False, name=None)
        for at, row in enumerate(rows):
            if not (all(map(is_blank, row)) and all(map(is_blank, part.iloc[at].dropna()))):
                yield make(row, start + at + 1)


def _table(
    tx: Transaction, table: FrameTable, run_id: str | None
) -> tuple[Sequence[str], Iterable[Sequence[object]]]:
    match table:
        case "memberships":
            return MEMBERSHIP_COLUMNS, RunResults(tx, run_id).memberships()
        case "communities":
            return _COMMUNITY_COLUMNS, (
                [getattr(community, name) for name in _COMMUNITY_COLUMNS]
                for community in RunResults(tx, run_id).communities
            )
        case "edges":
            return _EDGE_COLUMNS, (
                (e.a.entity_id, e.a.name, e.b.entity_id, e.b.name, e.weight, e.relationship_ids)
                for e in read_edges(tx, run_id)
            )
        case "relationships":
            if run_id is not None:
                raise BadInput("Relationships are read as they are now, so they take no run.")
            return _RELATIONSHIP_COLUMNS, _relationship_rows(tx)


def _relationship_rows(tx: Transaction) -> Iterator[Sequence[object]]:
    """A row for each source of each relationship, under the names that an import reads."""
    for r in read_active_relationships(tx):
        a, b = r.subject, r.object
        triple = r.relationship_id, a.name, r.predicate, b and b.name, r.value
        ends = a.key, b and b.key, a.type, b and b.type
        qualifiers = r.polarity, r.scope, r.valid_from, r.valid_to, r.tier, r.owner_profile_id
        for source in r.sources:
            yield *triple, *ends, source, *qualifiers
