"""Transactions that see exactly one team."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.rows import namedtuple_row

from community_memory.database.ids import Ids, TeamId
from community_memory.database.statements import Sql, load_sql
from community_memory.errors import NotFound

if TYPE_CHECKING:
    from community_memory.database.connection import Database

SQL = load_sql(__file__)

_cursor_numbers = itertools.count()


class Queries:
    """Runs named statements in an open transaction. Rows are named tuples."""

    def __init__(self, connection: psycopg.Connection[Any], **always: object) -> None:
        self.connection = connection
        self._always = always

    def _execute(self, sql: Sql, params: dict[str, object]) -> psycopg.Cursor[Any]:
        cursor = self.connection.cursor(row_factory=namedtuple_row)
        return cursor.execute(sql, self._always | params)

    def run(self, sql: Sql, /, **params: object) -> int:
        """Run a statement, and give the number of rows that it affected."""
        return self._execute(sql, params).rowcount

    def rows(self, sql: Sql, /, **params: object) -> list[Any]:
        return self._execute(sql, params).fetchall()

    def row(self, sql: Sql, /, **params: object) -> Any:
        """The first row, or None."""
        return self._execute(sql, params).fetchone()

    def value(self, sql: Sql, /, **params: object) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, **params)
        return None if row is None else row[0]

    def column(self, sql: Sql, /, **params: object) -> list[Any]:
        return [row[0] for row in self._execute(sql, params)]

    def pages(self, sql: Sql, page_rows: int, /, **params: object) -> Iterator[list[Any]]:
        """A large result, a page at a time. Other statements may run between pages."""
        name = f"pages_{next(_cursor_numbers)}"
        with self.connection.cursor(name, row_factory=namedtuple_row) as cursor:
            cursor.execute(sql, self._always | params)
            while page := cursor.fetchmany(page_rows):
                yield page

    def set_local(self, **settings: str | int) -> None:
        """Change PostgreSQL settings, such as ``statement_timeout``, until the transaction ends."""
        values = [str(value) for value in settings.values()]
        self.run(SQL["set_local"], names=list(settings), values=values)

    @contextmanager
    def hashing_joins(self) -> Iterator[None]:
        """For joins of whole sets, where a wrong guess of a size would make a loop quadratic."""
        self.set_local(enable_nestloop="off")
        yield
        self.set_local(enable_nestloop="on")


class Transaction(Queries):
    """A transaction scoped to one team. Every statement can use ``%(team)s``."""

    def __init__(self, connection: psycopg.Connection[Any], team: Team) -> None:
        super().__init__(connection, team=team.id)
        self.team = team
        self.ids = team.ids
        #: Called in order once the transaction has committed.
        self.after_commit: list[Callable[[], None]] = []

    def rehearsed(self) -> None:
        """Undo everything so far, as the last step of a dry run."""
        self.connection.rollback()
        self.after_commit.clear()

    def lock_team(self) -> None:
        """Take the lock that orders a team's writes and publications."""
        if self.row(SQL["lock_team"]) is None:
            raise deleted(self.team)


@dataclass(frozen=True, slots=True)
class Team:
    """A handle on one team, and the first argument of nearly every function in the API."""

    name: str
    database: Database = field(repr=False, compare=False)
    id: TeamId = field(repr=False)
    ids: Ids = field(repr=False)

    @contextmanager
    def transaction(self, *, snapshot: bool = False) -> Iterator[Transaction]:
        """Internal. With ``snapshot``, a read-only transaction that sees one moment throughout."""
        with self.database.begin(team=self.id, snapshot=snapshot) as connection:
            tx = Transaction(connection, self)
            yield tx
        for action in tx.after_commit:
            action()


def deleted(team: Team) -> NotFound:
    """The error for a handle whose team is gone."""
    return NotFound(f"The team {team.name!r} has been deleted.")
