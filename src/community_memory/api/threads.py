"""Do an action's blocking work off the event loop, within the request's limits.

PostgreSQL gives a team one write, and one run, at a time. Requests wait for their turn here instead
of there, where they hold no thread and no connection. So a team that is stuck behind a long import
can't use up what other teams need.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Literal, TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from community_memory.access.callers import Caller
from community_memory.database import audit
from community_memory.database.deadlines import configured_limits, deadline
from community_memory.errors import Busy

T = TypeVar("T")

LongWork = Literal["run", "analysis", "export", "upload"]

#: Of each kind, at one server. Each takes a thread and connections, for as long as minutes.
MAX_LONG_AT_ONCE = 4
_MAX_WRITES_AT_ONCE = 40

_limiters: RunVar[dict[str, CapacityLimiter]] = RunVar("limiters")
_turns: WeakValueDictionary[tuple[object, ...], asyncio.Lock] = WeakValueDictionary()


async def promptly(work: Callable[[], T], actor: str | None = None) -> T:
    """Within the request's deadline, which counts any wait for a thread."""
    limits, asked = configured_limits(), time.monotonic()

    def bounded() -> T:
        left = limits.request_seconds - (time.monotonic() - asked)
        with deadline(left, lock_seconds=limits.write_wait_seconds):
            return work()

    return await _in_thread(bounded, actor)


async def read(caller: Caller, work: Callable[[], T]) -> T:
    return await promptly(work, caller.key_id)


async def write(caller: Caller, work: Callable[[], T], *, unhurried: bool = False) -> T:
    """Raises ``Busy`` if the team's lock can't be had in time.

    ``unhurried`` work, such as a purge, may touch all that a team holds, and so has no deadline.
    """
    limits, asked = configured_limits(), time.monotonic()

    def bounded() -> T:
        left = limits.write_wait_seconds - (time.monotonic() - asked)
        with deadline(None if unhurried else limits.request_seconds, lock_seconds=max(left, 0)):
            return work()

    turn = _turn(caller, "write")
    try:
        async with asyncio.timeout(limits.write_wait_seconds):
            await turn.acquire()
    except TimeoutError:
        raise Busy from None
    try:
        return await _in_thread(bounded, caller.key_id, _threads("write", _MAX_WRITES_AT_ONCE))
    finally:
        turn.release()


async def at_length(kind: LongWork, caller: Caller, work: Callable[[], T]) -> T:
    """With no deadline, and one of each kind at a time for a team."""
    # A run has limits of its own, which cover its waits.
    lock_seconds = None if kind == "run" else configured_limits().write_wait_seconds

    def bounded() -> T:
        with deadline(None, lock_seconds=lock_seconds):
            return work()

    async with _turn(caller, kind):
        return await _in_thread(bounded, caller.key_id, _threads(kind, MAX_LONG_AT_ONCE))


async def _in_thread(
    work: Callable[[], T], actor: str | None, threads: CapacityLimiter | None = None
) -> T:
    def audited() -> T:
        audit.actor.set(actor)  # The thread has its own copy of the context.
        return work()

    return await to_thread.run_sync(audited, limiter=threads)


def _turn(caller: Caller, kind: str) -> asyncio.Lock:
    key = (asyncio.get_running_loop(), caller.team.ids, kind)
    return _turns.setdefault(key, asyncio.Lock())


def _threads(kind: str, most: int) -> CapacityLimiter:
    """Each kind has threads of its own, so that it can't use up those that reads need."""
    limiters = _limiters.get(None)
    if limiters is None:
        _limiters.set(limiters := {})
    if kind not in limiters:
        limiters[kind] = CapacityLimiter(most)
    return limiters[kind]
