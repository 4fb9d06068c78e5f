"""Import files: all of them, or nothing."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import chain, starmap

from community_memory.database.scope import Team
from community_memory.files.backup.restore import restore
from community_memory.files.inputs import (
    AnyPath,
    chosen_columns,
    open_each,
    path_names,
    read_opened,
)
from community_memory.files.options import (
    Columns,
    DateOrder,
    ImportFormat,
    ReadOptions,
)
from community_memory.files.readers.formats import is_backup
from community_memory.files.readers.json_values import json_values
from community_memory.files.report import FileReport, Reading, shown_name
from community_memory.files.streams import Stream, reporting_read_errors
from community_memory.knowledge.records import ImportResult
from community_memory.knowledge.statements.imports import import_statements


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
    readings = [Reading(shown_name(name), options) for name in names]
    with closing(open_each(names, readings, on_progress or (lambda _: None))) as inputs:
        first, reading = next(inputs)
        as_it_is = len(names) == 1 and profile == "default" and source is None and not columns
        if as_it_is and isinstance(first, Stream) and is_backup(first):
            records = _backup_records(first, reading)
            result = restore(team, records, file=reading.name, replace=replace, dry_run=dry_run)
        else:
            rows = chain.from_iterable(starmap(read_opened, chain([(first, reading)], inputs)))
            result = import_statements(
                team, rows, profile=profile, source=source, replace=replace, dry_run=dry_run
            )
    return report(result, readings)


def _backup_records(stream: Stream, reading: Reading) -> Iterator[tuple[int, object]]:
    reading.format = "backup"
    with reporting_read_errors(reading):
        yield from json_values(stream, reading, json.JSONDecoder())


def report(result: ImportResult, readings: Iterable[Reading]) -> ImportReport:
    return ImportReport(**asdict(result), files=tuple(r.report() for r in readings))
