"""Reading communities, and checking their freshness

Each figure is the median of five calls through the Python API, on the generated graph of a million
edges. "The largest" is its largest level-0 community. The changes are new sources for existing
relationships, so each one makes a community stale; none is in the largest, which is
the worst case, as nothing then ends its check early.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from itertools import islice

import community_memory as cm
from benchmarks.harness import MILLION, Bench, Figure, graphs, rows

CHANGES = 100_000


def run(bench: Bench) -> Iterator[Figure]:
    with bench.separate() as own:  # The changes would spoil the shared team.
        yield from _measure(own.generated(MILLION).team)


def _measure(team: cm.Team) -> Iterator[Figure]:
    [largest] = cm.list_communities(team, level=0, limit=1)
    note = f"{largest.size:,} members and {largest.source_count:,} sources"
    leaf = largest
    while not leaf.leaf:
        [leaf] = cm.list_communities(team, parent_id=leaf.community_id, limit=1)
    reads: dict[str, Callable[[], object]] = {
        "A page of 50 communities": lambda: cm.list_communities(team, limit=50),
        "The largest community": lambda: cm.get_community(team, largest.community_id),
        "A leaf": lambda: cm.get_community(team, leaf.community_id),
    }
    for name, read in reads.items():
        yield Figure(name, _milliseconds(read), "ms")
    tracing = _milliseconds(lambda: cm.trace(team, largest.community_id))
    yield Figure("A page of the largest community's trace", tracing, "ms", note=note)

    inside = {member.name for member in cm.list_members(team, largest.community_id)}
    elsewhere = (row for row in rows.rows(graphs.planted(MILLION)) if row[0] not in inside)
    cited = (cm.Statement(*row[:3], source="another") for row in islice(elsewhere, CHANGES))
    cm.import_statements(team, cited)
    assert cm.get_community(team, largest.community_id).fresh
    for name, read in reads.items():
        yield Figure(f"{name}, after {CHANGES:,} changes", _milliseconds(read), "ms")


def _milliseconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)
