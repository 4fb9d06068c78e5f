"""Erase for good."""

import community_memory as cm
from community_memory.api.actions import purge as actions
from community_memory.api.keyed import KeyedRouter, WritingOperator

router = KeyedRouter("knowledge")


@router.post("/purge")
async def purge(caller: WritingOperator, body: actions.PurgeRequest) -> cm.Purged:
    """Erase a relationship, an entity, a source, or all that a profile wrote, for good."""
    return await actions.purge(caller, body)
