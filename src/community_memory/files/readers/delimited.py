"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from community_memory.files.report import Reading
from community_memory.files.rows.tables import HEAD_ROWS, Row, find_header, read_table, take_head
from community_memory.files.streams import MAX_LINE_CHARS, Stream
from community_memory.knowledge.records import Statement

# In order of preference: names often hold commas, and hardly ever tabs.
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[\r\n]')


def read_delimited(stream: Stream, reading: Reading) -> Iterator[Statement]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    head = stream.head_text()
    if "\0" in head and re.search("[\x01-\x08]", head):
        raise reading.error("This is not text, nor any other format that can be imported.")
    hint = _EXCEL_HINT.match(head)
    delimiter = reading.options.delimiter or (hint[1] if hint else _find_delimiter(head, reading))
    reading.format = {",": "CSV", "\t": "TSV"}.get(delimiter, f"CSV with {delimiter!r}")
    rows = _rows(stream.lines(), delimiter, reading)
    return read_table(islice(rows, 1, None) if hint else rows, reading)


def _find_delimiter(head: str, reading: Reading) -> str:
    """The delimiter that reveals a header or, failing that, gives the most rows of one width."""
    regular = {}
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(head, None), delimiter=delimiter, skipinitialspace=True)
        rows: list[Row] = []
        with suppress(csv.Error):
            rows = take_head(enumerate(islice(reader, 10 * HEAD_ROWS)))
        wide = [row for row in rows if len(row[1]) > 1]
        if find_header(wide, reading) is not None:
            return delimiter
        regular[delimiter] = max(Counter(len(cells) for _, cells in wide).values(), default=0)
    return max(regular, key=regular.__getitem__)


def _rows(lines: Iterator[str], delimiter: str, reading: Reading) -> Iterator[Row]:
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:  # noqa: UP028
            yield last_line

    source = remembered() if delimiter == "\t" else lines
    # Strict, or a stray quote would swallow the rows after it.
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    while True:
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
            return
        except csv.Error as error:
            if delimiter != "\t" or reader.line_num != start:
                raise reading.error(
                    "A double quote opens a cell and doesn't close it, or text follows the closing "
                    f'quote ({error}). Inside a quoted cell, write a quote twice: "".',
                    start,
                ) from error
            # Many programs write TSV with no quoting, so a name may just start with a quote.
            yield start, last_line.rstrip("\n").split("\t")
            start += 1
