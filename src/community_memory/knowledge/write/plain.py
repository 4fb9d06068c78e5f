"""*Plain* statements: two entities, a predicate, a source and a profile, and nothing more.

Most rows of a large import are plain. Each is six numbers, which are sent as an array for each
column, at a small part of the cost of rows.
"""

import struct
import sys
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import compress, count, repeat
from operator import is_, itemgetter
from typing import Any

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import Format

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.records import Statement
from community_memory.knowledge.write.blocks import Block
from community_memory.knowledge.write.mentions import Mentions

SQL = load_sql(__file__)

# The fields that become mentions, in the order of their columns.
_NAMES = ("subject", "object", "profile", "predicate", "source")
_UNQUALIFYING = (
    *_NAMES, "subject_id", "object_id", "subject_type", "object_type", "supersedes", "file", "line",
)  # fmt: skip
_QUALIFIERS = itemgetter(*(n for n, f in enumerate(Statement._fields) if f not in _UNQUALIFYING))
_UNQUALIFIED = _QUALIFIERS(Statement())
_INTEGER = psycopg.postgres.types["int4"]


def is_plain(statement: Statement) -> bool:
    return bool(_QUALIFIERS(statement) == _UNQUALIFIED)


class Batch:
    """Plain statements that are still to be sent."""

    def __init__(self) -> None:
        # The statements in any order, as each has its position.
        self._rows: list[tuple[int, ...]] = []
        self._columns = {name: array("i") for name in ("position", *_NAMES)}

    def add_row(self, row: tuple[int, ...]) -> None:
        """A position, and the mentions of the subject, object, profile, predicate and source."""
        self._rows.append(row)

    def add_columns(self, columns: Iterable[Iterable[int]]) -> None:
        """As ``add_row``, for many statements."""
        for column, numbers in zip(self._columns.values(), columns, strict=True):
            column.fromlist(numbers if isinstance(numbers, list) else list(numbers))

    def send(self, tx: Transaction, *, packed: bool) -> None:
        """Move them to ``incoming``, or if they are to stay ``packed``, to ``plain``."""
        if self._rows:
            self.add_columns(zip(*self._rows, strict=True))
            self._rows.clear()
        if self._columns["position"]:
            cursor = tx.connection.cursor()
            cursor.adapters.register_dumper(array, _IntegersDumper)
            cursor.execute(SQL["add_packed" if packed else "add"], self._columns)
            for column in self._columns.values():
                del column[:]


def numbered(block: Block, mentions: Mentions) -> tuple[list[int], ...] | None:
    """The block's columns of mentions, or None unless every row is plain and has no fault.

    Only a spelling that is new is checked.
    """
    if not {"subject", "object"} <= block.columns.keys() <= set(_NAMES):
        return None
    try:
        ends = _ends(block, mentions)
        return (
            ends[0::2],
            ends[1::2],
            _column(block, "profile", mentions.profiles, mentions.add_profile),
            _column(block, "predicate", mentions.predicates, mentions.add_predicate),
            _column(block, "source", mentions.sources, mentions.add_source),
        )
    except BadInput:
        return None


def create_table(tx: Transaction) -> None:
    tx.run(SQL["create_table"])


def unpack(tx: Transaction) -> None:
    """Move the statements that were left packed to ``incoming``."""
    tx.run(SQL["unpack"])


def _ends(block: Block, mentions: Mentions) -> list[int]:
    """Each row's subject and then its object. New entities are numbered in that order."""
    texts = [""] * (2 * len(block))
    texts[0::2], texts[1::2] = block.columns["subject"], block.columns["object"]
    numbers: list[Any] = list(map(mentions.names.get, texts))
    unknown = list(_gaps(numbers))
    places: dict[str, str] = {}
    for at in unknown:
        places.setdefault(texts[at], f"{block.file}, line {block.lines[at // 2]}")
    added = mentions.add_names(places)
    for at in unknown:
        numbers[at] = added[texts[at]]
    return numbers


def _column(
    block: Block, field: str, known: Mapping[Hashable, int], add: Callable[[str | None], int]
) -> list[int]:
    if (texts := block.columns.get(field)) is None:
        return [known.get(None) or add(None)] * len(block)
    numbers: list[Any] = list(map(known.get, texts))
    if not all(numbers):
        for at in _gaps(numbers):
            numbers[at] = known.get(texts[at]) or add(texts[at])
    return numbers


def _gaps(numbers: list[int | None]) -> Iterator[int]:
    return compress(count(), map(is_, numbers, repeat(None)))


class _IntegersDumper(Dumper):
    """PostgreSQL's binary format for an array of integers, without the cost of loading NumPy."""

    format = Format.BINARY
    oid = _INTEGER.array_oid

    def dump(self, obj: "array[int]") -> bytes:
        elements = array("i", [obj.itemsize]) * (2 * len(obj))
        elements[1::2] = obj  # Each follows its size.
        if sys.byteorder == "little":
            elements.byteswap()
        # Dimensions, whether any is NULL, type, length and lower bound.
        return struct.pack(">iiIii", 1, 0, _INTEGER.oid, len(obj), 1) + elements.tobytes()
