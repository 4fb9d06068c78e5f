"""Read a view in a host's PostgreSQL database, and mirror it in a team."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any

import psycopg
from psycopg import sql

from community_memory.database.connection import direct_connection
from community_memory.database.scope import Team
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, Unavailable
from community_memory.files.rows.columns import field_named, has_both_ends
from community_memory.knowledge.records import ImportResult, Statement
from community_memory.knowledge.statements.mirror import mirror_statements
from community_memory.knowledge.text import check_storable, quoted
from community_memory.settings.team import get_settings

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

    A failed read changes nothing. ``on_notice`` hears of columns that are not our fields.
    """
    check_storable(view, "view's name")
    seconds = get_settings(team).stream_timeout_seconds
    with closing(_read_host(url, view, seconds, on_notice)) as statements:
        return mirror_statements(
            team,
            statements,
            profile=profile,
            allow_mass_retraction=allow_mass_retraction,
            dry_run=dry_run,
        )


def _read_host(
    url: str, view: str, seconds: int, on_notice: Callable[[str], None] | None
) -> Generator[Statement, None, None]:
    try:
        with direct_connection(url) as host:
            host.read_only = True
            host.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            host.execute(SQL["prepare"], {"timeout": f"{seconds}s"})
            yield from _read_view(host, view, on_notice)
    except (psycopg.Error, Unavailable) as error:
        cause = str(error.__cause__ or error).strip()
        raise Unavailable(f"Can't read the host, so nothing was changed: {cause}") from error


def _read_view(
    host: psycopg.Connection[Any], view: str, on_notice: Callable[[str], None] | None
) -> Iterator[Statement]:
    spelled = sql.Identifier(*view.split(".", 1)).as_string(host)
    found = host.execute(SQL["describe"], {"view": view, "spelled": spelled}).fetchone()
    if found is None:
        raise BadInput(f"The host has no view or table named {quoted(view)}.")
    schema, name, names, structured = found
    columns = _columns_by_field(view, names, structured or [])
    if on_notice and (ignored := [column for column in names if column not in columns.values()]):
        on_notice(f"Left out these columns, which are not our fields: {', '.join(ignored)}.")
    # As text, so that every type reads as the host itself would print it.
    cells = (
        sql.SQL(SQL["cell"]).format(
            column=sql.Identifier(columns[field]) if field in columns else sql.NULL,
            absent=_OPEN_ENDS.get(field, ""),
        )
        for field in Statement._fields[: Statement._fields.index("supersedes")]
    )
    query = sql.SQL(SQL["rows"]).format(
        cells=sql.SQL(", ").join(cells), view=sql.Identifier(schema, name)
    )
    with host.cursor("mirror") as cursor:
        cursor.itersize = _ROWS_PER_FETCH
        for number, row in enumerate(cursor.execute(query), 1):
            statement = Statement(*row)
            which = f"host_id {statement.host_id}" if statement.host_id else f"row {number}"
            yield statement._replace(file=f"{view}, {which}")


def _columns_by_field(view: str, names: list[str], structured: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for column in names:
        if (field := field_named(column)) is None:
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
    if not has_both_ends(columns):
        raise BadInput(
            f"{view} needs the columns subject and object (or value). It has: {', '.join(names)}."
        )
    return columns
