"""Read replicas

A primary and one streaming replica hold a generated graph of 100,000 relationships. The same
recalls, with clues, are made in Python without `READ_DATABASE_URL` and with it, in alternate
rounds. **Work** is the processor time of all the primary's processes. In the mixed load, every
twentieth request is a write to the team that is being read, and the next recall follows at once.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import psutil

import community_memory as cm
from benchmarks.harness import Bench, Figure
from benchmarks.harness.graphs import EDGES_PER_NODE
from benchmarks.harness.rows import PREDICATES, entity_name
from tests.support.replication import Node, replicated

EDGES = 100_000
REQUESTS = 200
ROUNDS = 3
LOADS = {"recalls alone": None, "one write in twenty": 20}


def run(bench: Bench) -> Iterator[Figure]:
    folder = bench.folder / "replicas"
    folder.mkdir(mode=0o711)
    with (
        replicated(folder) as servers,
        cm.Database(servers.url) as alone,
        cm.Database(servers.url, read_url=servers.standby.url) as helped,
    ):
        team = alone.team(create=True)
        cm.import_files(team, [bench.csv(EDGES)])
        cm.detect(team)
        servers.primary.run(
            "vacuumdb", "--analyze", "--all", "-h", str(servers.primary.sockets), "-U", "postgres"
        )
        servers.catch_up()
        teams = {"alone": team, "helped": helped.team()}
        for each in teams.values():
            _requests(each, None)  # Warms both servers' caches.
        for load, write_every in LOADS.items():
            work, elapsed = Counter[str](), Counter[str]()
            for _ in range(ROUNDS):
                for name, each in teams.items():
                    before, started = _processor_seconds(servers.primary), time.perf_counter()
                    _requests(each, write_every)
                    elapsed[name] += time.perf_counter() - started
                    work[name] += _processor_seconds(servers.primary) - before
            moved = 1 - work["helped"] / work["alone"]
            yield Figure(f"The primary's work that moves, {load}", moved, "%")
            slower = elapsed["helped"] / elapsed["alone"]
            yield Figure(f"Time with a replica against without, {load}", slower, "×")


def _requests(team: cm.Team, write_every: int | None) -> None:
    for number in range(REQUESTS):
        name = entity_name(number * (EDGES // EDGES_PER_NODE) // REQUESTS)
        if write_every and number % write_every == 0:
            cm.remember(team, [cm.Statement(name, "was read at", value=str(time.time_ns()))])
        elif not cm.recall(team, f"What {PREDICATES[number % len(PREDICATES)]} {name}?").results:
            raise AssertionError(f"Nothing was recalled of {name}")


def _processor_seconds(node: Node) -> float:
    seconds = 0.0
    for process in node.processes():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # Its own, and its ended children's.
    return seconds
