"""The result tables as arrays, and how a generation comes to hold other rows than it did."""

from dataclasses import dataclass

import numpy as np
from psycopg import sql

from community_memory.database.arrays import TIME, Rows, execute, read_rows
from community_memory.database.scope import Transaction
from community_memory.database.statements import Sql, load_sql
from community_memory.summaries.store import Target

SQL = load_sql(__file__)

#: In a lineage's place: no parent, no leaf, or an input that belongs to the run alone.
NO_LINEAGE = 0


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    #: The columns that tell apart the rows of one generation.
    key: tuple[str, ...]
    dtype: np.dtype[np.void]

    def read(self, tx: Transaction, generation: int) -> Rows:
        """All of a generation's rows."""
        statement = Sql(sql.SQL(SQL["read"]).format(table=sql.Identifier(self.name)).as_string())
        return read_rows(tx, statement, self.dtype, generation=generation)

    def end(self, tx: Transaction, generation: int, rows: Rows) -> None:
        """Take the rows with these keys out of a generation, and leave them to earlier ones."""
        if len(rows):
            self._run(tx, "end", self.key, rows, generation=generation)
            self._run(tx, "delete_unseen", (), rows, generation=generation)

    def add(self, tx: Transaction, target: Target, rows: Rows) -> None:
        if len(rows):
            self._run(tx, "add", self.dtype.names or (), rows, **target._asdict())

    def _run(
        self, tx: Transaction, name: str, columns: tuple[str, ...], rows: Rows, **params: object
    ) -> None:
        statement = sql.SQL(SQL[name]).format(
            table=sql.Identifier(self.name),
            columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
            values=sql.SQL(", ").join(
                sql.SQL(SQL["values"]).format(sql.Placeholder(column), sql.Identifier(column))
                for column in columns
            ),
            wanted=sql.SQL(", ").join(sql.Identifier("wanted", column) for column in columns),
        )
        execute(tx, statement, **{column: rows[column] for column in columns}, **params)


@dataclass(frozen=True, slots=True)
class Delta:
    """The rows to end and the rows to add, each in the order of the table's key."""

    table: Table
    ended: Rows
    born: Rows


def difference(table: Table, old: Rows, new: Rows) -> Delta:
    """What turns the old rows into the new, leaving alone those that are the same."""
    both = np.concatenate([old, new]) if len(old) else new
    # One number sorts five times as fast as two. Were it to overflow, rows would only be rewritten.
    first, last = both[table.key[0]], both[table.key[-1]]
    order = np.argsort(first * (last.max(initial=0) + 1) + last)
    both = both.take(order)
    if not len(old):
        return Delta(table, old, both)
    raw = both.view(np.dtype((np.void, both.itemsize)))
    twin = np.flatnonzero(raw[1:] == raw[:-1])
    changed = np.ones(len(both), np.bool_)
    changed[twin] = changed[twin + 1] = False
    is_old = order < len(old)
    return Delta(table, both[changed & is_old], both[changed & ~is_old])


def _table(name: str, key_columns: int, **columns: str | np.dtype[np.timedelta64]) -> Table:
    return Table(name, tuple(columns)[:key_columns], np.dtype(list(columns.items())))


COMMUNITIES = _table(
    "community",
    1,
    lineage_id="i8",
    community_id="i8",
    created_run_id="i8",
    parent_lineage_id="i8",
    level="i4",
    size="i4",
    leaf="?",
    oversize="?",
    anchor_entity_id="i8",
    anchor_score="i4",
    source_count="i8",
    inner_weight="i8",
    volume="i8",
    fingerprint="i8",
    lapses_at=TIME,
)
MEMBERS = _table("community_member", 2, lineage_id="i8", entity_id="i8", score="i4")
SOURCES = _table(
    "community_source",
    2,
    lineage_id="i8",
    relationship_id="i8",
    version="i4",
    profile_id="i4",
    weight="i4",
    lapses_at=TIME,
)
LINKS = _table("community_link", 2, a_lineage_id="i8", b_lineage_id="i8", weight="i4")
OMISSIONS = _table("run_omission", 1, relationship_id="i8", conflict_id="i8", resolved="?")
# Its texts are the summariser's to write. A run only ends those of lineages that end.
SUMMARIES = _table("community_summary", 1, lineage_id="i8")

TABLES = (COMMUNITIES, MEMBERS, SOURCES, LINKS, OMISSIONS, SUMMARIES)
