"""The result tables as arrays, and how a generation comes to hold other rows than it did."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from psycopg import sql

from community_memory.clustering.sets import sorting
from community_memory.database.arrays import TIME, Rows, execute, read_rows
from community_memory.database.scope import Transaction
from community_memory.database.statements import Sql, load_sql

SQL = load_sql(__file__)

#: In a lineage's place: no parent, no leaf, or an input that belongs to the run alone.
NO_LINEAGE = 0


class Target(NamedTuple):
    """When new rows begin and end. Only a run that is never to be published sets ``ended``."""

    generation: int
    ended: int | None = None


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
        # A column that has one value throughout is sent once. The key gives the number of rows.
        uniform = {c for c in columns if c not in self.key and (rows[c] == rows[c][0]).all()}
        statement = sql.SQL(SQL[name]).format(
            table=sql.Identifier(self.name),
            columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
            values=sql.SQL(", ").join(
                sql.SQL(SQL["one_value" if column in uniform else "values"]).format(
                    sql.Placeholder(column), sql.Identifier(column)
                )
                for column in columns
            ),
            wanted=sql.SQL(", ").join(sql.Identifier("wanted", column) for column in columns),
        )
        values = {column: rows[column][: 1 if column in uniform else None] for column in columns}
        execute(tx, statement, **values, **params)


@dataclass(frozen=True, slots=True)
class Delta:
    """The rows to end and the rows to add, each in the order of the table's key."""

    table: Table
    ended: Rows
    born: Rows


def difference(table: Table, old: Rows, new: Rows) -> Delta:
    """What turns the old rows into the new, leaving alone those that are the same."""
    # Sorting by key puts equal rows side by side. Packing the key into one number is five times as
    # fast, and if that overflows, the only harm is that some equal rows are written again.
    first, last = (np.append(old[name], new[name]) for name in (table.key[0], table.key[-1]))
    keys, order = sorting(first * (last.max(initial=0) + 1) + last)
    is_old = order < len(old)
    pairs = np.flatnonzero((keys[1:] == keys[:-1]) & is_old[:-1] & ~is_old[1:])
    # NumPy compares whole rows far faster as bytes than field by field.
    as_bytes = np.dtype((np.void, table.dtype.itemsize))
    before, after = old.take(order[pairs]), new.take(order[pairs + 1] - len(old))
    twins = pairs[before.view(as_bytes) == after.view(as_bytes)]
    changed = np.ones(len(order), np.bool_)
    changed[twins] = changed[twins + 1] = False
    ended, born = order[changed & is_old], order[changed & ~is_old] - len(old)
    return Delta(table, old.take(ended), new.take(born))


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
# Only the key: ``summaries.store`` writes the texts, and a run ends the rows of ended lineages.
SUMMARIES = _table("community_summary", 1, lineage_id="i8")

TABLES = (COMMUNITIES, MEMBERS, SOURCES, LINKS, OMISSIONS, SUMMARIES)
