"""Running totals of a team's runs, kept where every server can read them."""

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

#: Stored counts refer to these by position, so a change needs a migration.
RUN_SECONDS_BOUNDS = (0.1, 0.5, 2.0, 10.0, 60.0, 300.0, 900.0)


def count_runs(tx: Transaction) -> None:
    """Add the runs that have ended since the last call. Only a lease's holder may call this."""
    tx.run(SQL["count_runs"], bounds=list(RUN_SECONDS_BOUNDS))
