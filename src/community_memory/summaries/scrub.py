"""Take what a purge has erased out of every stored summary and cached reply."""

import json
from collections import defaultdict
from collections.abc import Collection

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.summaries.deterministic.generator import GENERATOR, UNDESCRIBED
from community_memory.summaries.provider.cache import forget_replies
from community_memory.summaries.provider.material import describe_stored

SQL = load_sql(__file__)


def scrub_summaries(
    tx: Transaction,
    lineages: Collection[int],
    *,
    entities: Collection[int],
    relationships: Collection[int],
) -> None:
    """Write the lineages' summaries again in place, in every run, from what is left.

    Call it under the lease, once the records are deleted. A summary names only its own
    community's members and sources, so ``lineages`` are those that ever held one of them, with
    their ancestors.
    """
    forget_replies(tx, entities=entities, relationships=relationships)
    born_of: dict[int, dict[int, int]] = defaultdict(dict)
    for row in tx.rows(SQL["rows"], lineages=list(lineages)):
        born_of[row.generation][row.lineage_id] = row.born
    for generation, born in born_of.items():
        described = describe_stored(tx, generation, born)
        texts = [described.get(lineage, UNDESCRIBED) for lineage in born]
        tx.run(
            SQL["rewrite"],
            lineages=list(born),
            born=list(born.values()),
            titles=[text.title for text in texts],
            summaries=[text.summary for text in texts],
            generator=json.dumps(GENERATOR),
        )
