"""Parquet tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from community_memory.errors import CommunityMemoryError
from community_memory.files.columns import settle_columns, statement_from
from community_memory.files.dates import with_iso_dates
from community_memory.files.extras import needing
from community_memory.files.reading import Reading, quoted
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement

with needing("parquet", "Reading Parquet"):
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
            self._file = pyarrow.parquet.ParquetFile(file)
            self.names: list[str] = self._file.schema_arrow.names
        if self._file.metadata.num_rows > MAX_ROWS:
            raise reading.error(f"The table has more rows than the limit of {MAX_ROWS:,}.")

    def rows(self, names: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        """Numbered rows, with those of the columns that exist."""
        present = [name for name in dict.fromkeys(names) if name in self.names]
        number = 1
        with self._reporting_damage():
            for batch in self._file.iter_batches(_BATCH_ROWS, columns=present, use_threads=False):
                yield from enumerate(batch.to_pylist(), number)
                number += batch.num_rows

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except CommunityMemoryError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = f"This is not a Parquet file, or it is damaged: {quoted(str(error))}."
            raise self._reading.error(cause) from error


def read_parquet(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "Parquet"
    return with_iso_dates(_statements(stream, reading), reading)


def _statements(stream: Stream, reading: Reading) -> Iterator[Statement]:
    with stream.seekable() as file:
        table = Table(file, reading)
        _, first = next(table.rows([n for n in table.names if n.lower() == "type"]), (0, {}))
        positions = settle_columns(reading, table.names, list(map(first.get, table.names)), None)
        layout = {field: table.names[at] for field, at in positions.items()}
        for number, row in table.rows(list(layout.values())):
            fields = {field: row[name] for field, name in layout.items()}
            yield statement_from(fields, file=reading.name, line=number)
