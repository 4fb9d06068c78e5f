"""Read and label communities."""

from typing import Annotated

from fastapi import Query

import community_memory as cm
from community_memory.api.actions import communities as actions
from community_memory.api.keyed import KeyedRouter, Operator, WritingOperator

router = KeyedRouter("communities")


@router.get("/communities")
async def list_communities(
    caller: Operator, query: Annotated[actions.CommunitiesRequest, Query()]
) -> actions.CommunityPage:
    """Communities by level, then the largest first. Stale ones are included, and marked."""
    return await actions.list_communities(caller, query)


@router.get("/communities/{id}")
async def get_community(caller: Operator, id: str) -> cm.Community:
    """One community, current or superseded. Trace it for its members and sources."""
    return await actions.get_community(caller, id)


@router.post("/communities/{id}/label")
async def label_community(
    caller: WritingOperator, id: str, body: actions.LabelRequest
) -> cm.Community:
    """Name a community's lineage. The label follows it across runs."""
    return await actions.label(caller, id, body)


@router.get("/communities/{id}/descriptions")
async def list_descriptions(caller: Operator, id: str) -> actions.Descriptions:
    """The `description` values of a community's best connected members, as they are now."""
    return await actions.list_descriptions(caller, id)
