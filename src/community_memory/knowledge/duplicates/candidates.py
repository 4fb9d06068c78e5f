"""Pairs of names that are worth comparing, found without looking at all pairs.

Each name is filed under a few keys, which names that are alike have in common. Only names under one
key are paired, and each with a bounded number of the others, so the work grows with the names.
"""

from collections.abc import Callable, Iterable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.graph import Ints
from community_memory.clustering.sets import distinct
from community_memory.knowledge.duplicates.names import MIN_TYPO_LETTERS, Spelling

#: Under a key that very many names share, each is paired with only this many of them.
PARTNERS_PER_KEY = 12

_LONGEST_WITH_TYPOS = 64
_MOST_WORDS_IN_PART = 4
_BASE = np.uint64(0x9E3779B97F4A7C15)

Keys = NDArray[np.uint64]


def candidate_pairs(spellings: Sequence[Spelling], company: Ints) -> tuple[Ints, Ints]:
    """Places in ``spellings``, each pair once.

    ``company`` is equal for names that are likely to have a neighbour in common. Under a crowded
    key, those are the ones that are paired.
    """
    wholes = _filed(spellings, lambda each: [each.squeezed])
    found = [
        _sharing_a_key(*_filed(spellings, _rearranged), company),
        _sharing_a_key(*_with_one_letter_dropped(spellings), company),
        _matching(*_filed(spellings, _shortened), *wholes),
    ]
    a, b = (np.concatenate(side) for side in zip(*found, strict=True))
    width = max(len(spellings), 1)
    pairs = distinct((np.minimum(a, b) * width + np.maximum(a, b))[a != b])
    return pairs // width, pairs % width


def _rearranged(spelling: Spelling) -> set[str]:
    return {spelling.squeezed, "".join(sorted(spelling.words))}


def _shortened(spelling: Spelling) -> set[str]:
    """What the whole of a shorter name for the same thing could be."""
    parts = *spelling.starts(_MOST_WORDS_IN_PART), *spelling.ends(_MOST_WORDS_IN_PART)
    return {*parts, *spelling.initials, *spelling.singulars, *spelling.without_middle}


def _filed(
    spellings: Sequence[Spelling], keys_of: Callable[[Spelling], Iterable[str]]
) -> tuple[Keys, Ints]:
    """Keys as numbers, and the name that each belongs to. A collision costs one comparison."""
    filed = (
        (crc32(key.encode()), place)
        for place, spelling in enumerate(spellings)
        for key in keys_of(spelling)
    )
    rows = np.fromiter(filed, np.dtype([("key", "u8"), ("place", "i8")]))
    return rows["key"], rows["place"]


def _with_one_letter_dropped(spellings: Sequence[Spelling]) -> tuple[Keys, Ints]:
    """Hashes of each name, whole and without each letter. Names one typo apart share one.

    A hash is a polynomial in the letters, so those of one name all follow from its running sums.
    """
    lengths = np.array([len(each.squeezed) for each in spellings], np.int64)
    keys, places = [np.empty(0, np.uint64)], [np.empty(0, np.int64)]
    for length in range(MIN_TYPO_LETTERS - 1, _LONGEST_WITH_TYPOS + 1):
        chosen = np.flatnonzero(lengths == length)
        text = "".join(spellings[place].squeezed for place in chosen.tolist())
        letters = np.frombuffer(text.encode("utf-32-le"), "<u4").reshape(len(chosen), length)
        powers = np.cumprod(np.full(length, _BASE))
        # Letters before the dropped one keep their places, and those after it move up by one.
        hashes = np.zeros((len(chosen), length + 1), np.uint64)
        hashes[:, 1:] = np.cumsum(letters * powers, axis=1)
        hashes[:, :-2] += np.cumsum((letters[:, 1:] * powers[:-1])[:, ::-1], axis=1)[:, ::-1]
        keys.append(hashes.ravel())
        places.append(np.repeat(chosen, length + 1))
    return np.concatenate(keys), np.concatenate(places)


def _sharing_a_key(keys: Keys, places: Ints, company: Ints) -> tuple[Ints, Ints]:
    order = np.lexsort([company[places], keys])
    keys, places = keys[order], places[order]
    a, b = [], []
    rows = np.arange(len(keys))
    for apart in range(1, PARTNERS_PER_KEY + 1):
        rows = rows[rows + apart < len(keys)]
        rows = rows[keys[rows] == keys[rows + apart]]
        a.append(places[rows])
        b.append(places[rows + apart])
    return np.concatenate(a), np.concatenate(b)


def _matching(keys: Keys, places: Ints, wholes: Keys, owners: Ints) -> tuple[Ints, Ints]:
    """Each name with those whose whole is one of its keys."""
    order = np.argsort(wholes, kind="stable")
    wholes, owners = wholes[order], owners[order]
    first, end = np.searchsorted(wholes, keys), np.searchsorted(wholes, keys, "right")
    a, b = [], []
    for nth in range(PARTNERS_PER_KEY):
        more = first + nth < end
        first, end, places = first[more], end[more], places[more]
        a.append(places)
        b.append(owners[first + nth])
    return np.concatenate(a), np.concatenate(b)
