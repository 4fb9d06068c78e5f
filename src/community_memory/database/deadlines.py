"""Limits on how long a request may take. Outside a ``deadline`` block there are none."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from community_memory import variables
from community_memory.errors import Busy, Unavailable

_DAY_SECONDS = 86_400
# A request that has used up its wait elsewhere still has time to find the lock free.
_SHORTEST_WAIT_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Limits:
    request_seconds: float
    write_wait_seconds: float


def configured_limits() -> Limits:
    return Limits(
        variables.number(
            "COMMUNITY_MEMORY_REQUEST_SECONDS", default=25, least=1, most=_DAY_SECONDS
        ),
        variables.number(
            "COMMUNITY_MEMORY_WRITE_WAIT_SECONDS", default=60, least=0, most=_DAY_SECONDS
        ),
    )


class OutOfTime(Unavailable):
    """A request passed its deadline. The message says where its time went."""


class Deadline:
    """Two clocks, of which one runs at a time: for work, and for waiting on a team's lock."""

    def __init__(self, seconds: float = math.inf, lock_seconds: float = math.inf) -> None:
        self.is_limited = min(seconds, lock_seconds) < math.inf
        self._seconds = seconds
        self._database_seconds = 0.0
        self._ends = time.monotonic() + seconds
        self._lock_seconds = lock_seconds
        self._waiting = False

    def seconds_left(self) -> float:
        """On the clock that is running. Negative once it has run out."""
        return self._ends - time.monotonic()

    def timeout(self) -> float | None:
        """The time left, in the form that ``threading`` takes."""
        return None if self._ends == math.inf else max(self.seconds_left(), 0)

    def statement_timeout(self) -> str:
        """The time left, in the form that PostgreSQL takes."""
        return "0" if self._ends == math.inf else str(max(math.ceil(self.seconds_left() * 1e3), 1))

    def check(self) -> None:
        if self.seconds_left() <= 0:
            raise self.error()

    def error(self) -> Unavailable:
        if self._waiting:
            return Busy()
        # The deadline is noticed at the next statement, so the last wait says nothing of the cause.
        if 2 * self._database_seconds > self._seconds - self.seconds_left():
            cause = "The database didn't finish this request in the time allowed."
        else:
            cause = "This request is too large, or the server too busy, for the time allowed."
        return OutOfTime(
            f"{cause} Try again, or send less at once. If it was a write, it may have been made."
        )

    def note_database_wait(self, started: float) -> None:
        if not self._waiting:
            self._database_seconds += time.monotonic() - started

    @contextmanager
    def waiting_for_lock(self) -> Iterator[None]:
        work_seconds, started = self.seconds_left(), time.monotonic()
        self._ends = started + max(self._lock_seconds, _SHORTEST_WAIT_SECONDS)
        self._waiting = True
        try:
            yield
        finally:
            now = time.monotonic()
            self._waiting = False
            self._lock_seconds -= now - started
            self._ends = now + work_seconds


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def deadline(seconds: float | None, *, lock_seconds: float | None = None) -> Iterator[None]:
    """Limit the transactions in the block, in place of any limits outside it. None is no limit.

    Past ``seconds`` they raise ``Unavailable``. Time spent waiting for a team's lock counts against
    ``lock_seconds`` instead, past which they raise ``Busy``.
    """
    limits = (math.inf if limit is None else limit for limit in (seconds, lock_seconds))
    token = _current.set(Deadline(*limits))
    try:
        yield
    finally:
        _current.reset(token)


def current_deadline() -> Deadline:
    return _current.get() or Deadline()
