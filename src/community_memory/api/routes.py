"""The routes under ``/v1``. Their docstrings are the OpenAPI descriptions."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api import actions, requests
from community_memory.api.authentication import bearer, caller_of
from community_memory.api.errors import documented
from community_memory.retrieval.records import Fill, Recall
from community_memory.retrieval.trace.records import Trace

PREFIX = "/v1"

router = APIRouter(
    prefix=PREFIX, dependencies=[Depends(bearer)], responses=documented(401, 422, 429, 503)
)


# The actions check permissions too. Here, a 403 comes before any complaint about the fields.
async def _reader(request: Request) -> Caller:
    return caller_of(request)


async def _writer(request: Request) -> Caller:
    caller_of(request).require_writer()
    return caller_of(request)


async def _operator(request: Request) -> Caller:
    caller_of(request).require_operator()
    return caller_of(request)


async def _refuse_query(request: Request) -> None:
    if request.query_params:
        raise cm.BadInput("This route takes no query parameters.")


Reader = Annotated[Caller, Depends(_reader)]
Writer = Annotated[Caller, Depends(_writer)]
Operator = Annotated[Caller, Depends(_operator)]
NO_QUERY = [Depends(_refuse_query)]


@router.post(
    "/remember", tags=["knowledge"], dependencies=NO_QUERY, responses=documented(400, 403, 404, 413)
)
async def remember(caller: Writer, body: requests.RememberRequest) -> actions.Remembered:
    """Store relationships as the key's profile. Stating one again changes nothing."""
    return await actions.remember(caller, body)


@router.post(
    "/retract", tags=["knowledge"], dependencies=NO_QUERY, responses=documented(400, 403, 404, 413)
)
async def retract(caller: Writer, body: requests.RetractRequest) -> cm.Relationship:
    """Withdraw a relationship. It stays stored, and can still be traced."""
    return await actions.retract(caller, body)


@router.post("/recall", tags=["knowledge"], dependencies=NO_QUERY, responses=documented(400, 413))
async def recall(caller: Reader, body: requests.RecallRequest) -> Recall:
    """Rank the team's relationships. Clues fill unused slots: each is a lead, never a fact."""
    return await actions.recall(caller, body)


@router.get("/trace/{id}", tags=["knowledge"], responses=documented(403, 404))
async def trace(caller: Reader, id: str, page: Annotated[requests.Page, Query()]) -> Trace:
    """The record with that ID, and what lies behind it: members, sources, owners and evidence."""
    return await actions.trace(caller, requests.TraceRequest(id=id, **page.model_dump()))


@router.post(
    "/fill", tags=["operators"], dependencies=NO_QUERY, responses=documented(400, 403, 413)
)
async def fill(caller: Operator, body: requests.FillRequest) -> Fill:
    """Clues for the unused slots of a host that ranks its own results."""
    return await actions.fill(caller, body)


@router.get("/communities", tags=["operators"], responses=documented(403, 404))
async def list_communities(
    caller: Operator, query: Annotated[requests.CommunitiesRequest, Query()]
) -> actions.CommunityPage:
    """Communities by level, then the largest first. Stale ones are included, and marked."""
    return await actions.list_communities(caller, query)


@router.get(
    "/communities/{id}", tags=["operators"], dependencies=NO_QUERY, responses=documented(403, 404)
)
async def get_community(caller: Operator, id: str) -> cm.Community:
    """One community, current or superseded. Trace it for its members and sources."""
    return await actions.get_community(caller, id)


@router.get("/runs", tags=["operators"], responses=documented(403))
async def list_runs(caller: Operator, page: Annotated[requests.Page, Query()]) -> actions.RunPage:
    """Runs, newest first."""
    return await actions.list_runs(caller, page)


@router.post(
    "/runs", tags=["operators"], dependencies=NO_QUERY, responses=documented(400, 403, 413)
)
async def detect(caller: Operator, body: requests.RunRequest | None = None) -> cm.Run:
    """Detect communities now, and wait. The run's `status` gives the outcome."""
    return await actions.detect(caller, body or requests.RunRequest())
