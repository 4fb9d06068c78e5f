"""Excel workbooks."""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import IO, Any

from community_memory.errors import BadInput, CommunityMemoryError
from community_memory.files.extras import needing
from community_memory.files.readers.unsupported import refuse_other_zip
from community_memory.files.readers.workbook_survey import Failed, Survey, Surveyor
from community_memory.files.report import Reading, listed
from community_memory.files.rows.cells import cell_text
from community_memory.files.rows.columns import MAX_COLUMNS
from community_memory.files.rows.node_tables import NodeTables, find_node_header
from community_memory.files.rows.tables import Row, find_header, read_in_blocks, take_head
from community_memory.files.streams import Stream, check_expansion
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted
from community_memory.knowledge.write.blocks import one_by_one

with needing("python-calamine", "Reading an Excel workbook"):
    from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

#: Excel's own limit.
MAX_ROWS = 1_048_576
#: The rectangle around a sheet's cells is held in memory, at 32 bytes a cell. Less its empty rows
#: and columns, it may have this many cells, and this many more for each one that is filled.
SPAN_ALLOWANCE_CELLS = 10_000_000
MAX_SPAN_PER_CELL = 20

_NODE_SHEETS = ("nodes", "vertices")


class _TooSparse(BadInput):
    """A sheet that can't be loaded, which matters only if it is the one to read."""


def read_workbook(stream: Stream, reading: Reading) -> Iterator[Statement]:
    with stream.seekable() as file:
        book = _Book(file, reading)
    nodes = NodeTables()
    title = _choose_sheet(book, nodes, reading)
    reading.format = f"Excel, sheet {quoted(title)}"
    statements = one_by_one(read_in_blocks(book.rows(title), reading, grid=True))
    if book.has_corrections(title):
        statements = _without_errors(statements, reading)
    yield from one_by_one(nodes.naming(statements, reading))
    yield from nodes.descriptions()


@dataclass(frozen=True, slots=True)
class _Sheet:
    cells: CalamineSheet
    #: The numbers that the rows and columns of ``cells`` have in the user's sheet.
    rows: Sequence[int]
    columns: Sequence[int]
    corrections: Mapping[int, Mapping[int, str]]

    def values(self) -> Iterator[tuple[int, list[Any]]]:
        if not self.cells.start:
            return
        # The library starts at the first row, but at the first column that is used.
        columns = self.columns[self.cells.start[1] :]
        for number, values in zip(self.rows, self.cells.iter_rows(), strict=False):
            while values and values[-1] == "":
                values.pop()
            if values and (width := columns[len(values) - 1]) > len(values):
                spread: list[Any] = [""] * width
                for column, value in zip(columns, values, strict=False):
                    spread[column - 1] = value
                yield number, spread
            else:
                yield number, values


class _Book:
    def __init__(self, file: IO[bytes], reading: Reading) -> None:
        self._reading = reading
        self._loaded: _Sheet | None = None
        with _reporting_damage(reading):
            content = file.read()
            package = zipfile.ZipFile(io.BytesIO(content))
            refuse_other_zip(package.namelist(), reading)
            check_expansion(reading, len(content), sum(p.file_size for p in package.infolist()))
            self._surveyor = Surveyor(package)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self.visible = {s.name for s in sheets if s.visible == SheetVisibleEnum.Visible}

    def has_corrections(self, title: str) -> bool:
        return bool(self._load(title).corrections)

    def rows(self, title: str) -> Iterator[Row]:
        """Each ends at its last filled cell, so that one stray cell doesn't widen the table."""
        sheet = self._load(title)
        with _reporting_damage(self._reading):
            for number, values in sheet.values():
                cells = [v if type(v) is str and "\r" not in v else _text(v) for v in values]
                if corrections := sheet.corrections.get(number):
                    cells += [""] * (max(corrections) - len(cells))
                    for column, text in corrections.items():
                        cells[column - 1] = text
                yield number, cells

    def _load(self, title: str) -> _Sheet:
        """Only one sheet is held at a time."""
        if self._loaded is None or self._loaded.cells.name != title:
            self._loaded = None
            with _reporting_damage(self._reading):
                self._loaded = self._read(title)
        return self._loaded

    def _read(self, title: str) -> _Sheet:
        survey = self._surveyor.survey(title)
        rows, columns = (range(1, max(s, default=0) + 1) for s in (survey.rows, survey.columns))
        if _fits(len(rows), len(columns), survey):
            return _Sheet(self._book.get_sheet_by_name(title), rows, columns, survey.corrections)
        survey = self._surveyor.survey(title, exactly=True)
        if rows[-1] > MAX_ROWS or columns[-1] > MAX_COLUMNS:
            raise self._reading.error(
                f"The sheet is past Excel's limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns."
            )
        if not _fits(len(survey.rows), len(survey.columns), survey):
            cause = (
                f"The cells of the sheet {quoted(title)} are scattered over {len(survey.rows):,} "
                f"rows and {len(survey.columns):,} columns, with more gaps than the limit of "
                f"{SPAN_ALLOWANCE_CELLS:,}. Copy the table to a new sheet."
            )
            raise _TooSparse(str(self._reading.error(cause)))
        copy = CalamineWorkbook.from_filelike(self._surveyor.without_gaps(title, survey))
        places = sorted(survey.rows), sorted(survey.columns)
        return _Sheet(copy.get_sheet_by_name(title), *places, survey.corrections)


