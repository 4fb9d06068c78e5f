"""Read what summaries are made from out of stored rows: only the few leaves that each one needs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from community_memory.clustering.graph import Ints
from community_memory.communities.history.overlap import find
from community_memory.database.arrays import read_rows
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.summaries.deterministic.generator import (
    LEAVES_OF_PARENT,
    UNDESCRIBED,
    Outline,
    Text,
)
from community_memory.summaries.deterministic.portraits import Leaves
from community_memory.summaries.deterministic.vocabulary import describe

SQL = load_sql(__file__)

_MEMBER = np.dtype([("entity_id", np.int64), ("leaf", np.int64)])
_TRIPLE = np.dtype(
    [(name, np.int64) for name in ("subject_id", "object_id", "predicate_id", "relationship_id")]
)


@dataclass(frozen=True, slots=True)
class Material:
    #: By lineage, in canonical order. Only a purge leaves an outline with no leaves.
    outlines: dict[int, Outline]
    #: Its predicates are their numbers.
    leaves: Leaves
    #: For each of the leaves' triples.
    relationship_ids: Ints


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
    members = read_rows(tx, SQL["members"], _MEMBER, generation=generation, leaves=order)
    triples = read_rows(tx, SQL["triples"], _TRIPLE, generation=generation, leaves=order)
    entity_ids = members["entity_id"]
    subject, object_ = find(entity_ids, np.stack([triples["subject_id"], triples["object_id"]]))
    leaves = Leaves(
        len(order), entity_ids, members["leaf"], subject, triples["predicate_id"], object_
    )
    return Material(outlines, leaves, triples["relationship_id"])
