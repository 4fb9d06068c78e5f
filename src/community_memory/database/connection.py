"""A pool of connections to the embedded server or an external one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from community_memory.database import audit, migrate, teams
from community_memory.database.embedded import server as embedded
from community_memory.database.ids import TeamId
from community_memory.database.scope import Queries, Team
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, CommunityMemoryError, Unavailable

SQL = load_sql(__file__)

POOL_SIZE = 16
CONNECT_TIMEOUT_SECONDS = 10

# No prepared statements: they are session state, which a transaction pooler would lose.
_CONNECTION_OPTIONS: dict[str, Any] = {
    "prepare_threshold": None,
    "client_encoding": "utf8",
    "connect_timeout": CONNECT_TIMEOUT_SECONDS,
    # So that a dead network is noticed in about a minute, not in two hours.
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "fallback_application_name": "community-memory",
}

_OUTAGES = (
    psycopg.OperationalError,
    psycopg.errors.IdleInTransactionSessionTimeout,
    psycopg.errors.ReadOnlySqlTransaction,
)
_EXPLAINED = (*_OUTAGES, CommunityMemoryError)


class Database:
    """A connected database. It is safe to share between threads; close it when done."""

    def __init__(self, url: str) -> None:
        self.url = url
        # Connect directly first: the pool would hide the cause of a failure behind a timeout.
        with direct_connection(url) as connection:
            migrate.migrate(connection)
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=POOL_SIZE,
            kwargs=_CONNECTION_OPTIONS,
            check=self._check,
            timeout=CONNECT_TIMEOUT_SECONDS,
            # By default it backs off for minutes after an outage, and comes back that late.
            reconnect_timeout=2,
            open=True,
        )

    def team(self, name: str = "default", *, create: bool = False) -> Team:
        """The team of that name. Without ``create``, an unknown name raises ``NotFound``."""
        return teams.find_team(self, name, create=create)

    def close(self) -> None:
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    @contextmanager
    def begin(
        self, *, team: TeamId | None = None, system: bool = False, snapshot: bool = False
    ) -> Iterator[psycopg.Connection[Any]]:
        """Internal. A transaction with its scope set; with no scope it sees no rows at all."""
        with _reporting_outages(), self._pool.connection() as connection, _committing(connection):
            connection.read_only = snapshot
            connection.isolation_level = (
                psycopg.IsolationLevel.REPEATABLE_READ
                if snapshot
                else psycopg.IsolationLevel.READ_COMMITTED
            )
            scope = {"team": str(team or ""), "system": "on" if system else ""}
            connection.execute(SQL["enter_scope"], scope)
            yield connection

    @contextmanager
    def system(self, purpose: str) -> Iterator[Queries]:
        """Internal. An audited transaction across teams, which can see none of their knowledge."""
        with self.begin(system=True) as connection:
            queries = Queries(connection)
            yield queries
            audit.record_system_use(queries, purpose)

    def _check(self, connection: psycopg.Connection[Any]) -> None:
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.Error:
            # A restart breaks every idle connection, and the pool would back off after each one.
            self._pool.check()
            raise


def connect(url: str | None = None, *, home: str | os.PathLike[str] | None = None) -> Database:
    """Open the database, and bring its schema up to date.

    With no arguments this is the server at ``COMMUNITY_MEMORY_DATABASE_URL`` or, without that, the
    embedded server in ``COMMUNITY_MEMORY_HOME``, which is started if need be.
    """
    return Database(url or database_url(home))


def database_url(home: str | os.PathLike[str] | None = None) -> str:
    """Where ``connect`` would connect. Starts the embedded server if that is the place."""
    if home is not None:
        return embedded.start(Path(home))
    return os.environ.get("COMMUNITY_MEMORY_DATABASE_URL") or embedded.start(
        embedded.default_home()
    )


@contextmanager
def direct_connection(url: str) -> Iterator[psycopg.Connection[Any]]:
    """One connection outside any pool, which migrates nothing."""
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The library's message would repeat the URL, password and all.
        raise BadInput(
            "The database URL is malformed. Its form is postgresql://USER:PASSWORD@HOST:PORT/NAME."
        ) from None
    with (
        _reporting_outages(),
        psycopg.connect(url, **_CONNECTION_OPTIONS) as connection,
        _committing(connection),
    ):
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        yield connection


@contextmanager
def _committing(connection: psycopg.Connection[Any]) -> Iterator[None]:
    """Commit at the end. If the connection is lost at any point before that, it is an outage."""
    try:
        yield
        connection.commit()
    except Exception as error:
        # In a COPY, or when a pooler adds its error to the server's, psycopg raises other kinds.
        if connection.broken and not isinstance(error, _EXPLAINED):
            raise psycopg.OperationalError("the connection was lost") from error
        raise


@contextmanager
def _reporting_outages() -> Iterator[None]:
    try:
        yield
    except (psycopg.errors.QueryCanceled, psycopg.errors.LockNotAvailable):
        raise  # Timeouts that the caller set, and will want to recognise.
    except _OUTAGES as error:
        raise Unavailable(f"The database is unavailable: {str(error).strip()}") from error
