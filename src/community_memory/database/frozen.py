"""End the transaction of a frozen process that holds a team's lock, when another wants it.

The waiter does this, so it covers every holder. ``idle_in_transaction_session_timeout`` would miss
one that froze in the middle of a message, a result or a COPY.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache

import psycopg

from community_memory import variables
from community_memory.database.connections.pool import Pool
from community_memory.database.connections.queries import Queries
from community_memory.database.statements import load_sql
from community_memory.errors import Unavailable

SQL = load_sql(__file__)

#: The default of the team setting ``lease_seconds``.
LEASE_SECONDS = 60
_POLL_SECONDS = 0.5


@contextmanager
def ending_frozen_blockers(waiter: Queries, pool: Pool) -> Iterator[None]:
    """Meanwhile, end any transaction that blocks the waiter and is silent for ``lease_seconds``."""
    default = variables.number(
        "COMMUNITY_MEMORY_DEFAULT_LEASE_SECONDS", default=LEASE_SECONDS, least=1, most=2_000_000
    )
    pid, chosen = waiter.row(SQL["waiter"])
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            with suppress(Unavailable, psycopg.Error), pool.begin() as connection:
                _end_frozen(Queries(connection), pid, chosen or default)

    threading.Thread(target=watch, name="lock's waiter", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _end_frozen(queries: Queries, waiter: int, seconds: float) -> None:
    for pid, since, copied, idle_seconds in queries.rows(SQL["silent_blockers"], waiter=waiter):
        if max(idle_seconds, time.monotonic() - _first_seen(pid, since, copied)) >= seconds:
            queries.run(SQL["end"], pid=pid)


@lru_cache(maxsize=1_000)
def _first_seen(pid: int, since: datetime, copied: int | None) -> float:
    """The server doesn't record when a client fell silent within a statement, so we time that.

    It is kept across waiters, as each request may give up before the limit is reached.
    """
    return time.monotonic()
