"""Refreshes

Each real graph is loaded without a seeded share of its connected pairs, and clustered. The pairs
are then added back: at once for 1% more edges, or in 100 equal steps for 20% more. An entity has
moved if it didn't go with the largest part of its level-0 community. A lineage is kept if its ID is
in both runs. On the generated graph, scattered changes are half retractions of random
relationships and half new links between random entities, and both runs are timed from the call to
its return, in a process that has run before. The writer makes such changes one at a time, 20 a
second, for as long as a `detect --full` command runs.
"""

import csv
import itertools
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import community_memory as cm
from benchmarks.harness import MILLION, REAL_GRAPHS, Bench, Figure, graphs, rows

STEPS = 100
SCATTERED_CHANGES = 100
WRITES_PER_SECOND = 20

Pair = list[cm.Statement]


def run(bench: Bench) -> Iterator[Figure]:
    pairs = {name: _shuffled_pairs(bench, name) for name in REAL_GRAPHS}
    yield from _steadiness(bench, pairs)
    for name in REAL_GRAPHS:
        yield _drift(bench, name, pairs[name])
    team = bench.generated(MILLION).team
    changes = _scattered_changes(team, MILLION)
    yield from _speed(team, changes)
    yield from _under_writes(bench, team, changes)


def _steadiness(bench: Bench, pairs: dict[str, list[Pair]]) -> Iterator[Figure]:
    moved = {}
    for name, graph in pairs.items():
        team = bench.database.team(f"{name} growing by 1%", create=True)
        cut = round(len(graph) / 1.01)
        before = _add_and_detect(team, graph[:cut])
        lineages = {community.lineage_id for community in cm.list_communities(team)}
        after = _add_and_detect(team, graph[cut:])
        comparison = cm.compare_runs(team, before.run_id, after.run_id, limit=0)
        moved[name] = comparison.moved_entities / comparison.shared_entities
        kept = lineages & {community.lineage_id for community in cm.list_communities(team)}
        share = len(kept) / len(lineages)
        yield Figure(f"Lineages kept after 1% more edges, {name}", share, "%", at_least=0.9)
        cm.delete_team(team)
    yield Figure(
        "Entities that moved after 1% more edges, mean",
        statistics.mean(moved.values()),
        "%",
        at_most=0.03,
        note=", ".join(f"{name} {share:.2%}" for name, share in moved.items()),
    )


def _drift(bench: Bench, name: str, graph: list[Pair]) -> Figure:
    team = bench.database.team(f"{name} growing by 20%", create=True)
    cut = round(len(graph) / 1.2)
    _add_and_detect(team, graph[:cut])
    runs = [_add_and_detect(team, graph[cut + step :: STEPS]) for step in range(STEPS)]
    last, full = runs[-1].modularity, _detect(team, full=True).modularity
    assert last is not None and full is not None
    cm.delete_team(team)
    refreshes = sum(run.mode == "refresh" for run in runs)
    return Figure(
        f"Modularity below a full run's after {STEPS} steps, {name}",
        full - last,
        at_most=0.01,
        note=f"{last:.4f} against {full:.4f}; {refreshes} of the steps were refreshes",
    )


def _speed(team: cm.Team, changes: Iterator[Callable[[], object]]) -> Iterator[Figure]:
    def timed_after_changes(*, full: bool) -> float:
        for change in itertools.islice(changes, SCATTERED_CHANGES):
            change()
        return _seconds(partial(_detect, team, full=full))

    full = timed_after_changes(full=True)
    refresh = statistics.median(timed_after_changes(full=False) for _ in range(3))
    yield Figure(
        f"A refresh of {SCATTERED_CHANGES} scattered changes in a million edges, times as fast",
        full / refresh,
        "×",
        at_least=30,
        note=f"{refresh:.2f} s against a full run's {full:.1f} s",
    )


def _under_writes(
    bench: Bench, team: cm.Team, changes: Iterator[Callable[[], object]]
) -> Iterator[Figure]:
    waits: list[float] = []
    with ThreadPoolExecutor(1) as thread:
        command = thread.submit(bench.command, "detect", "--full", "--team", team.name, "--json")
        started = time.monotonic()
        while not command.done():
            waits.append(_seconds(next(changes)))
            time.sleep(max(0, started + len(waits) / WRITES_PER_SECOND - time.monotonic()))
        seconds = time.monotonic() - started
    # The command fails, and so raises here, unless its run was published.
    attempts = command.result().json["attempts"]
    yield Figure(
        "The longest write while a million edges are run and published",
        1_000 * max(waits),
        "ms",
        at_most=500,
        note=f"{len(waits):,} writes in {seconds:.0f} s; published at attempt {attempts}",
    )


def _scattered_changes(team: cm.Team, edge_count: int) -> Iterator[Callable[[], object]]:
    chance = random.Random(0)
    while True:
        number = chance.randint(1, edge_count)
        yield partial(cm.retract, team, team.ids.format("rel", number))
        a, b = map(rows.entity_name, chance.sample(range(edge_count // graphs.EDGES_PER_NODE), 2))
        yield partial(cm.remember, team, [cm.Statement(a, rows.PREDICATES[0], b)])


def _shuffled_pairs(bench: Bench, name: str) -> list[Pair]:
    """A graph's statements, by the pair of entities that they join."""
    by_pair = defaultdict(list)
    with bench.public(f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            ends = (row.get(f"{end}_id") or row[end] for end in ("subject", "object"))
            by_pair[frozenset(ends)].append(cm.Statement(**row))
    pairs = list(by_pair.values())
    random.Random(0).shuffle(pairs)
    return pairs


def _add_and_detect(team: cm.Team, pairs: list[Pair]) -> cm.Run:
    cm.import_statements(team, itertools.chain.from_iterable(pairs))
    return _detect(team)


def _detect(team: cm.Team, *, full: bool = False) -> cm.Run:
    run = cm.detect(team, full=full)
    assert run.status == "completed", run.reason
    return run


def _seconds(action: Callable[[], object]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started
