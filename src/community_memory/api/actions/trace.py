"""Trace an ID."""

from functools import partial

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import Page
from community_memory.api.threads import read
from community_memory.retrieval.trace.records import Trace


class TraceRequest(Page):
    id: str
    """The ID of a community, relationship, entity, conflict, run or lineage."""


async def trace(caller: Caller, request: TraceRequest) -> Trace:
    work = partial(
        cm.trace,
        caller.team,
        request.id,
        limit=request.limit,
        cursor=request.cursor,
        operator=caller.operator,
    )
    return await read(caller, work)
