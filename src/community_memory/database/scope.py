"""The handles on a database and on a team, and the transactions that each opens.

A database gives teams, and a team knows its database, so the two share this module.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import psycopg

from community_memory.database import directory, migrate, system_mode
from community_memory.database.connections.admission import Admission
from community_memory.database.connections.plans import Plans as Plans
from community_memory.database.connections.pool import POOL_SIZE, Pool
from community_memory.database.connections.queries import Queries as Queries
from community_memory.database.connections.session import direct_transaction
from community_memory.database.deadlines import current_deadline
from community_memory.database.frozen import ending_frozen_blockers
from community_memory.database.ids import Ids, TeamId
from community_memory.database.replicas import Replicas, replica_urls
from community_memory.database.stamps import stamp_and_commit
from community_memory.database.statements import load_sql
from community_memory.errors import NotFound, Unavailable

SQL = load_sql(__file__)

#: Connections beside the pool's, so that a lease is renewed however busy its process is.
RESERVED_CONNECTIONS = 4


class Database:
    """A connected database. It is safe to share between threads; close it when done."""

    def __init__(
        self,
        url: str,
        *,
        read_url: str = "",
        pool_size: int = POOL_SIZE,
        revive: Callable[[], None] | None = None,
    ) -> None:
        self.url = url
        self._revive = revive
        # Directly, so that a wrong URL fails at once and not after the pool's timeout.
        with direct_transaction(url) as connection:
            migrate.prepare(connection, embedded=revive is not None)
        self._pool = Pool(url, pool_size, revive=revive)
        self._reserve = Pool(url, RESERVED_CONNECTIONS, revive=revive)
        self._replicas = Replicas(self._pool, replica_urls(read_url), pool_size)
        self._admission = Admission()

    def team(self, name: str = "default", *, create: bool = False) -> Team:
        """The team of that name. Without ``create``, an unknown name raises ``NotFound``."""
        name = directory.team_name(name)
        with self.system("find a team") as queries:
            row = (directory.find_or_add if create else directory.find)(queries, name)
        if row is None:
            # A host may show this to a customer, so it names no other team.
            raise NotFound(f"There is no team named {name!r}.")
        return team_from_row(self, row)

    def close(self) -> None:
        self._pool.close()
        self._reserve.close()
        self._replicas.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def check_ready(self) -> None:
        """Internal. Raises unless the server answers now, with a schema that suits this release."""
        try:
            # Not from the pool, which would wait for an outage to end.
            with direct_transaction(self.url) as connection:
                migrate.require_current(connection)
        except Unavailable:
            # A server that isn't ready is sent no requests, so nothing else might do this.
            if self._revive is not None:
                self._revive()
            raise

    def begin(
        self,
        *,
        team: TeamId | None = None,
        system: bool = False,
        snapshot: bool = False,
        plans: Plans = Plans.ANY,
    ) -> AbstractContextManager[psycopg.Connection[Any]]:
        """Internal. A transaction on the primary; with no scope it sees no rows at all.

        Write what a replica may read through ``Team.transaction`` instead, which stamps it.
        """
        return self._pool.begin(team=team, system=system, snapshot=snapshot, plans=plans)

    @contextmanager
    def system(self, purpose: str) -> Iterator[Queries]:
        """Internal. An audited transaction across teams, which can see none of their knowledge."""
        with self.begin(system=True) as connection:
            system_mode.record_use(Queries(connection), purpose)
        with self.begin(system=True) as connection:
            yield Queries(connection)

    @contextmanager
    def _begin_for_team(
        self, team: TeamId, *, snapshot: bool, locks: bool, urgent: bool, plans: Plans
    ) -> Iterator[psycopg.Connection[Any]]:
        def is_locked() -> bool:
            with self.begin(team=team) as connection:
                return connection.execute(SQL["is_locked"]).fetchone() == (True,)

        if urgent:
            # Not stamped, as that would have a heartbeat wait for other commits.
            with self._reserve.begin(team=team, snapshot=snapshot, plans=plans) as connection:
                yield connection
        elif snapshot:
            with (
                self._admission.admitted(team, None),
                self._replicas.snapshot(team, plans) as connection,
            ):
                yield connection
        else:
            admitted = self._admission.admitted(team, is_locked if locks else None)
            with admitted, self.begin(team=team, plans=plans) as connection:
                yield connection
                stamp_and_commit(connection)
            self._replicas.note_write(team)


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
        if self.row(SQL["lock_team_if_free"]) is not None:
            return
        usual, deadline = self.value(SQL["statement_timeout"]), current_deadline()
        with ending_frozen_blockers(self, self.team.database._reserve), deadline.waiting_for_lock():
            if deadline.is_limited:
                self.set_local(statement_timeout=deadline.statement_timeout())
            try:
                if self.row(SQL["lock_team"]) is None:
                    raise deleted(self.team)
                self.set_local(statement_timeout=usual)
            except psycopg.errors.QueryCanceled as error:
                if not deadline.is_limited:
                    raise
                raise deadline.error() from error


@dataclass(frozen=True, slots=True)
class Team:
    """A handle on one team, and the first argument of nearly every function in the API."""

    name: str
    database: Database = field(repr=False, compare=False)
    id: TeamId = field(repr=False)
    ids: Ids = field(repr=False)

    @contextmanager
    def transaction(
        self,
        *,
        snapshot: bool = False,
        locks: bool = False,
        urgent: bool = False,
        plans: Plans = Plans.ANY,
    ) -> Iterator[Transaction]:
        """Internal. A transaction that sees only this team.

        With ``snapshot`` it is read-only, and sees one moment throughout. Give ``locks`` if it will
        call ``lock_team``, so that it can wait out a long write without holding a connection.
        ``urgent`` is for heartbeats, which have connections of their own.
        """
        begin = self.database._begin_for_team
        with begin(
            self.id, snapshot=snapshot, locks=locks, urgent=urgent, plans=plans
        ) as connection:
            if self.ids.provisional:
                for row in connection.execute(SQL["token"], prepare=False):
                    self.ids.token, self.ids.provisional = row
            tx = Transaction(connection, self)
            yield tx
        for action in tx.after_commit:
            action()


def team_from_row(database: Database, row: Any) -> Team:
    """A handle from a row with the team's ``team_id``, ``name`` and ``token``.

    A handle that names keys also needs ``key_token``, and one that outlives a request ``is_empty``.
    """
    key_token, is_empty = getattr(row, "key_token", None), getattr(row, "is_empty", False)
    ids = Ids(row.token, key_token or row.token, provisional=is_empty)
    return Team(row.name, database, TeamId(row.team_id), ids)


def deleted(team: Team) -> NotFound:
    """The error for a handle whose team is gone."""
    return NotFound(f"The team {team.name!r} has been deleted.")
