"""Admit a request by its key, within the key's rate limit, before any of its body is read."""

import os
import secrets
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.types import ASGIApp, Receive, Scope, Send

from community_memory import variables
from community_memory.access.callers import Caller
from community_memory.access.credentials import digest
from community_memory.access.keys import authenticate
from community_memory.api.errors import NO_SUCH_ROUTE, to_response
from community_memory.api.paths import is_under
from community_memory.api.problems import Unauthenticated
from community_memory.api.rate import RateLimit
from community_memory.api.threads import promptly
from community_memory.database.connection import Database
from community_memory.errors import BadInput, CommunityMemoryError, NotFound

ADMINISTRATION = "/v1/admin"

_ADMIN_VARIABLE = "COMMUNITY_MEMORY_ADMIN_TOKEN"
_SHORTEST_ADMIN_TOKEN = 32

bearer = HTTPBearer(
    scheme_name="key", description="From `community-memory key create`.", auto_error=False
)
admin_bearer = HTTPBearer(
    scheme_name="admin", description=f"The server's `{_ADMIN_VARIABLE}`.", auto_error=False
)


async def _key_in(
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)],
) -> str | None:
    return None if credentials is None else credentials.credentials


#: A route's bearer token.
Bearer = Annotated[str | None, Depends(_key_in)]


class Gate:
    """Turns keys into callers. The admin token is no key, so it opens no route of a team's."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rate = RateLimit()
        self.admin_token = configured_admin_token()

    async def admit(self, key: str | None) -> Caller:
        if not key:
            raise Unauthenticated("Send a key, as Authorization: Bearer KEY.")
        # Counted first, so that a refusal costs the database nothing.
        await self._rate.count(digest(key).hex())
        caller = await promptly(partial(authenticate, self._database, key))
        if caller is None:
            raise Unauthenticated("The key is unknown or has been revoked.")
        return caller

    async def admit_administrator(self, token: str | None) -> Database:
        if not self.admin_token:
            raise NotFound(NO_SUCH_ROUTE)
        if not is_token(token, self.admin_token):
            raise Unauthenticated("Send the admin token, as Authorization: Bearer TOKEN.")
        await self._rate.count("admin")
        return self._database


class RequireKey:
    """Middleware. ``caller_of`` then gives the caller, or ``administered`` the database."""

    def __init__(self, app: ASGIApp, gate: Gate) -> None:
        self._app = app
        self._gate = gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        token = await _key_in(await bearer(request))
        try:
            if is_under(scope, ADMINISTRATION):
                scope["community_memory.database"] = await self._gate.admit_administrator(token)
            else:
                scope["community_memory.caller"] = await self._gate.admit(token)
        except CommunityMemoryError as error:
            await to_response(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope["community_memory.caller"]
    return caller


async def administered(request: Request) -> Database:
    database: Database = request.scope["community_memory.database"]
    return database


def is_token(given: str | None, token: str) -> bool:
    """A token that isn't set matches nothing. The time taken tells nothing of it."""
    # These encodings give back the bytes that were in the header and in the environment.
    return bool(given) and secrets.compare_digest(str(given).encode("latin-1"), os.fsencode(token))


def configured_admin_token() -> str:
    token = variables.text(_ADMIN_VARIABLE)
    if 0 < len(token) < _SHORTEST_ADMIN_TOKEN:
        raise BadInput(
            f"{_ADMIN_VARIABLE} must have at least {_SHORTEST_ADMIN_TOKEN} characters. "
            "Make one with: openssl rand -hex 32"
        )
    return token
