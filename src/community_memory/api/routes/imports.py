"""Upload files to be imported, and follow the import."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any

from anyio import to_thread
from fastapi import Query, Request
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from community_memory.api.actions import imports as actions
from community_memory.api.errors import documented
from community_memory.api.keyed import KeyedRouter, Operator, WritingOperator
from community_memory.api.problems import invalid
from community_memory.api.threads import transferring
from community_memory.errors import BadInput
from community_memory.jobs.uploads import ImportJob, Upload

router = KeyedRouter("files")

_IN_MEMORY_BYTES = 2**20
_FILE = {"type": "string", "format": "binary"}
_FORM = {
    "type": "object",
    "properties": {"file": {"type": "array", "items": _FILE, "maxItems": actions.MAX_FILES}},
    "required": ["file"],
}
# Described by hand, as FastAPI would read a body that it knew of before it checked the permission.
_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {"schema": _FORM},
        "application/octet-stream": {"schema": _FILE},
    },
}


@router.post(
    "/imports",
    status_code=202,
    responses=documented(408, 413),
    openapi_extra={"requestBody": _BODY},
)
async def start_import(
    caller: WritingOperator, request: Request, query: Annotated[actions.ImportRequest, Query()]
) -> ImportJob:
    """Import a file that is the whole body, or the files of a form: all of them, or none.

    A form may also hold the options. A worker does the import, so poll it by its `import_id`.
    """
    async with transferring("upload", caller):
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            async with _form(request) as form:
                return await actions.start_import(caller, _files(form), _options(form, query))
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as content:
            async for chunk in request.stream():
                await to_thread.run_sync(content.write, chunk)
            if not content.tell():
                raise BadInput("The body is empty. Send the file as the body, or in a form.")
            return await actions.start_import(caller, [Upload(query.name, content)], query)


@router.get("/imports/{id}")
async def get_import(caller: Operator, id: str) -> ImportJob:
    """An import's status and progress, and at the end its report or its error."""
    return await actions.get_import(caller, id)


@asynccontextmanager
async def _form(request: Request) -> AsyncIterator[FormData]:
    parser = MultiPartParser(request.headers, request.stream(), max_files=actions.MAX_FILES)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise BadInput(f"The form can't be read. {error.message}") from None
    try:
        yield form
    finally:
        await form.close()


def _files(form: FormData) -> list[Upload]:
    files = [part for _, part in form.multi_items() if isinstance(part, UploadFile)]
    if not files:
        raise BadInput("The form holds no file. Send one, with its file name, as the field file.")
    return [Upload(file.filename or "upload", file.file) for file in files]


def _options(form: FormData, query: actions.ImportRequest) -> actions.ImportRequest:
    given: dict[str, Any] = query.model_dump()
    for name, part in form.multi_items():
        if isinstance(part, str) and part:  # A browser sends the fields that were left blank too.
            given[name] = [*given[name], part] if name == "column" else part
    try:
        return actions.ImportRequest.model_validate(given)
    except ValidationError as error:
        raise invalid(error.errors()) from None
