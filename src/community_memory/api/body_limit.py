"""Refuse a body that is too large or stalls. Starlette's own limit answers in plain text."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from community_memory.api.errors import to_response
from community_memory.api.pace import Pace
from community_memory.api.paths import is_under
from community_memory.api.problems import BodyTooLarge

MAX_BODY_BYTES = 8 * 2**20
#: An upload goes to disk as it arrives, so it may be far larger.
MAX_UPLOAD_BYTES = 2**30
UPLOADS = "/v1/imports"


class LimitBody:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        most = MAX_UPLOAD_BYTES if is_under(scope, UPLOADS) else MAX_BODY_BYTES
        if int(Headers(scope=scope).get("content-length", 0)) > most:
            await to_response(_too_large(most))(scope, receive, send)
            return
        received, complete, pace = 0, False, Pace()

        async def counted() -> Message:
            nonlocal received, complete
            if complete:
                return await receive()  # It waits for the client to leave, however long that is.
            message = await pace.wait(receive())
            size, complete = len(message.get("body", b"")), not message.get("more_body")
            pace.moved(size)
            received += size
            if received > most:
                raise _too_large(most)
            return message

        await self._app(scope, counted, send)


def _too_large(most: int) -> BodyTooLarge:
    return BodyTooLarge(f"This body may hold {most // 2**20:,} MiB. Send smaller batches.")
