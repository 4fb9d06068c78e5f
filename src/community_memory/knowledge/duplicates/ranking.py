"""Rank likely duplicates. Alike names propose a pair, and what is said about the two weighs it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.graph import NONE, Ints, Mask
from community_memory.database.replicas import replica_read
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.duplicates.candidates import candidate_pairs
from community_memory.knowledge.duplicates.contexts import Contexts, in_common, read_contexts
from community_memory.knowledge.duplicates.dismissals import dismissed_pairs
from community_memory.knowledge.duplicates.names import Likeness, Spelling, compare
from community_memory.knowledge.duplicates.records import Duplicate
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.text import fold
from community_memory.wording import count

SQL = load_sql(__file__)

MAX_DUPLICATES = 10_000

Floats = NDArray[np.float64]

_NAMES_PER_PAGE = 20_000
# What is left of a name's likeness with nothing else in common, and what each of these gives back.
_NAME_ALONE, _FOR_ROLES, _FOR_NEIGHBOURS = 0.45, 0.3, 0.25
# Each sign that a writer meant two things multiplies the score by this.
_DOUBT = 0.6
# A common noun with this many times the neighbours of a phrase that holds it is a general term.
_GENERAL_TERM_RATIO = 2
# A name that shares no predicate with a shortening has this much of another's claim to it.
_CLAIM_OF_ANOTHER_KIND = 0.1


@dataclass(frozen=True, slots=True)
class _Names:
    """Every name of every node, aliases too, and what each node's own entity says of it."""

    spellings: list[Spelling]
    nodes: Ints
    #: Equal for one type, and 0 for none.
    types: Ints
    keyed: Ints


@dataclass(frozen=True, slots=True)
class _Evidence:
    """A column for each thing that is known, with a place for each pair of nodes."""

    a: Ints
    b: Ints
    likeness: list[Likeness]
    #: For a shortened name, how many longer ones it fits.
    fits: Ints
    #: This pair's part in those, which add up to 1.
    claim: Floats
    neighbours: Ints
    #: The cosine of their sets of neighbours.
    neighbour_share: Floats
    #: Of the predicates of the one that has fewer, the share that the other has too.
    role_share: Floats
    doubts: dict[str, Mask]

    def scores(self) -> Floats:
        names = np.array([each.score for each in self.likeness]) * np.sqrt(self.claim)
        # One neighbour in common is little to go on, even when it is all that an entity has.
        neighbours = np.sqrt(self.neighbour_share) * self.neighbours / (self.neighbours + 1)
        context = _NAME_ALONE + _FOR_ROLES * np.sqrt(self.role_share) + _FOR_NEIGHBOURS * neighbours
        scores: Floats = names * context * _DOUBT ** np.sum(list(self.doubts.values()), axis=0)
        return scores.round(3)

    def reasons(self, pair: int) -> tuple[str, ...]:
        reasons = [self.likeness[pair].reason]
        if shared := int(self.neighbours[pair]):
            reasons.append(f"They have {count(shared, 'neighbour')} in common.")
        if self.role_share[pair] >= 0.5:
            reasons.append("They are used with the same predicates.")
        if (others := int(self.fits[pair]) - 1) > 0:
            reasons.append(f"But the shorter name also fits {count(others, 'other')}.")
        return (*reasons, *(doubt for doubt, holds in self.doubts.items() if holds[pair]))


@replica_read
def find_duplicates(team: Team, *, limit: int = 100) -> list[Duplicate]:
    """Pairs of entities that may be one thing, the likeliest first. Dismissed pairs are left out.

    Only entities that have an eligible statement are considered, and nothing is changed.
    """
    if not 1 <= limit <= MAX_DUPLICATES:
        raise BadInput(f"limit must be from 1 to {MAX_DUPLICATES:,}.")
    with team.transaction(snapshot=True) as tx:
        contexts = read_contexts(tx)
        evidence = _weigh(_read_names(tx, contexts), contexts, set(dismissed_pairs(tx)))
        scores = evidence.scores()
        best = np.lexsort([evidence.b, evidence.a, -evidence.neighbours, -scores])[:limit]
        a, b, degrees = evidence.a[best], evidence.b[best], contexts.degrees
        pairs = contexts.entities[np.where(degrees[a] >= degrees[b], [a, b], [b, a]).T]
        found = read_entities(tx, pairs.ravel().tolist())
    return [
        Duplicate((found[first], found[second]), float(scores[pair]), evidence.reasons(pair))
        for pair, (first, second) in zip(best.tolist(), pairs.tolist(), strict=True)
    ]


