"""The clues for a question about the team's knowledge as a whole: its largest communities."""

from community_memory.communities.freshness import Current, stale_among
from community_memory.communities.records import StaleReason
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.retrieval.clues.offer import Offer

SQL = load_sql(__file__)

#: For each slot, this many are considered, so that stale ones can be passed over.
_CONSIDERED_PER_SLOT = 4


def largest(tx: Transaction, current: Current, slots: int, members: int) -> Offer:
    generation = current.run.generation
    lineages = tx.column(SQL["top_level"], generation=generation, most=_CONSIDERED_PER_SLOT * slots)
    fresh: list[int] = []
    stale: dict[int, StaleReason] = {}
    # A few at a time, as checking a large community after many changes is the costly part.
    while lineages and len(fresh) < slots:
        page, lineages = lineages[: slots - len(fresh)], lineages[slots - len(fresh) :]
        stale |= stale_among(tx, current, page)
        fresh += [lineage for lineage in page if lineage not in stale]
    rows = tx.rows(SQL["members"], lineages=fresh, generation=generation, members=members)
    return Offer(dict(rows), stale)