def _fits(rows: int, columns: int, survey: Survey) -> bool:
    allowed = SPAN_ALLOWANCE_CELLS + MAX_SPAN_PER_CELL * survey.cells
    return rows <= MAX_ROWS and columns <= MAX_COLUMNS and rows * columns <= allowed


def _choose_sheet(book: _Book, nodes: NodeTables, reading: Reading) -> str:
    """A sheet of nodes is given to ``nodes`` on the way."""
    titles = list(book.titles)
    for title in book.titles if len(titles) > 1 else ():
        if title.strip().lower() in _NODE_SHEETS and title != reading.options.sheet:
            rows = book.rows(title)
            if find_node_header(head := take_head(rows, reading), reading) is not None:
                nodes.add(head, rows, reading)
                titles.remove(title)
    if (wanted := reading.options.sheet) is not None:
        for title in titles:
            if title.strip().casefold() == wanted.strip().casefold():
                return title
        every = listed(book.titles)
        raise reading.error(f"There is no sheet named {quoted(wanted)}. The sheets are {every}.")
    heads = _heads(book, titles, reading)
    visible = [title for title in heads if title in book.visible] or list(heads)
    likely = [
        title for title in visible if find_header(heads[title], reading) is not None
    ] or visible
    if len(likely) > 1:
        raise reading.error(
            f"Several sheets could be meant: {listed(likely)}. Choose one with --sheet."
        )
    if others := [title for title in heads if title != likely[0]]:
        reading.note(f"Left out the other sheets: {listed(others)}. Read one with --sheet.")
    return likely[0]


def _heads(book: _Book, titles: list[str], reading: Reading) -> dict[str, list[Row]]:
    """The first rows of each sheet that has any. One that is too sparse to load shows none."""
    heads: dict[str, list[Row]] = {}
    for title in reversed(titles):  # The first is the likeliest, so it is the one left loaded.
        try:
            if head := take_head(book.rows(title), reading):
                heads[title] = head
        except _TooSparse:
            heads[title] = []
    if not heads:
        raise reading.error("The workbook is empty.")
    return dict(reversed(heads.items()))


def _without_errors(statements: Iterator[Statement], reading: Reading) -> Iterator[Statement]:
    for statement in statements:
        if Failed in map(type, statement):
            failed = next(cell for cell in statement if isinstance(cell, Failed))
            raise reading.error(f"A cell holds the error {failed}.", statement.line)
        yield statement


def _text(value: object) -> str:
    if isinstance(value, str):  # Every kind of line end reads as a line feed, as in other files.
        return value.replace("\r\n", "\n").replace("\r", "\n")
    return str(value) if isinstance(value, timedelta) else cell_text(value) or ""


@contextmanager
def _reporting_damage(reading: Reading) -> Iterator[None]:
    try:
        yield
    except (CommunityMemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A panic in the library's Rust is not an Exception.
        raise reading.error(
            f"This is not an Excel workbook (.xlsx), or it is damaged: {quoted(error)}."
        ) from error