def _read_names(tx: Transaction, contexts: Contexts) -> _Names:
    node_of = {entity: node for node, entity in enumerate(contexts.entities.tolist())}
    types, keyed = np.zeros(len(node_of), np.int64), np.zeros(len(node_of), np.int64)
    type_numbers = {"": 0}
    spellings, nodes = [], []
    for page in tx.pages(SQL["names"], _NAMES_PER_PAGE):
        for row in page:
            if (node := node_of.get(row.entity_id)) is None:
                continue
            spellings.append(Spelling.of(row.name))
            nodes.append(node)
            if not row.alias:
                types[node] = type_numbers.setdefault(fold(row.type or ""), len(type_numbers))
                keyed[node] = row.keyed
    return _Names(spellings, np.array(nodes, np.int64), types, keyed)


def _weigh(names: _Names, contexts: Contexts, dismissed: set[tuple[int, int]]) -> _Evidence:
    firsts, seconds, likeness = _alike(names, contexts, dismissed)
    a, b = names.nodes[firsts], names.nodes[seconds]
    neighbours = in_common(contexts.neighbours, a, b)
    degrees, roles = np.maximum(contexts.degrees, 1.0), np.diff(contexts.roles.indptr)
    role_share = in_common(contexts.roles, a, b) / np.minimum(roles[a], roles[b])
    lengths = np.array([len(each.squeezed) for each in names.spellings], np.int64)
    shorter = np.where(lengths[firsts] < lengths[seconds], firsts, seconds)
    shorter[np.array([each.close for each in likeness], np.bool_)] = NONE
    fits, claim = _rivalry(shorter, role_share)
    in_lower_case = np.array([each.name.islower() for each in names.spellings], np.bool_)
    common = (shorter != NONE) & in_lower_case[shorter]
    outgrown = degrees[names.nodes[shorter]] >= _GENERAL_TERM_RATIO * np.minimum(*degrees[[a, b]])
    types = names.types
    return _Evidence(
        a,
        b,
        likeness=likeness,
        fits=fits,
        claim=claim,
        neighbours=neighbours,
        neighbour_share=neighbours / np.sqrt(degrees[a] * degrees[b]),
        role_share=role_share,
        doubts={
            "But their types differ.": (types[a] != types[b]) & (types[a] * types[b] != 0),
            "But each has a key of its own.": names.keyed[a] * names.keyed[b] != 0,
            "But a statement relates one to the other.": contexts.linked(a, b),
            "But the shorter is used far more, as a general term would be.": common & outgrown,
        },
    )


def _alike(
    names: _Names, contexts: Contexts, dismissed: set[tuple[int, int]]
) -> tuple[Ints, Ints, list[Likeness]]:
    """For each pair of nodes with alike names, the two that are most alike, and how."""
    spellings, width = names.spellings, len(contexts.entities)
    firsts, seconds = candidate_pairs(spellings, contexts.company()[names.nodes])
    # Names are in the order of their nodes, and nodes in that of their entities.
    a, b = names.nodes[firsts], names.nodes[seconds]
    pairs = a * width + b
    ends = np.array(list(dismissed), np.int64).reshape(-1, 2)
    ends = np.searchsorted(contexts.entities, ends[np.isin(ends, contexts.entities).all(axis=1)])
    apart = ends[:, 0] * width + ends[:, 1]

    found = [
        compare(spellings[first], spellings[second])
        for first, second in zip(firsts.tolist(), seconds.tolist(), strict=True)
    ]
    scores = np.array([each.score if each else 0 for each in found])
    kept = np.flatnonzero((scores > 0) & (a != b) & ~np.isin(pairs, apart))
    kept = kept[np.lexsort([-scores[kept], pairs[kept]])]
    best = kept[np.diff(pairs[kept], prepend=NONE) != 0]
    return firsts[best], seconds[best], [each for n in best.tolist() if (each := found[n])]


def _rivalry(shorter: Ints, role_share: Floats) -> tuple[Ints, Floats]:
    """``Eliot`` is at most one of George Eliot and T. S. Eliot, so the two pairs divide a claim."""
    fits, claim = np.ones(len(shorter), np.int64), np.ones(len(shorter))
    pairs = np.flatnonzero(shorter != NONE)
    names, strength = shorter[pairs], np.where(role_share[pairs] > 0, 1, _CLAIM_OF_ANOTHER_KIND)
    fits[pairs] = np.bincount(names)[names]
    claim[pairs] = strength / np.bincount(names, strength)[names]
    return fits, claim
