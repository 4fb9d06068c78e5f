"""Rows of text as people save them: find the header, if there is one, and read what follows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from community_memory.files.report import Reading, listed
from community_memory.files.rows import columns
from community_memory.files.rows.blocks import Batch, in_blocks
from community_memory.files.rows.cells import FAULTS
from community_memory.files.rows.dates import looks_like_date, with_iso_dates
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted
from community_memory.knowledge.write.blocks import Block, one_by_one

#: A line number, and the cells that start there.
Row = tuple[int, list[str]]

#: The header is sought among this many rows, not counting blank ones.
HEAD_ROWS = 100
EDGE_LIST_EXTENSIONS = (".edgelist", ".weighted_edgelist", ".edges", ".el", ".ncol")

# A batch's cells are made and dropped while they are still in the processor's cache.
_CHARS_PER_BATCH = 100_000
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?(?:e[-+]?[0-9]+)?")
_TOTALS = frozenset(
    spell(word) + colon
    for word in ("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "合计")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
    for colon in ("", ":")
)


def read_table(
    rows: Iterable[Row], reading: Reading, *, grid: bool = False
) -> Iterator[Statement | Block]:
    """A row with too many cells is an error, as an unquoted delimiter may have shifted them.

    That can't happen in a ``grid``, such as a worksheet, so there the extra cells are left out.
    """
    rest = iter(rows)
    if not (head := take_head(rest, reading)):
        raise reading.error("The file is empty.")
    start, has_header = _find_start(head, reading)
    for line, cells in head[:start]:
        reading.note(f"Left out line {line}, above the table: {quoted(' '.join(_filled(cells)))}.")
    line, first = head[start]
    body = head[start + has_header :]
    names = first if has_header else _names_by_position(body, reading)
    data = records_below(names, chain(body, rest), reading, grid=grid)
    blocks = _checked(in_blocks(_batches(names, line, data), reading), reading)
    # Lists of edges and of numbers have no header, though pandas may head names with 0 and 1.
    numbers = all(_NUMBER.fullmatch(cell) for _, row in body[:2] for cell in _filled(row))
    is_list = numbers or reading.extension in EDGE_LIST_EXTENSIONS
    if not (has_header or is_list) and reading.options.header is None:
        blocks = _with_first_row_confirmed(blocks, head[start], reading)
    for block in blocks:
        if block.columns.keys().isdisjoint(("valid_from", "valid_to")):
            yield block
        else:
            yield from with_iso_dates(one_by_one(chain([block], blocks)), reading)


def take_head(rows: Iterator[Row], reading: Reading) -> list[Row]:
    head: list[Row] = []
    for count, row in enumerate(rows):
        if _filled(row[1]):
            head.append(row)
            if len(head) == HEAD_ROWS:
                break
        else:
            reading.check_empty_rows(count, count)
    return head


def records_below(
    header: list[str], rows: Iterable[Row], reading: Reading, *, grid: bool = False
) -> Iterator[Row]:
    """The rows of data, each as wide as the header. Every row of a large import passes through
    this loop, so odd rows take a side path."""
    width, empty = len(header), 0
    chosen = {columns.find_column(c, header) for c in reading.options.columns.values()}
    # Cells with no name above them, which must not vanish unmentioned.
    unnamed = [at for at, name in enumerate(header) if not (name.strip() or at in chosen)]
    named_width = 1 + max(set(range(width)).difference(unnamed), default=0)
    for line, cells in rows:
        if len(cells) != width or not cells[0].strip(" -:") or "#" in cells[0] or cells == header:
            if not _is_data(cells, header, reading):
                reading.check_empty_rows(empty := empty + 1, line)
                continue
            if len(cells) > width and not grid and _filled(cells[named_width:]):
                raise reading.error(
                    f"The row has {len(cells)} cells, but the table has {width} columns. Put a "
                    "cell that holds the delimiter in double quotes.",
                    line,
                )
            beyond = range(width, len(cells))
            reading.leave_out(f"column {at + 1}" for at in beyond if cells[at].strip())
            cells = cells[:width] + [""] * (width - len(cells))
        for at in unnamed:
            if cells[at].strip():
                reading.leave_out([f"column {at + 1}"])
        yield line, cells


def find_header(head: Sequence[Row], reading: Reading) -> int | None:
    """The index of the first row that names both ends of a relationship."""
    chosen = reading.options.columns
    if columns.has_both_ends([field for field, c in chosen.items() if str(c).isdigit()]):
        chosen = {field: c for field, c in chosen.items() if not str(c).isdigit()}  # Fit any row.
    for index, (_, cells) in enumerate(head):
        if _is_remark(cells) or len(cells) > columns.MAX_COLUMNS:
            continue
        if columns.has_both_ends(columns.match_columns(cells, chosen)):
            return index
    return None


def _find_start(head: list[Row], reading: Reading) -> tuple[int, bool]:
    """Where the table starts, and whether it starts with a header."""
    told = reading.options.header
    index = None if told is False else find_header(head, reading)
    if index is not None:
        if told is None and _could_be_data(head[: index + 1]):
            raise reading.error(
                "This row reads as a header, but the rows above it read as data. Pass --header to "
                "leave those out, or --no-header if every row is data.",
                head[index][0],
            )
        return index, True
    by_name = any(c and not str(c).isdigit() for c in reading.options.columns.values())
    return _first_table_row(head), by_name if told is None else told


def _first_table_row(head: list[Row]) -> int:
    """Skips remarks, and titles: lone cells with a gap between them and the table."""
    wide = (i for i, (_, row) in enumerate(head) if len(_filled(row)) > 1 and not _is_remark(row))
    index = next(wide, 0)
    if index == 0 or head[index][0] - head[index - 1][0] > 1:
        return index
    lone = [i for i in range(index) if not _is_remark(head[i][1])]
    # A row with delimiters and no blank line below is a faulty first row, so don't skip it.
    return lone[0] if lone and len(head[lone[0]][1]) > 1 else index


def _could_be_data(rows: list[Row]) -> bool:
    """Whether the last row, such as ``head,tail``, may be data like the row just above it."""
    width = len(_filled(rows[-1][1]))
    if len(rows) == 1 or width > 3:
        return False
    line, above = rows[-2]
    return line + 1 == rows[-1][0] and len(_filled(above)) == width and not _is_remark(above)


def _names_by_position(body: list[Row], reading: Reading) -> list[str]:
    """The header that a table without one would have."""
    line, first = body[0]
    widths = Counter(len(cells) for _, cells in body)
    names = [""] * max(widths, key=lambda width: (widths[width], width))
    if any(reading.options.columns.values()):
        return names
    used = sorted({at for _, row in body for at, c in enumerate(row[: len(names)]) if c.strip()})
    if len(used) < 2:
        raise reading.error(
            "There is only one column, and a relationship needs two. If a character parts them, "
            "name it with --delimiter; if spaces do, pass --format edgelist.",
            line,
        )
    if len(used) > 3:
        raise columns.no_ends_error(reading, first, line)
    last = [cell.strip() for _, row in body for cell in row[used[-1] : used[-1] + 1]]
    numbers = len(used) == 3 and all(map(_NUMBER.fullmatch, last))
    if numbers and reading.extension in EDGE_LIST_EXTENSIONS:
        used.pop()  # These formats have weights there, and no predicates.
    elif numbers:
        raise reading.error(
            "There is no header, and the third column holds numbers, which could be objects or "
            "weights. For weights, pass --column subject=1 --column object=2; for objects, "
            "--column subject=1 --column predicate=2 --column object=3.",
            line,
        )
    fields = ("subject", "object") if len(used) == 2 else ("subject", "predicate", "object")
    for field, at in zip(fields, used, strict=True):
        names[at], reading.columns[field] = field, str(at + 1)
    return names


def _batches(names: list[str], header_line: int, rows: Iterator[Row]) -> Iterator[Batch]:
    def batch(lines: list[int], cells: list[str]) -> Batch:
        return Batch(tuple(names), lines, lambda at: cells[at :: len(names)], header_line)

    lines: list[int] = []
    cells: list[str] = []
    chars = 0
    try:
        for line, row in rows:
            lines.append(line)
            cells += row
            chars += len(",".join(row))
            if chars >= _CHARS_PER_BATCH:
                yield batch(lines, cells)
                lines, cells, chars = [], [], 0
    except Exception:
        # The rows above one that can't be read go first, so that the earliest fault is reported.
        yield batch(lines, cells)
        raise
    yield batch(lines, cells)


def _checked(blocks: Iterator[Block], reading: Reading) -> Iterator[Block]:
    """Refuse what a spreadsheet leaves among its data: errors, and rows of totals."""
    for block in blocks:
        for field, cells in block.columns.items():
            if not FAULTS.keys().isdisjoint(cells):
                row = next(row for row, cell in enumerate(cells) if cell in FAULTS)
                raise reading.error(f"The {field}'s cell {FAULTS[cells[row]]}", block.lines[row])
        for word in _TOTALS.intersection(block.columns.get("subject", ())):
            rows = list(block.statements())
            own = [at for at, s in enumerate(rows) if s.subject == word]
            # Total is also a company, which any other mention of it shows.
            if all(_is_total(rows, at) for at in own) and all(s.object != word for s in rows):
                cause = "This row looks like a total. Remove it, or spell out the name."
                raise reading.error(cause, rows[own[0]].line)
        yield block


def _is_total(rows: list[Statement], at: int) -> bool:
    """Whether the row gives a number. A year is none, unless the rows above add up to it."""
    s = rows[at]
    said = (s.object or s.value or s.note or "").strip()
    if s.predicate and looks_like_date(said):
        above = (row.object or row.value or "" for row in rows[:at] if row.predicate == s.predicate)
        return str(sum(int(text) for text in above if text.isdecimal() and not text[18:])) == said
    return not said[:1].isalpha()


def _with_first_row_confirmed(
    blocks: Iterator[Block], first: Row, reading: Reading
) -> Iterator[Block]:
    """A first row is data if its predicate or a name recurs. Otherwise it may be a header."""
    line, cells = first[0], _filled(first[1])
    confirmed = False
    for block in blocks:
        if not confirmed:
            below = (
                _filled([c or "" for c in s[:4]]) for s in block.statements() if s.line != line
            )
            # A header may be repeated whole, which shows nothing.
            confirmed = any(row != cells and {*row} & {*cells} for row in below)
        yield block
    if not confirmed:
        raise reading.error(
            f"The first row looks like a header, as none of {listed(cells)} recurs below it. Name "
            "its columns with --column subject=NAME --column object=NAME, or pass --no-header if "
            "the row is data.",
            line,
        )
    reading.note(f"No header was recognised, so line {line} was read as data: {listed(cells)}.")


def _is_data(cells: list[str], header: list[str], reading: Reading) -> bool:
    filled = _filled(cells)
    if all("---" in cell and not cell.strip("-:") for cell in filled):  # Or Markdown's rule.
        return False
    if cells == header:
        reading.skip("repeats of the header")
        return False
    if _is_remark(cells) and (len(cells) != len(header) or len(filled) == 1):
        reading.skip("comment lines")
        return False
    return True


def _is_remark(cells: list[str]) -> bool:
    """A comment or a code fence. ``#general``, with cells beside it, is a name."""
    first = cells[0].lstrip()
    is_lone = first.startswith(("#", "```")) and len(_filled(cells)) == 1 and first not in FAULTS
    return is_lone or first.startswith("# ")


def _filled(cells: list[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]
