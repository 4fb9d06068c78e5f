"""Dress a generated graph as knowledge: names, predicates and sources."""

import csv
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from community_memory.clustering.graph import Graph

HEADER = ("subject", "predicate", "object", "source")
PREDICATES = (
    *("depends on", "calls", "owns", "maintains", "documents", "replaces", "monitors"),
    *("deploys to", "reads from", "writes to", "reviews", "is part of", "reports to"),
)
SOURCE_COUNT = 1_000

_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
_WORDS = [f"{first}{second}k".title() for first, second in product(_SYLLABLES, repeat=2)]
_CHUNK_ROWS = 100_000


def entity_name(node: int) -> str:
    """Two made-up words. Names are unique, but each word is shared, as in real names."""
    block, first = divmod(node, len(_WORDS))
    return f"{_WORDS[first]} {_WORDS[(block + 31 * first + 1) % len(_WORDS)]}"


def rows(graph: Graph) -> Iterator[tuple[str, str, str, str]]:
    """One row for each edge, in the columns of ``HEADER``."""
    for start in range(0, len(graph.a), _CHUNK_ROWS):
        chunk = slice(start, start + _CHUNK_ROWS)
        for a, b in zip(graph.a[chunk].tolist(), graph.b[chunk].tolist(), strict=True):
            predicate = PREDICATES[(a + b) % len(PREDICATES)]
            yield entity_name(a), predicate, entity_name(b), f"document {a % SOURCE_COUNT}"


def write_csv(graph: Graph, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        writer.writerows(rows(graph))
