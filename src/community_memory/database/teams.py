"""Find, create, list and delete teams."""

from __future__ import annotations

import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from psycopg import sql

from community_memory.database import audit
from community_memory.database.ids import Ids, TeamId
from community_memory.database.scope import Queries, Team
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, NotFound

if TYPE_CHECKING:
    from community_memory.database.connection import Database

SQL = load_sql(__file__)

MAX_NAME_CHARS = 200
_TEAMS_IN_MESSAGE = 20
_TOKEN_ALPHABET = "0123456789bcdfghjkmnpqrstvwxyz"


def find_team(database: Database, name: str, *, create: bool) -> Team:
    name = _team_name(name)
    with database.system("find a team") as queries:
        row = queries.row(SQL["by_name"], name=name)
        while row is None and create:
            _create(queries, name)
            row = queries.row(SQL["by_name"], name=name)
    if row is None:
        raise NotFound(f"There is no team named {name!r}. {_known_teams(database)}")
    return team_from_row(database, row)


def team_from_row(database: Database, row: Any) -> Team:
    """A handle from a row with the team's ``team_id``, ``name`` and ``token``."""
    return Team(row.name, database, TeamId(row.team_id), Ids(row.token))


def list_teams(database: Database) -> list[Team]:
    """Every team, by name."""
    with database.system("list teams") as queries:
        return [team_from_row(database, row) for row in queries.rows(SQL["all"])]


def delete_team(team: Team) -> None:
    """Erase a team and everything in it but its audit record."""
    with team.transaction() as tx:
        tx.lock_team()
        # First, as it waits for and then fences off any run that is staging rows.
        tx.run(SQL["delete"])
        for table in tx.column(SQL["tables"]):
            statement = sql.SQL(SQL["empty_table"]).format(table=sql.Identifier(table))
            tx.connection.execute(statement, {"team": team.id})
        audit.record(tx, "team.delete", team.name)
    _pool_counts(team)


@contextmanager
def team_for_writing(database: Database, name: str) -> Iterator[Team]:
    """Find or create a team. A new one that the block stores nothing in is not left behind.

    It does stay if a second block has found it meanwhile, as that one may be about to write.
    """
    name = _team_name(name)
    new = False
    with database.system("find a team") as queries:
        while True:
            row = queries.row(SQL["by_name"], name=name)
            if row is None:
                new = _create(queries, name)
            elif new or row.last_write or queries.run(SQL["keep"], team=row.team_id):
                break
    team = team_from_row(database, row)
    try:
        yield team
    finally:
        if new:
            delete_team_if_empty(team)


def delete_team_if_empty(team: Team) -> None:
    """Remove a team that nobody has written to, and leave any other alone."""
    with team.transaction() as tx:
        deleted = tx.run(SQL["delete_if_empty"])
    if deleted:
        _pool_counts(team)


def _team_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", typed).strip()
    if not 0 < len(name) <= MAX_NAME_CHARS or not name.isprintable():
        raise BadInput(f"A team's name must be 1 to {MAX_NAME_CHARS} printable characters.")
    return name


def _create(queries: Queries, name: str) -> bool:
    """False if the name or the random token was taken."""
    token = "".join(secrets.choice(_TOKEN_ALPHABET) for _ in range(8))
    return bool(queries.run(SQL["create"], name=name, token=token))


def _pool_counts(team: Team) -> None:
    """Only saves space: the deployment's totals are the same before and after."""
    with team.database.system("pool a deleted team's counts") as queries:
        queries.run(SQL["pool_counts"], team=team.id)


def _known_teams(database: Database) -> str:
    names = [team.name for team in list_teams(database)]
    if not names:
        return "There are no teams yet; a first import or write creates one."
    more = len(names) - _TEAMS_IN_MESSAGE
    return f"Teams: {', '.join(names[:_TEAMS_IN_MESSAGE])}{f' and {more} more' * (more > 0)}."
