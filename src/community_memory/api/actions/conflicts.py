"""Read and decide conflicts."""

from dataclasses import dataclass
from functools import partial

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import Body, Page
from community_memory.api.pages import bad_cursor, cut
from community_memory.api.threads import read, write


class DecisionRequest(Body):
    prefer: str
    """The ID of a relationship on the side that is right."""
    expect: str | None = None
    """The conflict's `digest` when you read it. If that has changed, nothing is decided."""


@dataclass(frozen=True, slots=True)
class ConflictPage:
    conflicts: list[cm.AbridgedConflict]
    next_cursor: str | None


async def list_conflicts(caller: Caller, request: Page) -> ConflictPage:
    caller.require_operator()
    if request.cursor is not None and caller.team.ids.match("con", request.cursor) is None:
        raise bad_cursor()
    work = partial(cm.list_conflicts, caller.team, limit=request.limit + 1, before=request.cursor)
    found = await read(caller, work)
    return ConflictPage(*cut(found, request.limit, lambda last: last.conflict_id))


async def decide(caller: Caller, conflict_id: str, request: DecisionRequest) -> cm.AbridgedConflict:
    caller.require_writing_operator()
    work = partial(cm.decide_conflict, caller.team, conflict_id, **request.model_dump())
    return await write(caller, work)
