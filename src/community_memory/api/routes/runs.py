"""Start, list and compare runs."""

from typing import Annotated

from fastapi import Query, Response

import community_memory as cm
from community_memory.api.actions import runs as actions
from community_memory.api.fields import Page
from community_memory.api.keyed import KeyedRouter, Operator, WritingOperator

router = KeyedRouter("runs")


@router.get("/runs")
async def list_runs(caller: Operator, query: Annotated[Page, Query()]) -> actions.RunPage:
    """Runs, newest first."""
    return await actions.list_runs(caller, query)


@router.post("/runs", responses={202: {"model": cm.Run, "description": "The run, to be polled."}})
async def detect(
    caller: WritingOperator, response: Response, body: actions.RunRequest | None = None
) -> cm.Run:
    """Detect communities now. Once the run's `status` isn't `running`, it gives the outcome."""
    body = body or actions.RunRequest()
    response.status_code = 200 if body.wait else 202
    return await actions.detect(caller, body)


@router.get("/runs/{id}")
async def get_run(caller: Operator, id: str) -> cm.Run:
    """One run, in progress or ended."""
    return await actions.get_run(caller, id)


@router.get("/compare")
async def compare_runs(
    caller: Operator, query: Annotated[actions.ComparisonRequest, Query()]
) -> cm.Comparison:
    """How far two runs' communities agree, and which entities moved."""
    return await actions.compare(caller, query)
