"""Ten million edges.

The same generated graph at ten times the size, which is exactly at the default `max_nodes` and
`max_edges`, is imported and detected with the default settings. The star is the largest that
`max_nodes` admits. This benchmark is long, and runs only when it is named.
"""

from collections.abc import Iterator

import community_memory as cm
from benchmarks.harness import MILLION, Bench, Figure
from benchmarks.harness.estimates import estimate_figure, estimate_over_peak

EDGES = 10 * MILLION


def run(bench: Bench) -> Iterator[Figure]:
    million, importing = bench.generated(MILLION).full_run, bench.generated(MILLION).importing
    # Apart, so that its rows neither slow other benchmarks nor stay on the disk for them.
    with bench.separate() as apart:
        loaded = apart.generated(EDGES)
    full_run, record = loaded.full_run, loaded.full_run.json
    yield Figure(
        "A full run on ten million edges, over one on a million",
        full_run.seconds / million.seconds,
        "×",
        at_most=16,
        note=f"{full_run.seconds:.0f} s over {million.seconds:.1f} s",
    )
    yield Figure("Peak memory of that run, our processes together", full_run.peak_mb, "MB")
    yield Figure(
        "Importing those rows, over importing a million",
        loaded.importing.seconds / importing.seconds,
        "×",
        at_most=12,
        note=f"{loaded.importing.seconds:.0f} s over {importing.seconds:.1f} s",
    )
    yield estimate_figure(
        "planted groups", EDGES, record["estimate"]["memory_mb"], record["peak_memory_mb"]
    )
    yield estimate_over_peak("a dense graph", EDGES)
    yield estimate_over_peak("a star", cm.Settings().max_nodes - 1)
