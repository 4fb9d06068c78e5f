"""Export."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import Query
from fastapi.responses import StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from community_memory.api.actions import exports as actions
from community_memory.api.keyed import KeyedRouter, Operator
from community_memory.api.pace import Pace
from community_memory.api.problems import Stalled
from community_memory.files.options import ExportFormat

router = KeyedRouter("files")

_JSON_LINES = ("application/x-ndjson", "jsonl")
_MEDIA: dict[ExportFormat, tuple[str, str]] = {
    "communities": _JSON_LINES,
    "edges": _JSON_LINES,
    "relationships": _JSON_LINES,
    "csv": ("text/csv", "csv"),
    "graphml": ("application/xml", "graphml"),
    "graphml-directed": ("application/xml", "graphml"),
    "gexf": ("application/xml", "gexf"),
    "graphrag": ("application/zip", "zip"),
}
_FRESH = "Communities-Fresh"
_EXPORTED = {
    "description": "The file. If the export fails part way, the connection is cut.",
    "content": {kind: {} for kind, _ in _MEDIA.values()},
    "headers": {
        _FRESH: {
            "description": "For a format that holds communities: false if any is stale.",
            "schema": {"type": "boolean"},
        }
    },
}


@router.get("/export", response_class=StreamingResponse, responses={200: _EXPORTED})
async def export(
    caller: Operator, query: Annotated[actions.ExportRequest, Query()]
) -> StreamingResponse:
    """Stream the team's knowledge, its graph or its communities."""
    kind, extension = _MEDIA[query.format]
    headers = {"Content-Disposition": f'attachment; filename="{query.format}.{extension}"'}
    if (fresh := await actions.is_fresh(caller, query)) is not None:
        headers[_FRESH] = str(fresh).lower()
    chunks = actions.export(caller, query)
    await anext(chunks)  # Before the status is sent, so that a refusal gets its own.
    return _Download(chunks, media_type=kind, headers=headers)


class _Download(StreamingResponse):
    """Cuts off a client that stops reading, and frees the export's file however it ends."""

    body_iterator: AsyncGenerator[bytes]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        pace = Pace()

        async def paced(message: Message) -> None:
            await pace.wait(send(message))
            pace.moved(len(message.get("body", b"")))

        async with aclosing(self.body_iterator):
            with suppress(Stalled):  # The server closes a connection whose reply is unfinished.
                await super().__call__(scope, receive, paced)
