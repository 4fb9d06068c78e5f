"""Export."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import Query
from fastapi.responses import StreamingResponse

from community_memory.api.actions import exports as actions
from community_memory.api.keyed import KeyedRouter, Operator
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
    first = await anext(chunks)  # Before the status is sent, so that a refusal gets its own.

    async def content() -> AsyncIterator[bytes]:
        async with aclosing(chunks):
            yield first
            async for chunk in chunks:
                yield chunk

    return StreamingResponse(content(), media_type=kind, headers=headers)
