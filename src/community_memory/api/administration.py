"""The routes that the admin token opens. A server that has no such token doesn't have them."""

from typing import Annotated

from fastapi import Depends, Query

from community_memory.access.keys import Key, NewKey
from community_memory.administration.accounts import Account
from community_memory.api.actions import teams as actions
from community_memory.api.authentication import ADMINISTRATION, admin_bearer, administered
from community_memory.api.errors import documented
from community_memory.api.fields import Page
from community_memory.api.keyed import KeyedRouter
from community_memory.database.connection import Database

router = KeyedRouter("administration", ADMINISTRATION, admin_bearer)

Administered = Annotated[Database, Depends(administered)]


@router.post("/teams", responses=documented(409))
async def create_team(database: Administered, body: actions.TeamRequest) -> Account:
    """Make an empty team."""
    return await actions.create_team(database, body)


@router.get("/teams")
async def list_teams(database: Administered, query: Annotated[Page, Query()]) -> actions.TeamPage:
    """Every team, by name."""
    return await actions.list_teams(database, query)


@router.get("/teams/{name}")
async def get_team(database: Administered, name: str) -> Account:
    """A team's settings, ceilings and usage."""
    return await actions.get_team(database, name)


@router.patch("/teams/{name}")
async def set_budgets(
    database: Administered,
    name: str,
    body: actions.BudgetsRequest,  # type: ignore[valid-type]
) -> Account:
    """Set budgets and quotas. The team's own operators can then lower them, but not pass them."""
    return await actions.set_budgets(database, name, body)


@router.delete("/teams/{name}")
async def delete_team(database: Administered, name: str) -> actions.DeletedTeam:
    """Erase a team, its keys and everything in it but its audit record. This can't be undone."""
    return await actions.delete_team(database, name)


@router.post("/teams/{name}/keys")
async def create_key(
    database: Administered, name: str, body: actions.KeyRequest | None = None
) -> NewKey:
    """Make a key. Store it now: it can't be shown again."""
    return await actions.create_key(database, name, body or actions.KeyRequest())


@router.get("/teams/{name}/keys")
async def list_keys(
    database: Administered, name: str, query: Annotated[Page, Query()]
) -> actions.KeyPage:
    """The team's keys, oldest first, revoked ones included."""
    return await actions.list_keys(database, name, query)


@router.delete("/teams/{name}/keys/{id}")
async def revoke_key(database: Administered, name: str, id: str) -> Key:
    """Refuse a key from its next request on, at every server."""
    return await actions.revoke_key(database, name, id)
