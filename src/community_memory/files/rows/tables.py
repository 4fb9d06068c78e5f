"""Rows of text as people save them: find the header, if there is one, and read what follows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from community_memory.files.report import Reading, listed
from community_memory.files.rows import columns
from community_memory.files.rows.blocks import in_blocks
from community_memory.files.rows.dates import with_iso_dates
from community_memory.files.rows.directions import with_directions
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted
from community_memory.knowledge.write.blocks import Block, one_by_one

#: A line number, and the cells that start there.
Row = tuple[int, list[str]]

#: The header is sought among this many rows, not counting blank ones.
HEAD_ROWS = 100
EDGE_LIST_EXTENSIONS = (".edgelist", ".weighted_edgelist", ".edges", ".el", ".ncol")

_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?(?:e[-+]?[0-9]+)?")
_IDENTIFIER = re.compile(r"[a-z][a-z0-9_]*")
_HEADER_WORD = re.compile(
    "(?:id|name|label|node|entity|col|column|field|item|person|user|company|organi[sz]ation|"
    "employee|manager|author|group|team|who|verb|predicate|relation|relationship)"
    "(?:[0-9ab]|id|name)?"
)


def read_table(rows: Iterable[Row], reading: Reading, *, grid: bool = False) -> Iterator[Statement]:
    """A row with too many cells is an error, as an unquoted delimiter may have shifted them.

    That can't happen in a ``grid``, such as a worksheet, so there the extra cells are left out.
    """
    return one_by_one(read_in_blocks(rows, reading, grid=grid))


def read_in_blocks(
    rows: Iterable[Row], reading: Reading, *, grid: bool = False
) -> Iterator[Statement | Block]:
    """As ``read_table``, but rows whose cells need no rewriting come many at a time."""
    rest = iter(rows)
    head = take_head(rest, reading)
    if not head:
        raise reading.error("The file is empty.")
    start, has_header = _find_start(head, reading)
    for line, cells in head[:start]:
        reading.note(f"Left out line {line}, above the table: {quoted(' '.join(_filled(cells)))}.")
    line, first = head[start]
    body = head[start + has_header :]
    if has_header:
        names, sample = first, columns.first_cells(row for _, row in body if not _is_remark(row))
        positions = columns.settle_columns(reading, names, sample, line)
    else:
        widths = Counter(len(cells) for _, cells in body)
        names = [""] * max(widths, key=lambda width: (widths[width], width))
        positions = _positions_without_header(body, len(names), reading)
    data = _data_rows(chain(body, rest), names, positions, reading, grid)
    pieces: Iterator[Statement | Block] = in_blocks(data, positions, len(names), reading.name)
    pieces = _with_id_groups(pieces, names, positions)
    reading.is_table = True
    if "undirected" in positions:
        pieces = with_directions(one_by_one(pieces), reading)
    if positions.keys().isdisjoint(("valid_from", "valid_to")):
        return pieces
    return with_iso_dates(one_by_one(pieces), reading)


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


def records_below(header: list[str], rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    """The rows of data, each as wide as the header, for tables that aren't of relationships."""
    width, empty = len(header), 0
    for line, cells in rows:
        if not _is_data(cells, header, reading):
            reading.check_empty_rows(empty := empty + 1, line)
        elif _filled(cells[width:]):
            raise reading.error(_too_many_cells(cells, width), line)
        else:
            yield line, cells[:width] + [""] * (width - len(cells))


def find_header(head: Sequence[Row], reading: Reading) -> int | None:
    """The index of the first row that names both ends of a relationship."""
    chosen = reading.options.columns
    named = {field: c for field, c in chosen.items() if not str(c).isdigit()}
    for index, (_, cells) in enumerate(head):
        if _is_remark(cells) or len(cells) > columns.MAX_COLUMNS:
            continue
        if columns.has_both_ends(columns.match_columns(cells, named)):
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
    index = _first_table_row(head)
    line, cells = head[index]
    by_name = any(c and not str(c).isdigit() for c in reading.options.columns.values())
    if told is not None or by_name:
        return index, told is not False
    if _looks_like_header(cells, [row for _, row in head[index + 1 :]]):
        if reading.options.columns:
            return index, True
        raise reading.error(
            f"The first row looks like a header ({listed(_filled(cells))}), but doesn't say which "
            "columns hold the subject and the object. Say which with --column subject=COLUMN "
            "--column object=COLUMN, or pass --no-header if the row is data.",
            line,
        )
    reading.note(
        f"No header was recognised, so line {line} was read as data: {listed(_filled(cells))}. "
        "If it is a header, name its columns with --column."
    )
    return index, False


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


