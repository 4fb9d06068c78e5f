"""Import files: all of them, or nothing."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import chain, starmap

from community_memory.database.scope import Team
from community_memory.files.inputs import (
    AnyPath,
    chosen_columns,
    open_each,
    path_names,
    read_opened,
)
from community_memory.files.options import (
    STANDARD_INPUT,
    Columns,
    DateOrder,
    ImportFormat,
    ReadOptions,
)
from community_memory.files.reading import FileReport, Reading
from community_memory.knowledge.importing import import_statements
from community_memory.knowledge.records import ImportResult


@dataclass(frozen=True, slots=True)
class ImportReport(ImportResult):
    """What an import changed, and how it understood each file."""

    files: tuple[FileReport, ...]


def import_files(
    team: Team,
    paths: AnyPath | Iterable[AnyPath],
    *,
    profile: str = "default",
    source: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    format: ImportFormat | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
    date_order: DateOrder | None = None,
    header: bool | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> ImportReport:
    """Store the relationships in files or folders. ``"-"`` is standard input.

    ``profile`` and ``source`` serve rows that name none. ``replace`` retracts the profile's
    imported relationships that the files no longer hold. ``dry_run`` only reports.
    The options from ``format`` on settle what a file leaves open, and ``on_progress`` is told the
    size in bytes of each piece that is read.
    """
    options = ReadOptions(
        format, chosen_columns(columns), encoding, delimiter, sheet, date_order, header
    )
    names = path_names(paths)
    readings = [Reading("standard input" if n == STANDARD_INPUT else n, options) for n in names]
    with closing(open_each(names, readings, on_progress or (lambda _: None))) as inputs:
        statements = chain.from_iterable(starmap(read_opened, inputs))
        result = import_statements(
            team, statements, profile=profile, source=source, replace=replace, dry_run=dry_run
        )
    return report(result, readings)


def report(result: ImportResult, readings: Iterable[Reading]) -> ImportReport:
    return ImportReport(**asdict(result), files=tuple(r.report() for r in readings))
