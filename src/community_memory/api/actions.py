"""What a caller can do. HTTP and MCP both act through here, so they check and answer alike."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api import requests
from community_memory.database import audit
from community_memory.retrieval.records import Fill, Recall
from community_memory.retrieval.trace.records import Trace

T = TypeVar("T")

# The run as well as the offset, so that a publication between two pages can't mix two runs.
_COMMUNITIES_CURSOR = re.compile(r"(run_\w+)\.([0-9]{1,10})")

#: At one server. Each takes a thread, a process and connections, for as long as minutes.
MAX_RUNS_AT_ONCE = 4

_run_threads: RunVar[CapacityLimiter] = RunVar("run_threads")
_queues: WeakValueDictionary[tuple[object, ...], asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class Remembered:
    relationships: list[cm.Relationship]


@dataclass(frozen=True, slots=True)
class CommunityPage:
    communities: list[cm.Community]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class RunPage:
    runs: list[cm.Run]
    next_cursor: str | None


async def remember(caller: Caller, request: requests.RememberRequest) -> Remembered:
    caller.require_writer()
    statements = [_statement(new) for new in request.relationships]
    work = partial(cm.remember, caller.team, statements, profile=caller.profile)
    return Remembered(await _in_turn("write", caller, work))


async def retract(caller: Caller, request: requests.RetractRequest) -> cm.Relationship:
    caller.require_writer()
    profile = None if caller.operator else caller.profile
    work = partial(cm.retract, caller.team, request.relationship_id, profile=profile)
    return await _in_turn("write", caller, work)


async def recall(caller: Caller, request: requests.RecallRequest) -> Recall:
    work = partial(
        cm.recall,
        caller.team,
        request.query,
        entities=request.entities or (),
        limit=request.limit,
        valid_at=request.valid_at,
    )
    return await _as(caller, work)


async def trace(caller: Caller, request: requests.TraceRequest) -> Trace:
    work = partial(
        cm.trace,
        caller.team,
        request.id,
        limit=request.limit,
        cursor=request.cursor,
        operator=caller.operator,
    )
    return await _as(caller, work)


async def fill(caller: Caller, request: requests.FillRequest) -> Fill:
    caller.require_operator()
    return await _as(caller, partial(cm.fill, caller.team, request.entities, request.unused_slots))


async def get_community(caller: Caller, community_id: str) -> cm.Community:
    caller.require_operator()
    return await _as(caller, partial(cm.get_community, caller.team, community_id))


async def list_communities(caller: Caller, request: requests.CommunitiesRequest) -> CommunityPage:
    caller.require_operator()
    run_id, offset = request.run_id, 0
    if request.cursor is not None:
        cursor = _COMMUNITIES_CURSOR.fullmatch(request.cursor)
        if cursor is None:
            raise cm.BadInput("cursor must be the next_cursor of an earlier page.")
        run_id, offset = cursor[1], int(cursor[2])
    work = partial(
        cm.list_communities,
        caller.team,
        level=request.level,
        run_id=run_id,
        parent_id=request.parent_id,
        limit=request.limit + 1,
        offset=offset,
    )
    found = await _as(caller, work)
    if len(found) <= request.limit:
        return CommunityPage(found, None)
    return CommunityPage(found[:-1], f"{found[0].run_id}.{offset + request.limit}")


async def browse(caller: Caller, request: requests.BrowseRequest) -> CommunityPage:
    if request.community_id is None:
        return await list_communities(caller, request)
    return CommunityPage([await get_community(caller, request.community_id)], None)


async def list_runs(caller: Caller, request: requests.Page) -> RunPage:
    caller.require_operator()
    if request.cursor is not None and caller.team.ids.match("run", request.cursor) is None:
        raise cm.BadInput("cursor must be the next_cursor of an earlier page.")
    work = partial(cm.list_runs, caller.team, limit=request.limit + 1, before=request.cursor)
    found = await _as(caller, work)
    if len(found) <= request.limit:
        return RunPage(found, None)
    return RunPage(found[:-1], found[-2].run_id)


async def detect(caller: Caller, request: requests.RunRequest) -> cm.Run:
    caller.require_operator()
    caller.require_writer()
    work = partial(
        cm.detect,
        caller.team,
        full=request.full,
        valid_at=request.valid_at,
        window_key=request.window_key,
    )
    return await _in_turn("run", caller, work, _threads_for_runs())


def _threads_for_runs() -> CapacityLimiter:
    """Apart from the default ones, which every read and every check of a key needs."""
    threads = _run_threads.get(None)
    if threads is None:
        _run_threads.set(threads := CapacityLimiter(MAX_RUNS_AT_ONCE))
    return threads


def _statement(new: requests.NewRelationship) -> cm.Statement:
    given = {name: value for name, value in new if value is not None}
    return cm.Statement(
        **{name: v if isinstance(v, str) else json.dumps(v) for name, v in given.items()}  # type: ignore[arg-type]
    )


async def _as(caller: Caller, work: Callable[[], T], threads: CapacityLimiter | None = None) -> T:
    """Do blocking work off the event loop, in the caller's name."""

    def audited() -> T:
        audit.actor.set(caller.key_id)  # The thread has its own copy of the context.
        return work()

    return await to_thread.run_sync(audited, limiter=threads)


async def _in_turn(
    queue: str, caller: Caller, work: Callable[[], T], threads: CapacityLimiter | None = None
) -> T:
    """PostgreSQL gives a team one write, and one run, at a time.

    Waiting here instead of there holds no thread and no connection, so a team that is stuck behind
    a long import can't use up those that other teams need.
    """
    key = (asyncio.get_running_loop(), caller.team.id, queue)
    async with _queues.setdefault(key, asyncio.Lock()):
        return await _as(caller, work, threads)
