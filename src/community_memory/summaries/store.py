"""Store summaries for one generation, leaving what earlier runs read as it was."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.summaries.deterministic.generator import Text

SQL = load_sql(__file__)


class Target(NamedTuple):
    """The life of the rows to write. Only a run that is never to be published gives ``ended``."""

    generation: int
    ended: int | None = None


def store_summaries(
    tx: Transaction, target: Target, texts: Mapping[int, Text], generator: Mapping[str, object]
) -> None:
    """Make ``texts`` their lineages' summaries from this generation on, writing only changes."""
    if not texts:
        return
    common = {"generation": target.generation, "generator": json.dumps(generator)}
    changed = dict(texts)
    for row in tx.rows(SQL["alive"], lineages=list(texts), **common):
        if row.same_generator and texts[row.lineage_id] == (row.title, row.summary):
            del changed[row.lineage_id]
    tx.run(SQL["end_previous"], lineages=list(changed), **common)
    tx.run(
        SQL["insert"],
        ended=target.ended,
        lineages=list(changed),
        titles=[text.title for text in changed.values()],
        summaries=[text.summary for text in changed.values()],
        **common,
    )
