"""Which versions of a relationship the kept runs were computed from."""

from dataclasses import dataclass
from datetime import datetime

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)


@dataclass(frozen=True, slots=True)
class VersionUse:
    """A version, and the first and last of the kept, published runs that used it."""

    version: int
    first_run_id: str
    last_run_id: str
    first_used_at: datetime


def read_uses(tx: Transaction, relationship: int) -> list[VersionUse]:
    """The newest version first. A relationship that gives no edge has none."""
    return [
        VersionUse(version, tx.ids.format("run", first), tx.ids.format("run", last), at)
        for version, first, last, at in tx.rows(SQL["uses"], relationship=relationship)
    ]
