"""What is said about each entity, in a form that lets many pairs be compared at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy  # It loads scipy.sparse on first use, so a server starts without that.
from numpy.typing import NDArray

from community_memory.clustering.graph import Ints
from community_memory.database.arrays import read_rows
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

_STATEMENT = np.dtype([("subject_id", "i8"), ("predicate_id", "i4"), ("object_id", "i8")])
_LOOKUPS_PER_BATCH = 2_000_000


@dataclass(frozen=True, slots=True)
class Contexts:
    """A node is a place in ``entities``: those with an eligible statement, in rising order."""

    entities: Ints
    #: A row for each node, with a 1 for each of its neighbours.
    neighbours: scipy.sparse.csr_array
    #: Likewise for each predicate that it is the subject of, and each that it is the object of.
    roles: scipy.sparse.csr_array

    @property
    def degrees(self) -> Ints:
        return np.diff(self.neighbours.indptr)

    def company(self) -> Ints:
        """One neighbour of each node, chosen so that nodes with many in common tend to agree."""
        shuffled = np.random.default_rng(0).permutation(len(self.entities))
        chosen = np.full(len(self.entities), len(self.entities))
        nodes = np.repeat(np.arange(len(self.entities)), self.degrees)
        np.minimum.at(chosen, nodes, shuffled[self.neighbours.indices])
        return chosen

    def linked(self, a: Ints, b: Ints) -> NDArray[np.bool_]:
        return _has(self.neighbours, a, b)


def read_contexts(tx: Transaction) -> Contexts:
    rows = read_rows(tx, SQL["statements"], _STATEMENT)
    links = rows[rows["object_id"] > 0]
    ends = np.concatenate([rows["subject_id"], links["object_id"]])
    entities, nodes = np.unique(ends, return_inverse=True)
    roles = np.concatenate([2 * rows["predicate_id"], 2 * links["predicate_id"] + 1])
    a, b = nodes[: len(rows)][rows["object_id"] > 0], nodes[len(rows) :]
    count = len(entities)
    return Contexts(
        entities,
        _incidence(np.concatenate([a, b]), np.concatenate([b, a]), (count, count)),
        _incidence(nodes, roles, (count, int(roles.max(initial=0)) + 1)),
    )


def in_common(matrix: scipy.sparse.csr_array, a: Ints, b: Ints) -> Ints:
    """For each pair of rows, how many columns both have.

    The shorter row's columns are looked up in the longer, so a hub costs no more than its partner.
    """
    sizes = np.diff(matrix.indptr)
    short, long = np.where(sizes[a] <= sizes[b], [a, b], [b, a])
    shared = np.zeros(len(a), np.int64)
    batches = np.cumsum(sizes[short]) // _LOOKUPS_PER_BATCH
    for pairs in np.split(np.arange(len(a)), np.flatnonzero(np.diff(batches)) + 1):
        asked = matrix[short[pairs]].tocoo()
        hits = _has(matrix, long[pairs][asked.row], asked.col)
        shared[pairs] = np.bincount(asked.row[hits], minlength=len(pairs))
    return shared


def _has(matrix: scipy.sparse.csr_array, rows: Ints, columns: Ints) -> NDArray[np.bool_]:
    """By binary search, as SciPy's own indexing may read a long row from its start each time."""
    width = np.int64(matrix.shape[1])
    cells = np.repeat(np.arange(matrix.shape[0]) * width, np.diff(matrix.indptr)) + matrix.indices
    wanted = rows * width + columns
    found: NDArray[np.bool_] = np.append(cells, -1)[np.searchsorted(cells, wanted)] == wanted
    return found


def _incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> scipy.sparse.csr_array:
    matrix = scipy.sparse.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape=shape)
    matrix.sum_duplicates()
    return matrix
