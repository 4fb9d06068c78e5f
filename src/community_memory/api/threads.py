"""Do an action's blocking work off the event loop, within the request's limits.

A team has one write, one run and a few reads at a time. Requests wait for their turn here, where
they hold no thread and no connection. So a team that is stuck behind a long import, or that sends
more than the server can answer, can't use up what other teams need.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Literal, TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from community_memory import variables
from community_memory.access.callers import Caller
from community_memory.database import audit
from community_memory.database.connections.admission import CONNECTIONS_PER_TEAM
from community_memory.database.deadlines import Limits, configured_limits, deadline
from community_memory.errors import Busy, Unavailable
from community_memory.search.meaning import choice

T = TypeVar("T")

LongWork = Literal["run", "analysis", "export", "upload"]

#: Of each kind, at one server. Each takes a thread and connections, for as long as minutes.
MAX_LONG_AT_ONCE = 4
#: At one server. So many keep its Python busy, and more would only slow every team's.
READS_PER_TEAM = 4
#: Uploads, and likewise exports, at one server. Each takes room in the temporary folder.
MAX_TRANSFERS = 16
TRANSFERS_PER_TEAM = 2
_MAX_WRITES_AT_ONCE = 40

_limiters: RunVar[dict[str, CapacityLimiter]] = RunVar("limiters")
_turns: WeakValueDictionary[tuple[object, ...], asyncio.Semaphore] = WeakValueDictionary()


async def promptly(work: Callable[[], T], actor: str | None = None) -> T:
    """Within the request's deadline, which counts any wait for a thread."""
    return await _in_thread(_within_deadline(work, configured_limits()), actor)


async def read(caller: Caller, work: Callable[[], T]) -> T:
    """As ``promptly``, in the team's own line. Also for a write that needs no lock on the team."""
    # A recall that calls an embedding endpoint spends most of its time waiting.
    places = CONNECTIONS_PER_TEAM if variables.text(choice.URL) else READS_PER_TEAM
    return await _in_line(_turn(caller, "read", places), caller, work)


async def apart(caller: Caller, work: Callable[[], T]) -> T:
    """As ``read``, but in another line: revoking a key mustn't wait behind that key's flood."""
    return await _in_line(_turn(caller, "apart", READS_PER_TEAM), caller, work)


async def write(caller: Caller, work: Callable[[], T], *, unhurried: bool = False) -> T:
    """Raises ``Busy`` if the team's lock can't be had in time.

    ``unhurried`` work, such as a purge, may touch all that a team holds, and so has no deadline.
    """
    limits, asked = configured_limits(), time.monotonic()

    def bounded() -> T:
        left = limits.write_wait_seconds - (time.monotonic() - asked)
        with deadline(None if unhurried else limits.request_seconds, lock_seconds=max(left, 0)):
            return work()

    async with _taking(_turn(caller, "write"), limits.write_wait_seconds, Busy):
        return await _in_thread(bounded, caller.key_id, _threads("write", _MAX_WRITES_AT_ONCE))


async def at_length(kind: LongWork, caller: Caller, work: Callable[[], T]) -> T:
    """With no deadline, and one of each kind at a time for a team."""
    # A run has limits of its own, which cover its waits.
    lock_seconds = None if kind == "run" else configured_limits().write_wait_seconds

    def bounded() -> T:
        with deadline(None, lock_seconds=lock_seconds):
            return work()

    async with _turn(caller, kind):
        return await _in_thread(bounded, caller.key_id, _threads(kind, MAX_LONG_AT_ONCE))


@asynccontextmanager
async def transferring(kind: Literal["export", "upload"], caller: Caller) -> AsyncIterator[None]:
    """A turn to keep a file on disk while it passes to or from a client."""

    def crowded() -> Unavailable:
        return Unavailable(f"Too many other {kind}s are in progress. Try again.")

    seconds = configured_limits().request_seconds
    anyones = _turns.setdefault(
        (asyncio.get_running_loop(), kind), asyncio.Semaphore(MAX_TRANSFERS)
    )
    async with (
        _taking(_turn(caller, f"{kind} transfer", TRANSFERS_PER_TEAM), seconds, crowded),
        _taking(anyones, seconds, crowded),
    ):
        yield


async def _in_line(turn: asyncio.Semaphore, caller: Caller, work: Callable[[], T]) -> T:
    limits = configured_limits()
    bounded = _within_deadline(work, limits)
    async with _taking(turn, limits.request_seconds, _crowded):
        return await _in_thread(bounded, caller.key_id)


def _within_deadline(work: Callable[[], T], limits: Limits) -> Callable[[], T]:
    """The deadline counts from now, and not from when the work starts."""
    ends = time.monotonic() + limits.request_seconds

    def bounded() -> T:
        with deadline(ends - time.monotonic(), lock_seconds=limits.write_wait_seconds):
            return work()

    return bounded


async def _in_thread(
    work: Callable[[], T], actor: str | None, threads: CapacityLimiter | None = None
) -> T:
    def audited() -> T:
        audit.actor.set(actor)  # The thread has its own copy of the context.
        return work()

    return await to_thread.run_sync(audited, limiter=threads)


def _turn(caller: Caller, kind: str, places: int = 1) -> asyncio.Semaphore:
    key = (asyncio.get_running_loop(), caller.team.ids, kind)
    return _turns.setdefault(key, asyncio.Semaphore(places))


@asynccontextmanager
async def _taking(
    turn: asyncio.Semaphore, seconds: float, too_late: Callable[[], Unavailable]
) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            await turn.acquire()
    except TimeoutError:
        raise too_late() from None
    try:
        yield
    finally:
        turn.release()


def _crowded() -> Unavailable:
    return Unavailable(
        "This request wasn't started, as the team's earlier requests took all the time allowed. "
        "Send fewer at once, and try again."
    )


def _threads(kind: str, most: int) -> CapacityLimiter:
    """Each kind has threads of its own, so that it can't use up those that reads need."""
    limiters = _limiters.get(None)
    if limiters is None:
        _limiters.set(limiters := {})
    if kind not in limiters:
        limiters[kind] = CapacityLimiter(most)
    return limiters[kind]
