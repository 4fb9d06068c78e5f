"""Look up the words that highlights refer to, and have the deterministic generator write."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from community_memory.clustering.graph import Ints
from community_memory.database import arrays
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.summaries.deterministic.generator import Outline, Text, Writer
from community_memory.summaries.deterministic.portraits import (
    MEMBER_COLUMN,
    Leaves,
    choose_highlights,
)
from community_memory.summaries.deterministic.sentences import Phrase

SQL = load_sql(__file__)


def describe(
    tx: Transaction, leaves: Leaves, outlines: Mapping[int, Outline], *, taken_titles: Iterable[str]
) -> dict[int, Text]:
    """A text for each outlined lineage. An earlier outline has first pick of the titles."""
    leaves, predicates = order_predicates(tx, leaves)
    highlights = choose_highlights(leaves)
    facts = highlights.facts
    told = np.unique(facts[facts[:, :, 0] > 0][:, 1]).tolist()
    names, keys = read_names(tx, np.append(highlights.central, facts[:, :, MEMBER_COLUMN:]))
    writer = Writer(
        highlights.central.tolist(),
        facts.tolist(),
        names=names,
        keys=keys,
        phrases={index: Phrase.of(predicates[index]) for index in told},
        taken_titles=taken_titles,
    )
    return {lineage: writer.write(outline) for lineage, outline in outlines.items()}


def order_predicates(tx: Transaction, leaves: Leaves) -> tuple[Leaves, list[str]]:
    """Replace predicates' numbers with their places in canonical order, and give their names."""
    used = np.flatnonzero(np.bincount(leaves.predicate))
    rows = tx.rows(SQL["predicates"], numbers=used.tolist())
    place = np.zeros(int(used.max(initial=0)) + 1, np.int32)
    place[[row.predicate_id for row in rows]] = np.arange(len(rows))
    return replace(leaves, predicate=place[leaves.predicate]), [row.name for row in rows]


def read_names(tx: Transaction, entity_ids: Ints) -> tuple[dict[int, str], dict[int, str]]:
    """The names of the entities that still exist, and the keys of those that have one."""
    distinct = np.flatnonzero(np.bincount(entity_ids))
    [columns] = arrays.execute(tx, SQL["entities"], numbers=distinct)
    numbers, names, keys = (column or [] for column in columns)
    return (
        dict(zip(numbers, names, strict=True)),
        {number: key for number, key in zip(numbers, keys, strict=True) if key},
    )
