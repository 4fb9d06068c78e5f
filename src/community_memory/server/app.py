"""One application for the HTTP API, MCP and the portal."""

from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from community_memory.api import administration, keyed, routes, specification
from community_memory.api.authentication import Gate, RequireKey
from community_memory.api.body_limit import LimitBody
from community_memory.api.errors import handle_errors
from community_memory.api.operations import operations_router
from community_memory.api.paths import under
from community_memory.database.connection import Database
from community_memory.database.deadlines import configured_limits
from community_memory.mcp import http as mcp
from community_memory.portal.app import mount_portal

_DESCRIPTION = """\
A team's knowledge, with the communities in it offered as discovery clues.

The key fixes the team and the profile. Make one with `community-memory key create`.
"""


def create_app(database: Database) -> FastAPI:
    """It has no worker, and leaves the database open."""
    configured_limits()  # Refuses a bad variable now, and not at every request.
    gate = Gate(database)
    app = FastAPIOffline(
        title="Community Memory",
        description=_DESCRIPTION,
        version=version("community-memory"),
        redoc_url=None,
        static_url="/docs/static",
        # Swagger UI would otherwise send the document's address to its makers' validator.
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=keyed.operation_id,
    )
    _add_routes(app, database, gate)
    _add_middleware(app, gate)
    handle_errors(app)
    _mend_specification(app)
    return app


def _add_routes(app: FastAPI, database: Database, gate: Gate) -> None:
    # A request tries the routes in order. In one flat list, with the busiest first, that is quick.
    for router in routes.routers():
        app.router.routes.extend(router.routes)
    app.router.routes.extend(mcp.routes())
    if gate.admin_token:
        app.include_router(administration.router)
    app.include_router(operations_router(database, gate))
    mount_portal(app, database)


def _add_middleware(app: FastAPI, gate: Gate) -> None:
    """A request meets these in the opposite order: the last one added is the outermost."""
    app.add_middleware(LimitBody)
    for prefix in keyed.PREFIX, mcp.PATH:
        app.add_middleware(under(prefix, partial(RequireKey, gate=gate)))
    app.add_middleware(under(mcp.PATH, mcp.for_local_pages))


def _mend_specification(app: FastAPI) -> None:
    generate = app.openapi

    @cache
    def mended() -> dict[str, Any]:
        specification.mend(document := generate())
        return document

    app.openapi = mended  # type: ignore[method-assign]
