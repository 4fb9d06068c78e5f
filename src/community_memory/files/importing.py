"""Import files: all of them, or nothing."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import chain, starmap
from pathlib import Path

from community_memory.database.scope import Team
from community_memory.errors import BadInput
from community_memory.files import formats
from community_memory.files.columns import FIELDS, field_named
from community_memory.files.options import STANDARD_INPUT, DateOrder, ImportFormat, ReadOptions
from community_memory.files.reading import FileReport, Reading, quoted
from community_memory.files.streams import Stream, open_stream, reporting_read_errors
from community_memory.knowledge.importing import import_statements
from community_memory.knowledge.records import ImportResult, Statement

AnyPath = str | os.PathLike[str]
Columns = Mapping[str, str | int | None]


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
    names = _names(paths)
    readings = [Reading("standard input" if n == STANDARD_INPUT else n, options) for n in names]
    with closing(_open_each(names, readings, on_progress or (lambda _: None))) as inputs:
        statements = chain.from_iterable(starmap(_statements, inputs))
        result = import_statements(
            team, statements, profile=profile, source=source, replace=replace, dry_run=dry_run
        )
    return report(result, readings)


def report(result: ImportResult, readings: Iterable[Reading]) -> ImportReport:
    return ImportReport(**asdict(result), files=tuple(r.report() for r in readings))


def chosen_columns(columns: Columns | None) -> Columns:
    chosen = {}
    for name, column in (columns or {}).items():
        if (field := field_named(name)) is None:
            raise BadInput(f"There is no field named {name!r}. The fields are {', '.join(FIELDS)}.")
        chosen[field] = column
    return chosen


def with_columns_found(statements: Iterable[Statement], reading: Reading) -> Iterator[Statement]:
    """A mistyped column must not pass as an empty one, though any one record may lack it."""
    yield from statements
    for field, column in reading.options.columns.items():
        if column and field not in reading.columns:
            raise reading.error(f"There is no column {quoted(str(column))} to give the {field}.")


def _names(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    names = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not names:
        raise BadInput("Name at least one file to import.")
    if names.count(STANDARD_INPUT) > 1:
        raise BadInput("Standard input can be read only once.")
    for name in names:
        if name != STANDARD_INPUT and not os.path.exists(name):  # noqa: PTH110  Never raises.
            raise BadInput(f"There is no file named {name!r}.")
    return names


def _open_each(
    names: list[str], readings: list[Reading], advance: Callable[[int], None]
) -> Generator[tuple[Stream | Path, Reading], None, None]:
    """Each input in turn, open until the next is asked for. GraphRAG's tables come as a path."""
    for name, reading in zip(names, readings, strict=True):
        if name != STANDARD_INPUT and Path(name).is_dir():
            main = formats.main_file(Path(name), reading)
            if main.suffix == ".parquet":
                yield main, reading
                continue
            name = reading.name = str(main)
        with open_stream(name, reading, advance) as stream:
            yield stream, reading


def _statements(opened: Stream | Path, reading: Reading) -> Iterator[Statement]:
    with reporting_read_errors(reading):
        yield from with_columns_found(formats.read(opened, reading), reading)
