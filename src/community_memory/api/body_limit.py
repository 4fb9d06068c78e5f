"""Refuse an oversize body without reading it. Starlette's own limit answers in plain text."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from community_memory.api.errors import BodyTooLarge, to_response

MAX_BODY_BYTES = 8 * 2**20

_TOO_LARGE = f"A body may hold {MAX_BODY_BYTES // 2**20} MiB. Send smaller batches."


class LimitBody:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if int(Headers(scope=scope).get("content-length", 0)) > MAX_BODY_BYTES:
            await to_response(BodyTooLarge(_TOO_LARGE))(scope, receive, send)
            return
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise BodyTooLarge(_TOO_LARGE)
            return message

        await self._app(scope, counted, send)
