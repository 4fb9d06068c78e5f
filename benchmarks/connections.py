"""How things connect

Each time is through the Python API, on the generated graph of a million edges. The paths join ten
pairs of members of different level-0 communities: the best connected, the least, and some between.
The bridges are those of the two largest communities. `changes` follows a refresh for ten new
statements, and then a full run, which moves many more members. Other figures are the median of
three calls, and `central` is called once.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import community_memory as cm
from benchmarks.harness import MILLION, Bench, Figure

PAIRS = 10


def run(bench: Bench) -> Iterator[Figure]:
    yield from measure(bench.generated(MILLION).team)


def measure(team: cm.Team) -> Iterator[Figure]:
    first, second = (each.community_id for each in cm.list_communities(team, level=0, limit=2))
    starts, ends = _spread(team, first), _spread(team, second)
    pairs = zip(starts, ends, strict=True)
    paths = [_seconds(partial(cm.find_paths, team, a, b)) for a, b in pairs]
    note = f"median {1000 * statistics.median(paths):.0f} ms"
    yield Figure("`path`, the slowest", max(paths), "s", at_most=1, note=note)
    yield _median("`bridges`", partial(cm.list_bridges, team, first, second))
    yield Figure("`central`", _seconds(partial(cm.find_central, team)), "s", at_most=10)
    in_largest = _seconds(partial(cm.find_central, team, community_id=first))
    yield Figure("`central`, in the largest community", in_largest, "s", at_most=10)

    cm.remember(team, [cm.Statement(f"Newcomer to {name}", "joins", name) for name in starts])
    cm.detect(team)
    yield _median("`overview`", partial(cm.get_overview, team))
    yield _median("`changes`, with its statements", partial(cm.list_changes, team))
    cm.detect(team, full=True)
    yield _median("`changes`, after a second full run", partial(cm.list_changes, team))


def _spread(team: cm.Team, community_id: str) -> list[str]:
    """Members at even steps from the best connected to the least."""
    members = cm.list_members(team, community_id)
    return [members[step * (len(members) - 1) // (PAIRS - 1)].name for step in range(PAIRS)]


def _median(name: str, call: Callable[[], object]) -> Figure:
    return Figure(name, statistics.median(_seconds(call) for _ in range(3)), "s", at_most=1)


def _seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started
