"""Trace an ID."""

from typing import Annotated

from fastapi import Query

from community_memory.api.actions import trace as actions
from community_memory.api.fields import Page
from community_memory.api.keyed import KeyedRouter, Reader
from community_memory.retrieval.trace.records import Trace

router = KeyedRouter("knowledge")


@router.get("/trace/{id}")
async def trace(caller: Reader, id: str, query: Annotated[Page, Query()]) -> Trace:
    """The record with that ID, and what lies behind it: members, sources, owners and evidence."""
    return await actions.trace(caller, actions.TraceRequest(id=id, **query.model_dump()))
