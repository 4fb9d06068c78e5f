"""Many statements at once, by column. A table is read so, as an object for each row is slow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from community_memory.knowledge.records import Statement


@dataclass(frozen=True, slots=True)
class Block:
    """Rows of one file that all give the same fields."""

    file: str
    lines: Sequence[int]
    #: The cells of each field that is given, one for each line.
    columns: Mapping[str, Sequence[str]]

    def __len__(self) -> int:
        return len(self.lines)

    def statements(self) -> Iterator[Statement]:
        given: dict[str, Any] = {**self.columns, "file": repeat(self.file), "line": self.lines}
        rows = zip(*(given.get(field, repeat(None)) for field in Statement._fields), strict=False)
        return map(tuple.__new__, repeat(Statement), rows)


def one_by_one(pieces: Iterable[Statement | Block]) -> Iterator[Statement]:
    for piece in pieces:
        if isinstance(piece, Block):
            yield from piece.statements()
        else:
            yield piece
