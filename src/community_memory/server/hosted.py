"""The whole server, as an ASGI application that a host can run or mount."""

import atexit
import threading
from contextlib import ExitStack

from anyio import to_thread
from starlette.applications import Starlette
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from community_memory.database.connection import Database, connect
from community_memory.scheduling.worker import background_worker
from community_memory.server import app


def create_app(database: Database | None = None, *, worker: bool = True) -> Starlette:
    """The HTTP API, MCP and the portal, for an ASGI server to run or a host to mount at any path.

    With no ``database``, it connects as ``connect()`` does. Its worker starts with the application
    or, where that is mounted, at the first request. Without ``worker``, runs and uploaded imports
    are left to other processes.
    """
    background = _Background()
    if database is None:
        database = background.held.enter_context(connect())
    application = app.create_app(database)
    background.awaiting_worker = database if worker else None
    application.add_middleware(_Lifetime, background)
    application.add_middleware(_hiding_query_strings)
    return application


def _hiding_query_strings(app: ASGIApp) -> ASGIApp:
    """They can hold names. uvicorn writes its access log from the scope, as a response starts."""

    async def hiding(scope: Scope, receive: Receive, send: Send) -> None:
        async def hiding_first(message: Message) -> None:
            scope["query_string"] = b""
            await send(message)

        if scope["type"] != "http":
            return await app(scope, receive, send)
        try:
            await app(scope, receive, hiding_first)
        finally:
            scope["query_string"] = b""  # A 500 is sent from further out.

    return hiding


class _Background:
    """What the application opens for itself, and must close."""

    def __init__(self) -> None:
        self.held = ExitStack()
        self.awaiting_worker: Database | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)  # A mounted application is never told that it is stopping.

    def start(self) -> None:
        with self._lock:
            if self.awaiting_worker is not None:
                self.held.enter_context(background_worker(self.awaiting_worker))
                self.awaiting_worker = None

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self.held.close()


class _Lifetime:
    def __init__(self, app: ASGIApp, background: _Background) -> None:
        self._app = app
        self._background = background

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._background.awaiting_worker is not None:
            await to_thread.run_sync(self._background.start)

        async def stopping_first(message: Message) -> None:
            if message["type"] == "lifespan.shutdown.complete":
                await to_thread.run_sync(self._background.stop)
            await send(message)

        await self._app(scope, receive, stopping_first if scope["type"] == "lifespan" else send)
