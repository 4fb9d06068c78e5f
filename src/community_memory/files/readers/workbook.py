"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from community_memory.errors import CommunityMemoryError
from community_memory.files.extras import needing
from community_memory.files.report import Reading, listed
from community_memory.files.rows.cells import cell_text
from community_memory.files.rows.tables import Row, find_header, read_table, take_head
from community_memory.files.streams import Stream, check_expansion
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

with needing("openpyxl", "Reading an Excel workbook"):
    import openpyxl

#: Excel's own limit.
MAX_ROWS = 1_048_576


class _Failed(str):
    """A formula's error, such as ``#N/A``, which matters only if its column is read."""

    __slots__ = ()


def read_workbook(stream: Stream, reading: Reading) -> Iterator[Statement]:
    with stream.seekable() as file:
        with _reporting_damage(reading):
            unpacked_bytes = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            check_expansion(reading, file.seek(0, io.SEEK_END), unpacked_bytes)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheet = _choose_sheet(book.worksheets, reading)
            reading.format = f"Excel, sheet {quoted(sheet.title)}"
            for statement in read_table(_rows(sheet, reading), reading, grid=True):
                if _Failed in map(type, statement):
                    failed = next(cell for cell in statement if isinstance(cell, _Failed))
                    raise reading.error(f"A cell holds the error {failed}.", statement.line)
                yield statement


def _choose_sheet(sheets: list[Any], reading: Reading) -> Any:
    if (wanted := reading.options.sheet) is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        titles = listed(sheet.title for sheet in sheets)
        raise reading.error(f"There is no sheet named {quoted(wanted)}. The sheets are {titles}.")
    heads = {sheet: head for sheet in sheets if (head := take_head(_rows(sheet, reading)))}
    if not heads:
        raise reading.error("The workbook is empty.")
    visible = [sheet for sheet in heads if sheet.sheet_state == "visible"] or list(heads)
    likely = [s for s in visible if find_header(heads[s], reading) is not None] or visible
    if len(likely) > 1:
        titles = listed(sheet.title for sheet in likely)
        raise reading.error(f"Several sheets could be meant: {titles}. Choose one with --sheet.")
    if others := [sheet.title for sheet in heads if sheet is not likely[0]]:
        reading.note(f"Left out the other sheets: {listed(others)}. Read one with --sheet.")
    return likely[0]


def _rows(sheet: Any, reading: Reading) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs understate them, which would cut rows off.
    rows = sheet.iter_rows()
    for number in range(1, MAX_ROWS + 2):
        with _reporting_damage(reading):
            row = next(rows, None)
            if row is None:
                return
            cells = [_text(cell) for cell in row]
        yield number, cells
    raise reading.error(f"The sheet has more rows than Excel's limit of {MAX_ROWS:,}.")


def _text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return _Failed(value)
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # The number 7, shown as 007.
    return (
        str(value) if cell.data_type == "d" and hasattr(value, "days") else cell_text(value) or ""
    )


@contextmanager
def _reporting_damage(reading: Reading) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and features we don't read.
            yield
    except CommunityMemoryError:
        raise
    except Exception as error:  # The library lets through whatever its own parts raise.
        raise reading.error(
            f"This is not an Excel workbook (.xlsx), or it is damaged: {quoted(error)}."
        ) from error
