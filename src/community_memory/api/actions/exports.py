"""Export the team's knowledge, its graph or its communities, as a stream."""

import asyncio
import os
from collections.abc import AsyncGenerator
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import OptionalText, Parameters
from community_memory.api.threads import at_length, read, transferring
from community_memory.files.options import ExportFormat
from community_memory.files.writers.contents import RunResults

_CHUNK_BYTES = 2**18
_PAUSE_SECONDS = 0.05


class ExportRequest(Parameters):
    format: ExportFormat
    """`relationships` is a complete backup. `graphrag`, which is a folder, comes as a ZIP file."""
    run_id: OptionalText = None
    """A kept run, in place of the current one."""


async def export(caller: Caller, request: ExportRequest) -> AsyncGenerator[bytes]:
    """The first chunk is empty, and any refusal is raised before it.

    The export is written to a temporary file, which is sent as it grows. So a slow client holds no
    database connection.
    """
    caller.require_operator()
    async with transferring("export", caller):
        with TemporaryFile() as file:
            writing = asyncio.create_task(
                at_length("export", caller, partial(_write, caller.team, request, file))
            )
            # If the client leaves, the file closes, and the writer's error is no fault.
            writing.add_done_callback(lambda task: task.cancelled() or task.exception())
            if request.format == "graphrag":
                await writing  # Zipping goes back to fill in sizes, so nothing can be sent sooner.
            # A whole chunk, as a writer may refuse after its opening lines.
            chunk, sent = await _chunk_at(0, file, writing), 0
            yield b""
            while chunk:
                yield chunk
                sent += len(chunk)
                chunk = await _chunk_at(sent, file, writing)


async def _chunk_at(offset: int, file: BinaryIO, writing: asyncio.Task[None]) -> bytes:
    """A whole chunk or, once the writer has ended, whatever is left."""
    while True:
        if ended := writing.done():
            writing.result()
        chunk = os.pread(file.fileno(), _CHUNK_BYTES, offset)
        if ended or len(chunk) == _CHUNK_BYTES:
            return chunk
        await asyncio.wait([writing], timeout=_PAUSE_SECONDS)


async def is_fresh(caller: Caller, request: ExportRequest) -> bool | None:
    """Whether all the exported communities are. None if the format holds none."""
    if request.format in ("edges", "relationships"):
        return None
    # A stale community makes its ancestors so.
    top = partial(cm.list_communities, caller.team, run_id=request.run_id, level=0)
    return all(community.fresh for community in await read(caller, top))


def _write(team: cm.Team, request: ExportRequest, file: BinaryIO) -> None:
    if request.format != "graphrag":
        cm.export(team, request.format, file, run_id=request.run_id)
        return
    from community_memory.files.writers.graphrag import zip_graphrag  # It needs an extra.

    with team.transaction(snapshot=True) as tx:
        zip_graphrag(file, RunResults(tx, request.run_id))
    file.flush()
