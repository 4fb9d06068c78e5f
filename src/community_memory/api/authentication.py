"""Admit a request by its key, within the key's rate limit, before any of its body is read."""

from typing import Annotated

from anyio import from_thread, to_thread
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from limits import RateLimitItemPerSecond
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from starlette.types import ASGIApp, Receive, Scope, Send

from community_memory.access.callers import Caller
from community_memory.access.credentials import digest
from community_memory.access.keys import authenticate
from community_memory.api.errors import RateLimited, Unauthenticated, to_response
from community_memory.database.connection import Database
from community_memory.errors import CommunityMemoryError
from community_memory.variables import whole_number

DEFAULT_REQUESTS_PER_SECOND = 250
_RATE_VARIABLE = "COMMUNITY_MEMORY_REQUESTS_PER_SECOND"

bearer = HTTPBearer(
    scheme_name="key", description="From `community-memory key create`.", auto_error=False
)


async def _key_in(
    credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)],
) -> str | None:
    return None if credentials is None else credentials.credentials


#: A route's bearer token.
Bearer = Annotated[str | None, Depends(_key_in)]


class Gate:
    """Turns keys into callers. Each server counts a key's rate for itself."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._rate = RateLimitItemPerSecond(configured_rate())
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def admit(self, key: str | None) -> Caller:
        if not key:
            raise Unauthenticated("Send a key, as Authorization: Bearer KEY.")
        # Counted first, so that a refusal costs the database nothing.
        if not await self._limiter.hit(self._rate, digest(key).hex()):
            raise RateLimited(f"A key may make {self._rate.amount:,} requests a second.")
        caller = await to_thread.run_sync(authenticate, self._database, key)
        if caller is None:
            raise Unauthenticated("The key is unknown or has been revoked.")
        return caller


class RequireKey:
    """Middleware for everything under ``paths``. ``caller_of`` then gives the caller."""

    def __init__(self, app: ASGIApp, gate: Gate, paths: tuple[str, ...]) -> None:
        self._app = app
        self._gate = gate
        self._prefixes = tuple(f"{path}/" for path in paths)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and f"{scope['path']}/".startswith(self._prefixes):
            request = Request(scope)
            try:
                request.state.caller = await self._gate.admit(await _key_in(await bearer(request)))
            except CommunityMemoryError as error:
                await to_response(error)(scope, receive, send)
                return
        await self._app(scope, receive, send)


def admit(request: Request, key: str | None) -> Caller:
    """For a route outside ``RequireKey``'s paths. Call it from the route's worker thread."""
    gate: Gate = request.app.state.gate
    return from_thread.run(gate.admit, key)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


def configured_rate() -> int:
    return whole_number(_RATE_VARIABLE, default=DEFAULT_REQUESTS_PER_SECOND, most=1_000_000_000)
