"""Metrics, health and readiness."""

import os
import secrets
from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from community_memory import variables
from community_memory.api.authentication import Bearer, admit
from community_memory.api.errors import documented
from community_memory.database import migrate
from community_memory.database.connection import Database, direct_connection
from community_memory.errors import Unavailable
from community_memory.scheduling.worker import a_worker_has_stalled
from community_memory.telemetry.metrics import deployment_metrics, team_metrics

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True, slots=True)
class Health:
    status: Literal["ok"]


def operations_router(database: Database) -> APIRouter:
    router = APIRouter(tags=["operations"])
    metrics_token = os.fsencode(variables.text("COMMUNITY_MEMORY_METRICS_TOKEN"))

    @router.get(
        "/metrics", response_class=PlainTextResponse, responses=documented(401, 403, 429, 503)
    )
    def metrics(request: Request, token: Bearer) -> Response:
        """Prometheus metrics: an operator key's team, or the metrics token's whole deployment."""
        if token and secrets.compare_digest(token.encode("latin-1"), metrics_token):
            return Response(deployment_metrics(database), media_type=_PROMETHEUS_TEXT)
        caller = admit(request, token)
        caller.require_operator()
        return Response(team_metrics(caller.team), media_type=_PROMETHEUS_TEXT)

    # On the event loop, so that it answers while an outage has every thread waiting.
    @router.get("/healthz", responses=documented(503))
    async def health() -> Health:
        """Fails only if a restart would help: this process's worker has stopped polling."""
        if a_worker_has_stalled():
            raise Unavailable("This server's worker has stopped polling.")
        return Health("ok")

    @router.get("/readyz", responses=documented(503))
    def readiness() -> Health:
        """Fails unless the database answers now, and has the schema that this release expects."""
        # Not from the pool, which would wait for an outage to end.
        with direct_connection(database.url) as connection:
            if migrate.pending(connection):
                raise Unavailable("The database lacks migrations. Run: community-memory db migrate")
        return Health("ok")

    return router
