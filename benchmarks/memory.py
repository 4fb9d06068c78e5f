"""The memory estimate.

Graphs of several shapes go straight to the clustering process, with the estimate as their budget.
Each figure is the estimate over that process's peak resident size. In the dense graph half of all
pairs are joined.
"""

from collections.abc import Iterator

from benchmarks.harness import MILLION, Bench, Figure
from benchmarks.harness.estimates import SHAPES, estimate_over_peak


def run(bench: Bench) -> Iterator[Figure]:
    for shape in SHAPES:
        for edge_count in (10_000, 100_000, MILLION):
            yield estimate_over_peak(shape, edge_count)
