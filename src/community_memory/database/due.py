"""How the layers below the scheduler tell it that a team needs another look."""

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)


def note_change(tx: Transaction) -> None:
    """The team's sequence or settings changed. The scheduler decides if that is worth a run."""
    tx.run(SQL["note_change"])


def make_due(tx: Transaction) -> None:
    """A reader met a stale community, which makes a team due whatever ``min_changes`` says."""
    tx.run(SQL["make_due"])


def request_run(tx: Transaction) -> None:
    """Ask the next free worker for a run, outside the team's windows and any backoff."""
    tx.run(SQL["request_run"])
