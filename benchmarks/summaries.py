"""Summaries

Whether titles tell communities apart, and how long a run waits for its summaries. A large run
writes them while it stages its other rows, so the share is only the wait that is left after that.
"""

from collections.abc import Iterator

import community_memory as cm
from benchmarks.harness import MILLION, REAL_GRAPHS, Bench, Figure


def run(bench: Bench) -> Iterator[Figure]:
    for name in REAL_GRAPHS:
        team = bench.real(name).team
        communities = cm.list_communities(team)
        titles = {community.title for community in communities}
        yield Figure(f"Distinct titles on {name}", len(titles) / len(communities), "%", at_least=1)
    full = cm.detect(bench.generated(MILLION).team, full=True)
    yield Figure(
        "Summarising, as a share of a full run on one million edges",
        full.phase_seconds["summarise"] / (full.duration_seconds or 1),
        "%",
        note=f"{full.community_count:,} communities",
    )
