"""From the paths and columns that a user names to statements. Nothing here needs a database."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path

from community_memory.errors import BadInput
from community_memory.files.options import STANDARD_INPUT, Columns
from community_memory.files.readers import formats
from community_memory.files.report import Reading, shown_name
from community_memory.files.rows.columns import FIELDS, field_named
from community_memory.files.streams import Stream, open_stream, reporting_read_errors
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

AnyPath = str | os.PathLike[str]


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
            raise reading.error(f"There is no column {quoted(column)} to give the {field}.")


def path_names(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    names = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not names:
        raise BadInput("Name at least one file to import.")
    if names.count(STANDARD_INPUT) > 1:
        raise BadInput("Standard input can be read only once.")
    for name in names:
        if name != STANDARD_INPUT and not os.path.exists(name):  # noqa: PTH110  Never raises.
            raise BadInput(f"There is no file named {name!r}.")
    return names


def open_each(
    names: list[str], readings: list[Reading], advance: Callable[[int], None]
) -> Generator[tuple[Stream | Path, Reading], None, None]:
    """Each input in turn, open until the next is asked for. GraphRAG's tables come as a path."""
    for name, reading in zip(names, readings, strict=True):
        if name != STANDARD_INPUT and Path(name).is_dir():
            with reporting_read_errors(reading):
                main = formats.main_file(Path(name), reading)
            if main.suffix == ".parquet":
                yield main, reading
                continue
            name, reading.name = str(main), shown_name(main)
        with open_stream(name, reading, advance) as stream:
            yield stream, reading


def read_opened(opened: Stream | Path, reading: Reading) -> Iterator[Statement]:
    with reporting_read_errors(reading):
        yield from with_columns_found(formats.read(opened, reading), reading)
