"""Choose what is worth saying about each leaf: its central members and its most telling triples.

Only the leaf's own members and triples count, so a change elsewhere never alters the choice.
A parent is told through the leaves that hold its children's anchors. So any summary needs a few
leaves at most, and a refresh never reads a large community to describe it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.graph import Ints

CENTRAL_MEMBERS = 5
FACTS = 3
NAMES_IN_FACT = 3

# A fact is worth the triples in it, and more if it brings a member or a predicate not yet told.
_NEW_MEMBER_FACTOR = 4
_NEW_PREDICATE_FACTOR = 3


@dataclass(frozen=True, slots=True)
class Leaves:
    """The members of some leaves, in canonical order, and the triples between them."""

    count: int
    #: For each member: its entity number, and its leaf or -1.
    entity_ids: Ints
    leaf_of: Ints
    #: For each triple: two indices of members, and a predicate. Lower predicates win ties.
    subject: Ints
    predicate: Ints
    object: Ints


@dataclass(frozen=True, slots=True)
class Highlights:
    """A row for each leaf. Members are given as entity numbers, and 0 pads."""

    #: ``[leaf, CENTRAL_MEMBERS]``, by falling number of neighbours in the leaf.
    central: Ints
    #: ``[leaf, FACTS, (triples, predicate, inbound, member, *others)]``. A fact gathers the
    #: triples that share a central member, a predicate and a direction. The first is about the
    #: first member.
    facts: Ints


MEMBER_COLUMN = 3


def choose_highlights(leaves: Leaves) -> Highlights:
    home = leaves.leaf_of[leaves.subject]
    inside = np.flatnonzero((home >= 0) & (home == leaves.leaf_of[leaves.object]))
    subject, object_ = leaves.subject[inside], leaves.object[inside]
    ranked = rank_members(leaves.leaf_of, subject, object_)
    # From here on a member is its place in ``ranked``: by leaf, then by rank.
    leaf, entity_ids = leaves.leaf_of[ranked], leaves.entity_ids[ranked]
    rank = _place_in_group(leaf)
    is_central = rank < CENTRAL_MEMBERS
    central = np.zeros((leaves.count, CENTRAL_MEMBERS), np.int64)
    central[leaf[is_central], rank[is_central]] = entity_ids[is_central]

    facts = np.zeros((leaves.count, FACTS, MEMBER_COLUMN + 1 + NAMES_IN_FACT), np.int64)
    place = np.zeros(len(leaves.leaf_of), np.int64)
    place[ranked] = np.arange(len(ranked))
    member, predicate, inbound, other = _spokes(
        place[subject], leaves.predicate[inside], place[object_], is_central
    )
    if not len(member):
        return Highlights(central, facts)

    opens_fact = _differs(member) | _differs(predicate) | _differs(inbound)
    fact_of = np.cumsum(opens_fact) - 1
    head = np.flatnonzero(opens_fact)
    fact_member, fact_predicate, fact_leaf = member[head], predicate[head], leaf[member[head]]
    pair = np.minimum(member, other) * len(ranked) + np.maximum(member, other)

    untold = np.ones(len(member), bool)
    new_member, new_predicate = np.ones(len(head), bool), np.ones(len(head), bool)
    for turn in range(FACTS):
        triples = np.bincount(fact_of[untold], minlength=len(head))
        worth = triples * np.where(new_member, _NEW_MEMBER_FACTOR, 1)
        worth *= np.where(new_predicate, _NEW_PREDICATE_FACTOR, 1)
        if turn == 0:
            worth[rank[fact_member] == 0] += worth.max()
        best = _first_best(worth, fact_leaf)
        facts[fact_leaf[best], turn, : MEMBER_COLUMN + 1] = np.column_stack(
            (
                triples[best],
                fact_predicate[best],
                inbound[head[best]],
                entity_ids[fact_member[best]],
            )
        )
        told = np.flatnonzero(untold & np.isin(fact_of, best))
        position = _place_in_group(fact_of[told])
        named, column = told[position < NAMES_IN_FACT], position[position < NAMES_IN_FACT]
        facts[leaf[member[named]], turn, MEMBER_COLUMN + 1 + column] = entity_ids[other[named]]

        # Two members are linked once, so a symmetric predicate is not told from both ends.
        untold &= ~np.isin(pair, pair[told])
        new_member &= ~np.isin(fact_member, fact_member[best])
        new_predicate &= fact_predicate != facts[fact_leaf, turn, 1]
    return Highlights(central, facts)


def rank_members(leaf_of: Ints, subject: Ints, object_: Ints) -> Ints:
    """The members that are in a leaf: by leaf, then by falling neighbours, then canonically."""
    nodes = len(leaf_of)
    pairs = np.sort(
        np.minimum(subject, object_).astype(np.int64) * nodes + np.maximum(subject, object_)
    )
    neighbours = np.bincount(
        np.concatenate(np.divmod(pairs[_differs(pairs)], nodes)), minlength=nodes
    )
    placed = np.flatnonzero(leaf_of >= 0)
    return placed[np.lexsort((-neighbours[placed], leaf_of[placed]))]


def _spokes(
    subject: Ints, predicate: Ints, object_: Ints, is_central: NDArray[np.bool_]
) -> tuple[Ints, ...]:
    """Each distinct triple, once for each central end of it, sorted.

    The columns are that end, the predicate, whether that end is the object, and the other end.
    """
    outward, inward = is_central[subject], is_central[object_]
    member = np.concatenate((subject[outward], object_[inward]))
    other = np.concatenate((object_[outward], subject[inward]))
    predicate = np.concatenate((predicate[outward], predicate[inward]))
    inbound = np.repeat((0, 1), (outward.sum(), inward.sum()))

    fact = (member * (int(predicate.max(initial=0)) + 1) + predicate) * 2 + inbound
    order = np.lexsort((other, fact))
    order = order[_differs(fact[order]) | _differs(other[order])]
    return member[order], predicate[order], inbound[order], other[order]


def _differs(values: Ints) -> NDArray[np.bool_]:
    """Where a run of equal values starts."""
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


def _place_in_group(groups: Ints) -> Ints:
    """0, 1, 2… along each run of equal values."""
    index = np.arange(len(groups))
    return index - np.maximum.accumulate(np.where(_differs(groups), index, 0))


def _first_best(worth: Ints, groups: Ints) -> Ints:
    """The first index of each sorted group's greatest worth, if that is above zero."""
    opens = _differs(groups)
    greatest = np.maximum.reduceat(worth, np.flatnonzero(opens))[np.cumsum(opens) - 1]
    best = np.flatnonzero((worth == greatest) & (worth > 0))
    return best[_differs(groups[best])]
