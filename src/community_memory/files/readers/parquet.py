"""Parquet tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from community_memory.errors import CommunityMemoryError
from community_memory.files.extras import needing
from community_memory.files.report import Reading
from community_memory.files.rows.cells import is_blank, statement_maker
from community_memory.files.rows.columns import settle_columns
from community_memory.files.rows.dates import with_iso_dates
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

with needing("pyarrow", "Reading Parquet"):
    import pyarrow
    import pyarrow.parquet

#: A few bytes of Parquet can declare any number of rows.
MAX_ROWS = 200_000_000

_BATCH_ROWS = 4096


class Table:
    """A Parquet file, whose faults are reported as bad input."""

    def __init__(self, file: IO[bytes], reading: Reading) -> None:
        self._reading = reading
        with self._reporting_damage():
            self._file = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            self.names: list[str] = self._file.schema_arrow.names
        if self._file.metadata.num_rows > MAX_ROWS:
            raise reading.error(f"The table has more rows than the limit of {MAX_ROWS:,}.")

    def rows(self, names: list[str]) -> Iterator[tuple[Any, ...]]:
        distinct = list(dict.fromkeys(names))
        with self._reporting_damage():
            for batch in self._file.iter_batches(_BATCH_ROWS, columns=distinct, use_threads=False):
                yield from zip(*(batch.column(name).to_pylist() for name in names), strict=True)

    def records(self, names: list[str]) -> Iterator[dict[str, Any]]:
        """Rows with those of the columns that exist."""
        present = [name for name in names if name in self.names]
        return (dict(zip(present, row, strict=True)) for row in self.rows(present))

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except CommunityMemoryError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            cause = f"This is not a Parquet file, or it is damaged: {quoted(error)}."
            raise self._reading.error(cause) from error


def read_parquet(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "Parquet"
    return with_iso_dates(_statements(stream, reading), reading)


def _statements(stream: Stream, reading: Reading) -> Iterator[Statement]:
    with stream.seekable() as file:
        table = Table(file, reading)
        first = next(table.records([name for name in table.names if name.lower() == "type"]), {})
        positions = settle_columns(reading, table.names, list(map(first.get, table.names)), None)
        rows = table.rows([table.names[at] for at in positions.values()])
        make = statement_maker(list(positions), reading.name)
        for number, row in enumerate(rows, 1):
            if all(map(is_blank, row)):
                reading.skip("rows that are blank in every column that is read")
            else:
                yield make(row, number)
