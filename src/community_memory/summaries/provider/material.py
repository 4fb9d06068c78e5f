"""Read what questions are made from: for each community, only a few of its leaves."""

from dataclasses import dataclass

import numpy as np

from community_memory.clustering.graph import Ints
from community_memory.communities.history.overlap import find
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.summaries.deterministic.vocabulary import Predicate, read_predicates
from community_memory.summaries.material import read_members, read_triples

SQL = load_sql(__file__)

LEAVES_OF_PARENT = 5


@dataclass(frozen=True, slots=True)
class Leaves:
    """The members of some leaves, in canonical order, and the triples between them."""

    #: By lineage, the indices of the leaves that stand for it. Only a purge leaves it none.
    chosen: dict[int, list[int]]
    #: For each member: its entity number, and its leaf.
    entity_ids: Ints
    leaf_of: Ints
    #: For each triple: its relationship, two indices of members, and an index of ``predicates``.
    relationship_ids: Ints
    subject: Ints
    object: Ints
    predicate: Ints
    #: In canonical order.
    predicates: list[Predicate]


def read_leaves(tx: Transaction, generation: int, lineages: list[int]) -> Leaves:
    rows = tx.rows(SQL["leaves"], generation=generation, lineages=lineages, most=LEAVES_OF_PARENT)
    order = sorted({leaf for row in rows for leaf in row.leaves})
    index = {lineage: place for place, lineage in enumerate(order)}
    members, triples = read_members(tx, generation, order), read_triples(tx, generation, order)
    predicates = read_predicates(tx, np.unique(triples["predicate_id"]).tolist())
    predicate = find(np.fromiter(predicates, np.int64), triples["predicate_id"])
    ends = find(members["entity_id"], np.stack([triples["subject_id"], triples["object_id"]]))
    # Undirected ends are stored in the order of their numbers, which must not show in a question.
    undirected = np.array([each.undirected for each in predicates.values()], np.bool_)[predicate]
    subject, object_ = np.where(undirected, np.sort(ends, axis=0), ends)
    return Leaves(
        {row.lineage_id: [index[leaf] for leaf in row.leaves] for row in rows},
        members["entity_id"],
        members["leaf"],
        triples["relationship_id"],
        subject,
        object_,
        predicate,
        list(predicates.values()),
    )
