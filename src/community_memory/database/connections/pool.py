"""A pool of connections to one server, which outlasts the server's restarts."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import psycopg
from psycopg_pool import ConnectionPool, PoolTimeout

from community_memory.database.connections.failures import noticing_loss, reporting_failures
from community_memory.database.connections.plans import PlanningConnection, Plans
from community_memory.database.connections.primary import connect_to_primary
from community_memory.database.connections.queries import Queries, QuickListDumper
from community_memory.database.connections.session import (
    CONNECT_TIMEOUT_SECONDS,
    connection_options,
    scope_settings,
)
from community_memory.database.connections.watchdog import Watchdog
from community_memory.database.deadlines import Deadline, current_deadline
from community_memory.database.ids import TeamId
from community_memory.errors import Unavailable

POOL_SIZE = 16
#: A replica that leaves a statement unanswered for this long is taken to have frozen.
STATEMENT_PATIENCE_SECONDS = 3.0


@dataclass(slots=True)
class _Server:
    #: Starts it again if it has died. Only the embedded server has one.
    revive: Callable[[], None] | None
    is_replica: bool
    watchdog: Watchdog
    #: Why the last attempt to connect failed. The pool itself reports only a timeout.
    refusal: str | None = None


_for_a_read = ContextVar("for_a_read", default=False)


class _Connection(PlanningConnection):
    """Made in the pool's own threads, so no request waits for a restart beyond its deadline."""

    #: Only a replica's connection has one.
    _watchdog: Watchdog | None = None

    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        server: _Server = options.pop("server")
        connect = super().connect
        if not server.is_replica:
            connect = partial(connect_to_primary, connect)
        try:
            try:
                connection = connect(conninfo, **options)
            except psycopg.OperationalError:
                if server.revive is None:
                    raise
                server.revive()
                connection = connect(conninfo, **options)
        except (psycopg.OperationalError, Unavailable) as error:
            server.refusal = str(error)
            raise
        server.refusal = None
        connection.adapters.register_dumper(list, QuickListDumper)
        if server.is_replica:
            connection.on_primary, connection._watchdog = False, server.watchdog
        return connection

    def wait(self, *args: Any, **options: Any) -> Any:
        """psycopg calls this for every exchange with the server."""
        started = time.monotonic()
        try:
            if self._watchdog is None:
                return super().wait(*args, **options)
            with self._watchdog.watching(self, Deadline(STATEMENT_PATIENCE_SECONDS)):
                return super().wait(*args, **options)
        finally:
            current_deadline().note_database_wait(started)


class Pool:
    """It connects to nothing, and has no threads, until it is first used.

    ``patience_seconds`` is for a replica, which can be done without. It limits the waits for a
    connection, for a first answer and for a lock. Without it, the server must be the primary.
    """

    def __init__(
        self,
        url: str,
        size: int,
        *,
        revive: Callable[[], None] | None = None,
        patience_seconds: float | None = None,
    ) -> None:
        self._watchdog = Watchdog()
        self._server = _Server(revive, patience_seconds is not None, self._watchdog)
        self._patience_seconds = patience_seconds
        self._wait_seconds = patience_seconds or CONNECT_TIMEOUT_SECONDS
        self._pool = ConnectionPool(
            url,
            connection_class=_Connection,
            min_size=1,
            max_size=size,
            kwargs=connection_options(url) | {"server": self._server, "autocommit": True},
            # By default it backs off for minutes after an outage, and comes back that late.
            reconnect_timeout=1,
            reconnect_failed=_retry_while_wanted,
            open=False,
        )
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._pool.close()

    @contextmanager
    def begin(
        self,
        *,
        team: TeamId | None = None,
        system: bool = False,
        snapshot: bool = False,
        plans: Plans = Plans.ANY,
    ) -> Iterator[psycopg.Connection[Any]]:
        """A transaction with its scope set; with no scope it sees no rows at all."""
        deadline, patience = current_deadline(), self._patience_seconds
        give_up_at = time.monotonic() + self._wait_seconds
        with reporting_failures(deadline):
            while True:
                with ExitStack() as stack:
                    connection = self._borrow(stack, deadline, give_up_at)
                    scope = scope_settings(
                        deadline, team=team, system=system, lock_seconds=patience
                    )
                    try:
                        with self._watchdog.watching(connection, Deadline(patience or math.inf)):
                            connection.begin(scope, snapshot=snapshot, plans=plans)
                    except psycopg.Error as error:
                        if isinstance(error, psycopg.errors.FeatureNotSupported):
                            # It can't write: a pooler has moved it to a standby.
                            connection.close()
                            continue
                        # A restart breaks every idle connection. Each is replaced as it is found.
                        if connection.broken and time.monotonic() < give_up_at:
                            continue
                        raise
                    if _for_a_read.get() and not snapshot:
                        Queries(connection).set_local(synchronous_commit="local", lock_timeout="1s")
                    yield connection
                    connection.commit()
                    return

    def _borrow(self, stack: ExitStack, deadline: Deadline, give_up_at: float) -> _Connection:
        deadline.check()
        if not self._closed:
            self._pool.open()
        started = time.monotonic()
        seconds = min(give_up_at - started, deadline.seconds_left())
        try:
            connection = self._pool.getconn(seconds)
        except PoolTimeout as error:
            raise PoolTimeout(self._server.refusal or "no connection came free in time") from error
        finally:
            deadline.note_database_wait(started)
        stack.callback(self._pool.putconn, connection)
        stack.callback(connection.forget_results)
        stack.enter_context(self._watchdog.watching(connection, deadline))
        stack.enter_context(connection)  # Rolls back on an error, while it is still watched.
        stack.enter_context(noticing_loss(connection))
        return connection


@contextmanager
def on_behalf_of_a_read() -> Iterator[None]:
    """For writes of derived data, which must not hold a reader while a synchronous standby is down.

    They wait neither for the standby, nor for long behind a write that is waiting for it.
    """
    token = _for_a_read.set(True)
    try:
        yield
    finally:
        _for_a_read.reset(token)


def _retry_while_wanted(pool: ConnectionPool[Any]) -> None:
    """The pool has given up reconnecting, and would leave those who wait for it to time out."""
    if pool.get_stats().get("requests_waiting"):
        pool.check()
