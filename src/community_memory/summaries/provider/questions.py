"""Choose what the provider is told of each community: central names, and triples between them.

It comes from the run's own sources, so it can hold no evidence, candidate or hypothesis.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from community_memory.clustering.graph import Ints
from community_memory.database.scope import Transaction
from community_memory.summaries.deterministic.portraits import Leaves, rank_members
from community_memory.summaries.deterministic.sentences import clip
from community_memory.summaries.deterministic.vocabulary import order_predicates, read_names
from community_memory.summaries.provider.contract import (
    MAX_MEMBERS,
    MAX_NAME_CHARS,
    MAX_TRIPLES,
    Question,
)
from community_memory.summaries.provider.material import read_material

LEAVES_OF_PARENT = 5

#: Subject, predicate and object. The ends are places among their leaf's central members.
_Triple = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class Query:
    """A question, and the records that it repeats. Their numbers are never sent."""

    question: Question
    entity_ids: list[int]
    relationship_ids: list[int]


def read_queries(tx: Transaction, generation: int, lineages: Sequence[int]) -> dict[int, Query]:
    """By lineage, in the order given. ``tx`` must be a snapshot."""
    material = read_material(tx, generation, list(lineages), leaves_of_parent=LEAVES_OF_PARENT)
    leaves, predicates = order_predicates(tx, material.leaves)
    members, triples = _cores(leaves, material.relationship_ids)
    names, _ = read_names(tx, np.array([m for core in members.values() for m in core], np.int64))
    names = {number: clip(name, MAX_NAME_CHARS) for number, name in names.items()}

    queries = {}
    for lineage, outline in material.outlines.items():
        entity_ids: list[int] = []
        told: dict[int, tuple[str, str, str]] = {}
        for leaf in outline.leaves:
            core = members[leaf][: MAX_MEMBERS // len(outline.leaves)]
            entity_ids += core
            for triple in _spread(triples[leaf], len(core))[: MAX_TRIPLES // len(outline.leaves)]:
                subject, predicate, object_ = triple
                told[triples[leaf][triple]] = (
                    names[core[subject]],
                    clip(predicates[predicate], MAX_NAME_CHARS),
                    names[core[object_]],
                )
        if entity_ids:
            question = Question(tuple(names[number] for number in entity_ids), tuple(told.values()))
            queries[lineage] = Query(question, entity_ids, list(told))
    return {lineage: queries[lineage] for lineage in lineages if lineage in queries}


def _cores(
    leaves: Leaves, relationship_ids: Ints
) -> tuple[dict[int, list[int]], dict[int, dict[_Triple, int]]]:
    """Each leaf's central entities in order, and one relationship for each triple between them."""
    rank = np.full(len(leaves.leaf_of), MAX_MEMBERS)
    members: dict[int, list[int]] = defaultdict(list)
    for turn, chosen in enumerate(_grow(leaves)):
        rank[chosen] = turn
        for member in chosen:
            members[int(leaves.leaf_of[member])].append(int(leaves.entity_ids[member]))

    subject, object_ = rank[leaves.subject], rank[leaves.object]
    rows = np.column_stack(
        (leaves.leaf_of[leaves.subject], subject, leaves.predicate, object_, relationship_ids)
    )[np.maximum(subject, object_) < MAX_MEMBERS]
    triples: dict[int, dict[_Triple, int]] = defaultdict(dict)
    for home, *triple, relationship_id in rows.tolist():
        triples[home][tuple(triple)] = relationship_id
    return members, triples


def _grow(leaves: Leaves) -> Iterator[Ints]:
    """A member of each leaf at a time: the best-ranked that has a triple with an earlier one.

    By rank alone, a leaf of people and projects could give only projects, and so no triple.
    """
    ranked = rank_members(leaves.leaf_of, leaves.subject, leaves.object)
    taken = np.zeros(len(ranked), bool)
    candidates = ranked
    for _ in range(MAX_MEMBERS):
        chosen = candidates[np.unique(leaves.leaf_of[candidates], return_index=True)[1]]
        yield chosen
        taken[chosen] = True
        linked = np.zeros(len(ranked), bool)
        linked[leaves.object[taken[leaves.subject]]] = True
        linked[leaves.subject[taken[leaves.object]]] = True
        candidates = ranked[(linked & ~taken)[ranked]]


def _spread(triples: dict[_Triple, int], members: int) -> list[_Triple]:
    """The triples among the first members, so ordered that each has one before any has two."""
    turns: Counter[int] = Counter()
    keyed = []
    for triple in sorted(triples, key=lambda triple: (min(triple[::2]), triple)):
        if (lesser := max(triple[::2])) < members:
            keyed.append((turns[lesser], lesser, triple))
            turns[lesser] += 1
    return [triple for *_, triple in sorted(keyed)]
