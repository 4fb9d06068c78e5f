"""One connection: how it is opened, and how each of its transactions is set up."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from community_memory.database.connections.failures import noticing_loss, reporting_failures
from community_memory.database.connections.primary import connect_to_primary
from community_memory.database.deadlines import Deadline
from community_memory.database.ids import TeamId
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, Unavailable

SQL = load_sql(__file__)

CONNECT_TIMEOUT_SECONDS = 10
# Each host has the whole timeout, and one that is down must leave time to try the next.
_SECONDS_FOR_EACH_HOST = 3

# A URL may choose otherwise.
_DEFAULTS = {
    # So that a dead network is noticed in about a minute, not in two hours.
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "fallback_application_name": "community-memory",
}


def parse_url(url: str, what: str = "The database URL") -> dict[str, Any]:
    try:
        return conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The library's message would repeat the URL, password and all.
        raise BadInput(
            f"{what} is malformed. Its form is postgresql://USER:PASSWORD@HOST:PORT/NAME."
        ) from None


def connection_options(url: str) -> dict[str, Any]:
    """The arguments for ``psycopg.connect``, beside the URL."""
    given = parse_url(url)
    seconds = _SECONDS_FOR_EACH_HOST if "," in given.get("host", "") else CONNECT_TIMEOUT_SECONDS
    defaults = _DEFAULTS | {"connect_timeout": seconds}
    # A transaction pooler would lose prepared statements. See ``plans.py``.
    required = {"prepare_threshold": None, "client_encoding": "utf8"}
    return {name: value for name, value in defaults.items() if name not in given} | required


@contextmanager
def direct_connection(url: str, *, primary: bool = False) -> Iterator[psycopg.Connection[Any]]:
    """One connection to any server, outside any pool. It commits at the end."""
    connect = partial(connect_to_primary, psycopg.connect) if primary else psycopg.connect
    with (
        reporting_failures(),
        connect(url, **connection_options(url)) as connection,
        noticing_loss(connection),
    ):
        connection.autocommit = False
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        yield connection
        connection.commit()


@contextmanager
def direct_transaction(url: str) -> Iterator[psycopg.Connection[Any]]:
    """A transaction on our own primary, outside any pool. It needs no schema, and sees no team."""
    with direct_connection(url, primary=True) as connection:
        enter_scope(connection)
        yield connection


def enter_scope(connection: psycopg.Connection[Any]) -> None:
    """The first statement on a connection outside any pool. It sees no team, and has no limits."""
    message = SQL["enter_scope"] + SQL["set_constants"]
    with noticing_cancellation():
        psycopg.ClientCursor(connection).execute(message, scope_settings(Deadline()))


def scope_settings(
    deadline: Deadline,
    *,
    team: TeamId | None = None,
    system: bool = False,
    lock_seconds: float | None = None,
) -> dict[str, object]:
    """The arguments of the statements that set a transaction up."""
    return {
        "team": str(team or ""),
        "system": "on" if system else "",
        "timeout": deadline.statement_timeout(),
        "lock_timeout": f"{lock_seconds or 0}s",
        "local": True,
    }


@contextmanager
def noticing_cancellation() -> Iterator[None]:
    """For the statements that run before our own timeouts are set."""
    try:
        yield
    except psycopg.errors.QueryCanceled as error:
        raise Unavailable(
            "The database cancelled a transaction's first statement. If its role has a "
            "statement_timeout of a few milliseconds, raise that."
        ) from error
