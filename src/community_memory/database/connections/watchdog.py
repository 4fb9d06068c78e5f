"""Cut a connection whose transaction has outlasted its deadline.

``statement_timeout`` isn't enough: it starts again with each statement, and a server that is frozen
or out of reach never reports it.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from community_memory.database.deadlines import Deadline

# So that a healthy server can end the statement itself, which keeps the connection.
_GRACE_SECONDS = 0.5
_PATROL_SECONDS = 0.25


class Watchdog:
    """Has a thread only while there is something to watch."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watched: dict[int, Deadline] = {}
        self._patrolling = False

    @contextmanager
    def watching(self, connection: psycopg.Connection[Any], deadline: Deadline) -> Iterator[None]:
        if not deadline.is_limited:
            yield
            return
        # A duplicate, as libpq may close its descriptor, and the number pass to another socket.
        link = os.dup(connection.fileno())
        try:
            with self._lock:
                if not self._patrolling:
                    threading.Thread(target=self._patrol, name="watchdog", daemon=True).start()
                    self._patrolling = True
                self._watched[link] = deadline
            yield
        finally:
            with self._lock:
                self._watched.pop(link, None)
            os.close(link)

    def _patrol(self) -> None:
        while True:
            time.sleep(_PATROL_SECONDS)
            with self._lock:
                if not self._watched:
                    self._patrolling = False
                    return
                for link, deadline in self._watched.items():
                    if deadline.seconds_left() < -_GRACE_SECONDS:
                        with suppress(OSError), socket.socket(fileno=os.dup(link)) as line:
                            line.shutdown(socket.SHUT_RDWR)
