"""Upload files to be imported, and follow the import."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial

from pydantic import Field

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import Parameters
from community_memory.api.threads import at_length, read
from community_memory.files.inputs import chosen_columns
from community_memory.files.options import DateOrder, ImportFormat, ReadOptions
from community_memory.jobs import uploads
from community_memory.jobs.uploads import ImportJob, Upload
from community_memory.knowledge.text import check_storable, clean_name, quoted

MAX_FILES = 100


class ImportRequest(Parameters):
    name: str = "upload"
    """For a file sent as the whole body: its name, whose extension helps to tell its format."""
    folder: bool = False
    """Read the files as one folder, such as GraphRAG's output."""
    source: str | None = None
    """The origin of rows that name none."""
    replace: bool = False
    """Retract the profile's imported relationships that the files no longer hold."""
    allow_mass_retraction: bool = False
    """Let `replace` retract over half of them."""
    revive: bool = False
    """Bring back what the files state, but was retracted or superseded."""
    dry_run: bool = False
    """Only report what was recognised, and what would change."""
    format: ImportFormat | None = None
    """The format, if neither name nor content shows it."""
    column: list[str] = Field([], max_length=100)
    """`FIELD=COLUMN` reads a field from a column, by name or number; `FIELD=` from none."""
    encoding: str | None = None
    """The text's encoding, if it isn't Unicode."""
    delimiter: str | None = None
    """What parts the cells."""
    sheet: str | None = None
    """The sheet to read from a workbook."""
    date_order: DateOrder | None = None
    """How to read 01/02/2024."""
    header: bool | None = None
    """Whether a table has a header row."""


async def start_import(
    caller: Caller, files: Sequence[Upload], request: ImportRequest
) -> ImportJob:
    caller.require_writing_operator()
    options = _options(request) | {"profile": caller.profile}
    work = partial(uploads.queue_import, caller.team, files, options)
    return await at_length("upload", caller, work)


async def get_import(caller: Caller, import_id: str) -> ImportJob:
    caller.require_operator()
    return await read(caller, partial(uploads.get_import, caller.team, import_id))


def _options(request: ImportRequest) -> dict[str, object]:
    """Checked now, so that a mistake in them is a refusal, and not a job that fails later."""
    options = request.model_dump(exclude={"name", "column"})
    for text in [*options.values(), *request.column]:
        if isinstance(text, str):
            check_storable(text, "import's options")
    clean_name(request.source, "source")
    options["columns"] = chosen_columns(dict(map(_column, request.column)))
    ReadOptions(**{field.name: options[field.name] for field in fields(ReadOptions)})
    return options


def _column(pair: str) -> tuple[str, str | None]:
    field, equals, column = pair.partition("=")
    if not equals:
        raise cm.BadInput(f"column must be FIELD=COLUMN, as in subject=Person, not {quoted(pair)}.")
    return field, column or None
