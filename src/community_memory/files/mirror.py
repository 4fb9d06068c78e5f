"""Read a view in a host's PostgreSQL database, and mirror it in a team."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Any

import psycopg
from psycopg import sql

from community_memory.database.connection import direct_connection
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, Unavailable
from community_memory.files.rows.cells import arranger
from community_memory.files.rows.columns import FIELDS, field_named, has_both_ends
from community_memory.knowledge.records import ImportResult, Statement
from community_memory.knowledge.statements.mirror import mirror_statements
from community_memory.knowledge.text import check_storable, quoted
from community_memory.settings.team import read_settings

SQL = load_sql(__file__)

_ROWS_PER_FETCH = 2_000
_OPEN_ENDS = {"valid_from": "-infinity", "valid_to": "infinity"}
_FREE_TEXT = ("value", "evidence", "scope")


def sync(
    team: Team,
    url: str,
    view: str,
    *,
    profile: str = "default",
    allow_mass_retraction: bool = False,
    dry_run: bool = False,
    on_notice: Callable[[str], None] | None = None,
) -> ImportResult:
    """Make the team's mirrored relationships those of ``view``, as of one consistent read.

    A failed read changes nothing, and nor does a view that has lost a column since the last sync.
    ``on_notice`` hears of columns that are not our fields.
    """
    check_storable(view, "view's name")
    with team.transaction() as tx:
        seconds = read_settings(tx).stream_timeout_seconds
        fields = _Fields(tx, view)
    with closing(_read_host(url, view, seconds, fields, on_notice)) as statements:
        return mirror_statements(
            team,
            statements,
            profile=profile,
            allow_mass_retraction=allow_mass_retraction,
            dry_run=dry_run,
            before_commit=fields.record,
        )


class _Fields:
    """Notices a lost column. Read as empty, it would turn a denial into a claim, revive what was
    retracted, or make what has ended hold for ever."""

    def __init__(self, tx: Transaction, view: str) -> None:
        self._view = view
        self._present: list[str] = []
        mirror = tx.row(SQL["last_fields"])
        self._expected: list[str] = []
        if mirror is not None:
            self._expected = mirror.fields or tx.column(SQL["fields_in_use"])

    def check(self, present: Iterable[str]) -> None:
        self._present = list(present)
        self._refuse_lost(self._expected)

    def record(self, tx: Transaction) -> None:
        # Again, as another sync may have finished while this one was reading.
        self._refuse_lost(tx.value(SQL["last_fields"]) or [])
        tx.run(SQL["record_fields"], fields=self._present)

    def _refuse_lost(self, expected: list[str]) -> None:
        if lost := [field for field in expected if field not in self._present]:
            raise BadInput(
                f"{self._view} has lost the column{'s' * (len(lost) > 1)} {', '.join(lost)} since "
                "the last sync, so nothing was changed. Restore what it had. If the loss is meant, "
                "run sync --stop, and then sync again."
            )


def _read_host(
    url: str, view: str, seconds: int, fields: _Fields, on_notice: Callable[[str], None] | None
) -> Generator[Statement, None, None]:
    try:
        with direct_connection(url) as host:
            host.read_only = True
            host.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            host.execute(SQL["prepare"], {"timeout": f"{seconds}s"})
            yield from _read_view(host, view, fields, on_notice)
    except (psycopg.Error, Unavailable) as error:
        cause = str(error.__cause__ or error).strip()
        raise Unavailable(f"Can't read the host, so nothing was changed: {cause}") from error


def _read_view(
    host: psycopg.Connection[Any],
    view: str,
    fields: _Fields,
    on_notice: Callable[[str], None] | None,
) -> Iterator[Statement]:
    spelled = sql.Identifier(*view.split(".", 1)).as_string(host)
    found = host.execute(SQL["describe"], {"view": view, "spelled": spelled}).fetchone()
    if found is None:
        raise BadInput(f"The host has no view or table named {quoted(view)}.")
    schema, name, names, structured = found
    columns = _columns_by_field(view, names, structured or [])
    fields.check(columns)
    if not has_both_ends(columns):
        raise BadInput(
            f"{view} needs the columns subject and object (or value). It has: {', '.join(names)}."
        )
    if on_notice and (ignored := [column for column in names if column not in columns.values()]):
        on_notice(f"Left out these columns, which are not our fields: {', '.join(ignored)}.")
    # As text, so that every type reads as the host itself would print it.
    cells = (
        sql.SQL(SQL["cell"]).format(column=sql.Identifier(column), absent=_OPEN_ENDS.get(field, ""))
        for field, column in columns.items()
    )
    query = sql.SQL(SQL["rows"]).format(
        cells=sql.SQL(", ").join(cells), view=sql.Identifier(schema, name)
    )
    arrange = arranger({field: at for at, field in enumerate(columns)}, len(columns))
    host_id_at = list(columns).index("host_id") if "host_id" in columns else None
    with host.cursor("mirror") as cursor:
        cursor.itersize = _ROWS_PER_FETCH
        for number, row in enumerate(cursor.execute(query), 1):
            host_id = None if host_id_at is None else row[host_id_at]
            which = f"host_id {host_id}" if host_id else f"row {number}"
            yield Statement._make(arrange((*row, None, f"{view}, {which}", None)))


def _columns_by_field(view: str, names: list[str], structured: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for column in names:
        if (field := field_named(column)) is None or field not in FIELDS:
            continue
        if field in columns:
            both = f"{quoted(columns[field])} and {quoted(column)}"
            raise BadInput(f"In {view}, both {both} would give the {field}. Rename one.")
        if column in structured and field not in _FREE_TEXT:
            raise BadInput(
                f"In {view}, {quoted(column)} holds an array or JSON, not one piece of text. "
                "Give a row for each item with unnest(), or take JSON's text with ->>."
            )
        columns[field] = column
    return columns
