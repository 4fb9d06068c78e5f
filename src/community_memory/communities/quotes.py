"""Whether the literal values that summaries quote still hold.

A value gives no edge, so it is no source. Each summary records the statements behind its own.
"""

from collections.abc import Collection
from datetime import datetime

from community_memory.communities.records import StaleReason
from community_memory.communities.runs import KeptRun
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

# A longer change log isn't read to narrow the search: each quoted statement is looked up instead.
_LONG_LOG = 10_000


def stale_quotes(
    tx: Transaction, run: KeptRun, now: datetime, lineages: Collection[int] | None = None
) -> dict[int, StaleReason]:
    """Which of these lineages, or of all, quote a statement that has changed or lapsed."""
    quoting = tx.column(SQL["quoting"], lineages=None if lineages is None else list(lineages))
    if not quoting:
        return {}
    rows = tx.rows(
        SQL["stale"],
        lineages=quoting,
        generation=run.generation,
        sequence=run.sequence,
        now=now,
        long_log=_LONG_LOG,
    )
    return {row.lineage_id: "source_lapsed" if row.lapsed else "source_changed" for row in rows}
