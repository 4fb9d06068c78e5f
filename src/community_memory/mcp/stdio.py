"""Serve the tools on standard input and output, or over HTTP."""

import threading
from concurrent.futures import Future

import anyio
from fastapi import APIRouter
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route

from community_memory.access.callers import Caller
from community_memory.api.authentication import caller_of
from community_memory.api.body_limit import MAX_BODY_BYTES
from community_memory.mcp.server import Context, create_server

HTTP_PATH = "/mcp"


def http_router() -> APIRouter:
    """Stateless, so that any server can answer any request, and each request shows its key."""
    manager = StreamableHTTPSessionManager(
        create_server(_admitted),
        stateless=True,
        json_response=True,
        max_request_body_size=MAX_BODY_BYTES,
        # A proxy may give us any host name, and a page that rebinds one still has no key.
        security_settings=TransportSecuritySettings(
            validate_host=False, allowed_origins=["http://localhost:*", "http://127.0.0.1:*"]
        ),
    )
    route = Route(HTTP_PATH, StreamableHTTPASGIApp(manager), methods=["POST"])
    return APIRouter(routes=[route], lifespan=lambda _app: manager.run())


def serve_stdio(caller: Caller) -> None:
    """Answer until the client closes standard input."""
    server = create_server(lambda _context: caller)
    ended: Future[None] = Future()

    async def answer() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    def run() -> None:
        try:
            ended.set_result(anyio.run(answer))
        except BaseException as error:
            ended.set_exception(error)

    # The SDK's read of standard input can't be cancelled. With that in a thread that we can leave
    # behind, a signal still ends the wait here.
    threading.Thread(target=run, name="mcp", daemon=True).start()
    ended.result()


def _admitted(context: Context) -> Caller:
    assert context.request is not None
    return caller_of(context.request)
