"""Gather a table's rows into blocks, which an import checks by column."""

from collections.abc import Iterable, Iterator, Mapping

from community_memory.knowledge.write.blocks import Block

# A block's cells are made and dropped while they are still in the processor's cache.
_CHARS_PER_BLOCK = 100_000


def in_blocks(
    rows: Iterable[tuple[int, list[str]]], positions: Mapping[str, int], width: int, file: str
) -> Iterator[Block]:
    """Each row has its line, and ``width`` cells. ``positions`` gives each field's cell."""

    def block() -> Block:
        return Block(file, lines, {field: cells[at::width] for field, at in positions.items()})

    lines: list[int] = []
    cells: list[str] = []
    chars = 0
    try:
        for line, row in rows:
            lines.append(line)
            cells += row
            chars += len(",".join(row))
            if chars >= _CHARS_PER_BLOCK:
                yield block()
                lines, cells, chars = [], [], 0
    except Exception:
        # The rows above one that can't be read go first, so that the earliest fault is reported.
        if lines:
            yield block()
        raise
    if lines:
        yield block()
