"""A team's conflicts in the order in which an operator should see them: unresolved ones first."""

from typing import NamedTuple

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.conflicts.decisions import read_abridged
from community_memory.knowledge.records import AbridgedConflict

SQL = load_sql(__file__)

_MAX_POSITIONS = 12
_MAX_PER_POSITION = 20


class ConflictCounts(NamedTuple):
    total: int
    unresolved: int


def count_conflicts(tx: Transaction) -> ConflictCounts:
    return ConflictCounts(*tx.row(SQL["count"]))


def read_agenda(
    tx: Transaction, *, limit: int, offset: int = 0, first: int | None = None
) -> list[AbridgedConflict]:
    """One page, each conflict cut to a size that can be read. ``first`` leads the whole list."""
    numbers = tx.column(SQL["page"], first=first, limit=limit, offset=offset)
    return read_abridged(tx, numbers, most_positions=_MAX_POSITIONS, most_each=_MAX_PER_POSITION)
