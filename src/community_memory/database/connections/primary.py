"""Connect to whichever of a URL's hosts is the primary.

A standby would refuse writes, and could read stale rows. libpq's ``target_session_attrs`` can't
tell one: it trusts ``in_hot_standby``, which a pooler caches, and goes on giving after a failover.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_attempts, conninfo_to_dict, timeout_from_conninfo

from community_memory.database.connections.watchdog import Watchdog
from community_memory.database.deadlines import Deadline
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

Connection = TypeVar("Connection", bound=psycopg.Connection[Any])

#: Hosts that have failed are tried last, or a silent one would delay every connection.
_failed_at: dict[str, float] = {}
_watchdog = Watchdog()


def connect_to_primary(connect: Callable[..., Connection], url: str, **options: Any) -> Connection:
    """Like ``connect(url, **options)``, in autocommit mode."""
    attempts = conninfo_attempts(conninfo_to_dict(url))
    failures = []
    for attempt in sorted(attempts, key=lambda each: _failed_at.get(_server(each), 0)):
        try:
            connection = connect(**attempt | options | {"autocommit": True})
            _require_primary(connection, timeout_from_conninfo(attempt | options))
        except psycopg.OperationalError as error:
            _failed_at[_server(attempt)] = time.monotonic()
            failures.append(f"{_server(attempt)}: {error}" if len(attempts) > 1 else str(error))
        else:
            _failed_at.pop(_server(attempt), None)
            return connection
    raise psycopg.OperationalError("\n".join(failures))


def _require_primary(connection: psycopg.Connection[Any], seconds: float) -> None:
    # A pooler accepts a connection even when it has no server to pass the question to.
    with ExitStack() as on_failure, _watchdog.watching(connection, Deadline(seconds)):
        on_failure.callback(connection.close)
        if connection.execute(SQL["is_standby"]).fetchone() == (True,):
            raise psycopg.OperationalError("it is a read-only standby. Connect to the primary.")
        on_failure.pop_all()


def _server(attempt: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={attempt[key]}" for key in ("host", "hostaddr", "port") if key in attempt
    )
