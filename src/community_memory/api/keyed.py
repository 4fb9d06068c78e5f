"""What the routes under ``/v1`` share: a key, and the permission that each asks of it."""

from collections.abc import Callable
from inspect import signature
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from community_memory.access.callers import Caller
from community_memory.api.authentication import bearer, caller_of
from community_memory.api.errors import documented
from community_memory.errors import BadInput

PREFIX = "/v1"


def operation_id(route: APIRoute) -> str:
    """It becomes a method's name in a generated client."""
    return route.name


class KeyedRouter(APIRouter):
    """A route calls its JSON ``body`` and its query string ``query``, if it takes them.

    From that alone it documents its errors, and refuses a query string that it would ignore.
    """

    def __init__(self, tag: str, prefix: str = PREFIX, scheme: HTTPBearer = bearer) -> None:
        errors = documented(401, 403, 404, 422, 429, 503)
        super().__init__(
            prefix=prefix,
            tags=[tag],
            dependencies=[Depends(scheme)],
            responses=errors,
            generate_unique_id_function=operation_id,
        )

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        takes = signature(endpoint).parameters
        if "query" not in takes:
            options["dependencies"] = [Depends(_refuse_query)]
        if "body" in takes:
            options["responses"] = documented(400, 413) | (options.get("responses") or {})
        super().add_api_route(path, endpoint, **options)


# The actions check permissions too. Checking here as well means that a caller who may not use a
# route gets 403, and not a 422 about its fields.
async def _reader(request: Request) -> Caller:
    return caller_of(request)


async def _writer(request: Request) -> Caller:
    caller_of(request).require_writer()
    return caller_of(request)


async def _operator(request: Request) -> Caller:
    caller_of(request).require_operator()
    return caller_of(request)


async def _writing_operator(request: Request) -> Caller:
    caller_of(request).require_writing_operator()
    return caller_of(request)


async def _refuse_query(request: Request) -> None:
    if request.query_params:
        raise BadInput("This route takes no query parameters.")


Reader = Annotated[Caller, Depends(_reader)]
Writer = Annotated[Caller, Depends(_writer)]
Operator = Annotated[Caller, Depends(_operator)]
WritingOperator = Annotated[Caller, Depends(_writing_operator)]