def _looks_like_header(first: list[str], others: list[list[str]]) -> bool:
    names = _filled(first)
    if len(names) > columns.MAX_COLUMNS or len(names) < 2:
        return False
    ends = names[0], names[-1]
    if any(cell.strip() in ends for row in others for cell in row):
        return False
    if any(map(columns.is_end_word, ends)):
        return True
    # Not the last cell, as "Acme, is a, company" is ordinary data.
    if any(_HEADER_WORD.fullmatch(columns.column_word(name)) for name in names[:-1]):
        return not any(name in row for row in others for name in names)
    below = [row[0].strip() for row in others]
    if len(below) < 2 or _NUMBER.fullmatch(names[0]):
        return False
    return all(map(_NUMBER.fullmatch, below)) or (
        all(map(_IDENTIFIER.fullmatch, names)) and all(cell[:1].isupper() for cell in below)
    )


def _positions_without_header(body: list[Row], width: int, reading: Reading) -> dict[str, int]:
    line, first = body[0]
    if reading.options.columns:
        return columns.settle_columns(reading, [""] * width, (), line)
    used = sorted({at for _, row in body for at, cell in enumerate(row[:width]) if cell.strip()})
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
    elif numbers and len(last) > 1:
        raise reading.error(
            "There is no header, and the third column holds numbers, which could be objects or "
            "weights. For weights, pass --column subject=1 --column object=2; for objects, "
            "--column subject=1 --column predicate=2 --column object=3.",
            line,
        )
    fields = ("subject", "object") if len(used) == 2 else ("subject", "predicate", "object")
    positions = dict(zip(fields, used, strict=True))
    reading.columns.update({field: str(at + 1) for field, at in positions.items()})
    return positions


def _data_rows(
    rows: Iterable[Row], names: list[str], positions: dict[str, int], reading: Reading, grid: bool
) -> Iterator[Row]:
    """The loop that every row of a large import passes through. Odd rows take a side path."""
    width = len(names)
    subject_at = positions.get("subject", positions.get("subject_id", 0))
    # Cells with no name above them, which must not vanish unmentioned.
    unnamed = [at for at in range(width) if not (names[at].strip() or at in positions.values())]
    named_width = 1 + max(set(range(width)).difference(unnamed))
    header = list(names)
    empty = 0
    for line, cells in rows:
        if (
            len(cells) != width
            or not cells[subject_at].strip()
            or cells == header
            or "#" in cells[0]
        ):
            if not _is_data(cells, header, reading):
                reading.check_empty_rows(empty := empty + 1, line)
                continue
            if len(cells) > width and not grid and _filled(cells[named_width:]):
                raise reading.error(_too_many_cells(cells, width), line)
            reading.leave_out(
                f"column {at + 1}" for at in range(width, len(cells)) if cells[at].strip()
            )
            cells = cells[:width] + [""] * (width - len(cells))
        for at in unnamed:
            if cells[at].strip():
                reading.leave_out([f"column {at + 1}"])
        yield line, cells


def _too_many_cells(cells: list[str], width: int) -> str:
    return (
        f"The row has {len(cells)} cells, but the table has {width} columns. Put a cell that "
        "holds the delimiter in double quotes."
    )


def _is_data(cells: list[str], header: list[str], reading: Reading) -> bool:
    filled = _filled(cells)
    if not filled:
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
    return first.startswith("# ") or (first.startswith(("#", "```")) and len(_filled(cells)) == 1)


def _filled(cells: list[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def _with_id_groups(
    pieces: Iterator[Statement | Block], names: list[str], positions: dict[str, int]
) -> Iterator[Statement | Block]:
    """Keep Neo4j's person 1 apart from its movie 1."""
    start, end = (
        columns.id_group(names[positions[field]]) if field in positions else None
        for field in ("subject", "object")
    )
    if not (start or end):
        return pieces
    return (
        s._replace(
            subject_id=s.subject and start and f"{start}:{s.subject.strip()}",
            subject_type=start,
            object_id=s.object and end and f"{end}:{s.object.strip()}",
            object_type=end,
        )
        for s in one_by_one(pieces)
    )
