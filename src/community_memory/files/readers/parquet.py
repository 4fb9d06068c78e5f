"""Parquet tables: one file, or a folder of parts."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any
from uuid import UUID

from community_memory.errors import CommunityMemoryError
from community_memory.files.extras import needing
from community_memory.files.report import Reading
from community_memory.files.rows.cells import is_blank, shortest_float, statement_maker
from community_memory.files.rows.columns import column_word, first_cells, settle_columns
from community_memory.files.rows.dates import with_iso_dates
from community_memory.files.rows.directions import DIRECTION_WORDS, with_directions
from community_memory.files.streams import Stream, check_expansion, check_row_density
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

with needing("pyarrow", "Reading Parquet"):
    import pyarrow
    import pyarrow.parquet

#: Parquet stores a repeated value once, so its rows can be far larger than the file.
MAX_ROWS_EXPANSION = 1_000
ROWS_ALLOWANCE_BYTES = 100_000_000

_BATCH_ROWS = 4096
_SAMPLE_ROWS = 100

#: A file, and the values that its folders' names give to every row, as in ``year=2024/``.
Part = tuple[IO[bytes], Mapping[str, str | None]]


class Table:
    """A Parquet file, whose faults are reported as bad input."""

    def __init__(self, file: IO[bytes], reading: Reading) -> None:
        self._reading = reading
        self._size_bytes = file.seek(0, io.SEEK_END)
        with self._reporting_damage():
            self._file = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            self.names: list[str] = self._file.schema_arrow.names
            # Some releases of the library give these as bytes, and others as UUIDs.
            self._uuids = {c.path for c in self._file.schema if c.logical_type.type == "UUID"}

    def rows(self, names: list[str]) -> Iterator[tuple[Any, ...]]:
        distinct = list(dict.fromkeys(names))
        left_bytes = ROWS_ALLOWANCE_BYTES + MAX_ROWS_EXPANSION * self._size_bytes
        with self._reporting_damage():
            # A batch must fit even if one value fills its column, and every row repeats it.
            batch_rows = min(_BATCH_ROWS, 1 + left_bytes // (1 + self._measure(distinct)))
            for batch in self._file.iter_batches(batch_rows, columns=distinct, use_threads=False):
                if (left_bytes := left_bytes - batch.nbytes) < 0:
                    raise self._reading.error(
                        f"The table's rows come to more than {MAX_ROWS_EXPANSION:,} times the "
                        "file's size, which is the limit."
                    )
                yield from zip(*(self._cells(batch, name) for name in names), strict=True)

    def records(self, names: list[str]) -> Iterator[dict[str, Any]]:
        """Rows with those of the columns that exist."""
        present = [name for name in names if name in self.names]
        return (dict(zip(present, row, strict=True)) for row in self.rows(present))

    def _measure(self, names: list[str]) -> int:
        """Refuse from the file's index what would be too large to read. Give the unpacked bytes
        that those columns have in their largest group of rows."""
        index = self._file.metadata
        wanted = [
            at
            for at, column in enumerate(self._file.schema)
            if column.path in names or column.path.partition(".")[0] in names
        ]
        groups = [index.row_group(number) for number in range(index.num_row_groups)]
        sizes = [sum(group.column(at).total_uncompressed_size for at in wanted) for group in groups]
        check_expansion(self._reading, self._size_bytes, sum(sizes))
        # A list's items count as rows do.
        values = (sum(group.column(at).num_values for group in groups) for at in wanted)
        check_row_density(self._reading, self._size_bytes, max([index.num_rows, *values]))
        return int(max(sizes, default=0))

    def _cells(self, batch: Any, name: str) -> list[Any]:
        column = batch.column(name)
        if column.type in (pyarrow.float16(), pyarrow.float32()):
            return list(map(shortest_float, column.to_numpy(zero_copy_only=False)))
        cells: list[Any] = column.to_pylist()
        if name in self._uuids:
            return [UUID(bytes=cell) if isinstance(cell, bytes) else cell for cell in cells]
        return cells

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except CommunityMemoryError:
            raise
        except MemoryError as error:
            raise self._reading.error("The table unpacks to more than memory holds.") from error
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            cause = f"This is not a Parquet file, or it is damaged: {quoted(error)}."
            raise self._reading.error(cause) from error


def read_parquet(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "Parquet"
    with stream.seekable() as file:
        yield from read_parts([(file, {})], reading)


def read_parts(parts: Iterable[Part], reading: Reading) -> Iterator[Statement]:
    statements = (s for file, shared in parts for s in _statements(file, shared, reading))
    return with_iso_dates(with_directions(statements, reading), reading)


def _statements(
    file: IO[bytes], shared: Mapping[str, str | None], reading: Reading
) -> Iterator[Statement]:
    table = Table(file, reading)
    shared = {name: value for name, value in shared.items() if name not in table.names}
    names = [*table.names, *shared]
    telling = [name for name in table.names if column_word(name) in DIRECTION_WORDS]
    head = islice(table.records(telling), _SAMPLE_ROWS) if telling else [{}]
    sample = first_cells([[(shared | row).get(name) for name in names] for row in head])
    positions = settle_columns(reading, names, sample, None)
    own = {field: names[at] for field, at in positions.items() if names[at] not in shared}
    given = {field: shared[names[at]] for field, at in positions.items() if field not in own}
    if not own:
        raise reading.error(
            "Every column that is read is in a folder's name, and none in the file."
        )
    make, constants = statement_maker([*own, *given], reading.name), tuple(given.values())
    blank = 0
    for number, row in enumerate(table.rows(list(own.values())), 1):
        if all(map(is_blank, row)):
            blank += 1
            reading.check_empty_rows(blank, number)
        else:
            yield make(row + constants, number)
    reading.skip("rows that are blank in every column that is read", blank)
