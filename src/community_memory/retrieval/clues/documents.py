"""Search communities by their own words.

A community's search document is its members' names, its relationships' text, and its title and
summary. It is never stored, so it can't go stale or outlive a purge. The search index already
leads from names and relationships to members, and a deterministic summary only repeats them. That
leaves the summaries that a provider wrote, which can say "billing" of a group where nothing else
does.
"""

from collections.abc import Callable

from community_memory.communities.freshness import Current, stale_among
from community_memory.communities.read import Place, read_members
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.retrieval.clues.offer import Offer
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.search.words import terms

SQL = load_sql(__file__)

MAX_TERMS = 16
MAX_CLUES = 3
SUMMARIES_SCANNED = 2_000


def search_summaries(
    tx: Transaction,
    current: Current,
    question: Question,
    slots: int,
    members: int,
    check_time: Callable[[], None],
) -> Offer:
    """The communities whose summaries hold more than half of the question's terms."""
    if not 0 < len(question.terms) <= MAX_TERMS:
        return Offer({}, {})
    shared = {}
    for row in tx.rows(
        SQL["written"], generation=current.run.generation, scanned=SUMMARIES_SCANNED
    ):
        check_time()
        shared[row.lineage_id] = len(question.terms & terms(row.text))
    found = [lineage for lineage, count in shared.items() if 2 * count > len(question.terms)]
    found = sorted(found, key=lambda lineage: -shared[lineage])[: min(slots, MAX_CLUES)]
    stale = stale_among(tx, current, found) if found else {}
    offered = {
        lineage: [
            tx.ids.parse("ent", member.entity_id)
            for member in read_members(tx, Place(current.run, lineage), limit=members)
        ]
        for lineage in found
        if lineage not in stale
    }
    return Offer(offered, stale)
