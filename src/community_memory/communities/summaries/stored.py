"""Read what summaries are made from out of stored rows: only the few leaves that each one needs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from community_memory.communities.summaries.describing import describe
from community_memory.communities.summaries.deterministic import (
    LEAVES_OF_PARENT,
    UNDESCRIBED,
    Outline,
    Text,
)
from community_memory.communities.summaries.highlights import Integers, Leaves
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)


@dataclass(frozen=True, slots=True)
class Material:
    #: By lineage, in canonical order. Only a purge leaves an outline with no leaves.
    outlines: dict[int, Outline]
    #: Its predicates are their numbers.
    leaves: Leaves
    #: For each of the leaves' triples.
    relationship_ids: Integers


def describe_stored(tx: Transaction, generation: int, lineages: Iterable[int]) -> dict[int, Text]:
    """A deterministic text for each of the lineages that is alive in the generation."""
    wanted = sorted({int(lineage) for lineage in lineages})
    if not wanted:
        return {}
    material = read_material(tx, generation, wanted, leaves_of_parent=LEAVES_OF_PARENT)
    texts = describe(
        tx,
        material.leaves,
        {lineage: outline for lineage, outline in material.outlines.items() if outline.leaves},
        taken_titles=tx.value(SQL["other_titles"], generation=generation, lineages=wanted) or [],
    )
    return {lineage: texts.get(lineage, UNDESCRIBED) for lineage in material.outlines}


def read_material(
    tx: Transaction, generation: int, lineages: list[int], *, leaves_of_parent: int
) -> Material:
    rows = tx.rows(SQL["outlines"], generation=generation, lineages=lineages, most=leaves_of_parent)
    order = sorted({leaf for row in rows for leaf in row.leaves})
    index = {lineage: place for place, lineage in enumerate(order)}
    outlines = {
        row.lineage_id: Outline(row.size, row.leaf, [index[leaf] for leaf in row.leaves])
        for row in rows
    }
    entity_ids, leaf_of = _unpack(tx.value(SQL["members"], generation=generation, leaves=order), 2)
    triples = _unpack(tx.value(SQL["triples"], generation=generation, leaves=order), 4)
    by_number = np.argsort(entity_ids)
    subject, object_ = by_number[np.searchsorted(entity_ids, triples[:2], sorter=by_number)]
    leaves = Leaves(len(order), entity_ids, leaf_of, subject, triples[2], object_)
    return Material(outlines, leaves, triples[3])


def _unpack(packed: bytes | None, columns: int) -> Integers:
    return np.frombuffer(packed or b"", ">i8").reshape(-1, columns).T.astype(np.int64)
