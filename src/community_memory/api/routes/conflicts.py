"""Read and decide conflicts."""

from typing import Annotated

from fastapi import Query

import community_memory as cm
from community_memory.api.actions import conflicts as actions
from community_memory.api.fields import Page
from community_memory.api.keyed import KeyedRouter, Operator, WritingOperator

router = KeyedRouter("conflicts")


@router.get("/conflicts")
async def list_conflicts(caller: Operator, query: Annotated[Page, Query()]) -> actions.ConflictPage:
    """Conflicts, open and resolved, newest first."""
    return await actions.list_conflicts(caller, query)


@router.post("/conflicts/{id}/decide")
async def decide_conflict(
    caller: WritingOperator, id: str, body: actions.DecisionRequest
) -> cm.AbridgedConflict:
    """Resolve a conflict for one side. The decision stands until the positions change."""
    return await actions.decide(caller, id, body)
