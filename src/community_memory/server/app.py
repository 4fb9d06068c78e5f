"""One application for the HTTP API, MCP and the portal."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from community_memory.api import routes
from community_memory.api.authentication import Gate, RequireKey
from community_memory.api.body_limit import LimitBody
from community_memory.api.errors import handle_errors
from community_memory.api.operations import operations_router
from community_memory.database.connection import Database
from community_memory.mcp.stdio import HTTP_PATH, http_router
from community_memory.portal.app import mount_portal

_DESCRIPTION = """\
A team's knowledge, with the communities in it offered as discovery clues.

The key fixes the team and the profile. Make one with `community-memory key create`.
"""


def create_app(database: Database) -> FastAPI:
    app = FastAPIOffline(
        title="Community Memory",
        description=_DESCRIPTION,
        version=version("community-memory"),
        redoc_url=None,
        static_url="/docs/static",
        # Swagger UI would otherwise send the document's address to its makers' validator.
        swagger_ui_parameters={"validatorUrl": None},
        # These become the method names of generated clients.
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.gate = gate = Gate(database)
    handle_errors(app)
    app.add_middleware(LimitBody)
    app.add_middleware(RequireKey, gate=gate, paths=(routes.PREFIX, HTTP_PATH))
    app.include_router(routes.router)
    app.include_router(operations_router(database))
    app.include_router(http_router())
    mount_portal(app, database)
    return app
