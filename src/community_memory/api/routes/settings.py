"""Settings, predicates and sources."""

from typing import Annotated

from fastapi import Query

import community_memory as cm
from community_memory.api.actions import settings as actions
from community_memory.api.fields import Page
from community_memory.api.keyed import KeyedRouter, Operator, WritingOperator

router = KeyedRouter("settings")


@router.get("/settings")
async def get_settings(caller: Operator) -> cm.Settings:
    """The settings in force for the team."""
    return await actions.get_settings(caller)


@router.patch("/settings")
async def update_settings(
    caller: WritingOperator,
    body: actions.SettingsRequest,  # type: ignore[valid-type]
) -> cm.Settings:
    """Change settings, all or none. A budget or a quota can't pass an administrator's ceiling."""
    return await actions.update_settings(caller, body)


@router.get("/predicates")
async def list_predicates(
    caller: Operator, query: Annotated[Page, Query()]
) -> actions.PredicatePage:
    """The team's predicates, by name."""
    return await actions.list_predicates(caller, query)


@router.patch("/predicates")
async def set_predicate(caller: WritingOperator, body: actions.PredicateRequest) -> cm.Predicate:
    """Say whether a subject has one object or many for a predicate."""
    return await actions.set_predicate(caller, body)


@router.get("/sources")
async def list_sources(caller: Operator, query: Annotated[Page, Query()]) -> actions.SourcePage:
    """The team's sources, by name."""
    return await actions.list_sources(caller, query)


@router.patch("/sources")
async def set_source(caller: WritingOperator, body: actions.SourceRequest) -> cm.Source:
    """Say whether a source is authoritative."""
    return await actions.set_source(caller, body)
