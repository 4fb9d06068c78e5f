"""The portal's pages

Each page is fetched over HTTP from `serve --no-worker`, for codex-s and for the million
edges in turn. A figure is the ratio of the two medians. The community page is that of each team's
largest community, and the entity, the search and the recall are of its first member. On the million
edges the comparison leaves out what reads every member, until asked for it.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

import community_memory as cm
from benchmarks.harness import MILLION, Bench, Figure
from community_memory.access.sessions import begin_session
from community_memory.portal.visits import COOKIE

FETCHES = 15


def run(bench: Bench) -> Iterator[Figure]:
    teams = bench.real("codex-s").team, bench.generated(MILLION).team
    with (
        _serving(bench) as address,
        _signed_in(address, teams[0]) as small,
        _signed_in(address, teams[1]) as large,
    ):
        small_paths, large_paths = map(_paths, teams)
        for page in small_paths:
            pairs = [
                (_fetch_ms(small, small_paths[page]), _fetch_ms(large, large_paths[page]))
                for _ in range(FETCHES)
            ]
            small_ms, large_ms = map(statistics.median, zip(*pairs, strict=True))
            yield Figure(
                f"{page}: a million edges against codex-s",
                large_ms / small_ms,
                "×",
                at_most=3,
                note=f"{large_ms:.0f} ms against {small_ms:.0f} ms",
            )


def _paths(team: cm.Team) -> dict[str, str]:
    largest = cm.list_communities(team, level=0, limit=1)[0]
    member = cm.list_members(team, largest.community_id, limit=1)[0]
    name = member.name
    source = cm.list_community_sources(team, largest.community_id, limit=1)[0]
    return {
        "Overview": "/",
        "Community": f"/communities/{largest.community_id}",
        "Entity": f"/entities/{member.entity_id}",
        "Relationship": f"/relationships/{source.relationship_id}",
        "Search": str(httpx.URL("/search", params={"q": name})),
        "Recall": str(httpx.URL("/recall", params={"q": name})),
        "Runs": "/runs",
        "One run": f"/runs/{largest.run_id}",
        "Comparison": f"/runs/compare?a={largest.run_id}&b={largest.run_id}",
        "Conflicts": "/conflicts",
        "Settings": "/settings",
    }


def _fetch_ms(client: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - started)


@contextmanager
def _signed_in(address: str, team: cm.Team) -> Iterator[httpx.Client]:
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        client.cookies[COOKIE] = begin_session(team, None)
        yield client


@contextmanager
def _serving(bench: Bench) -> Iterator[str]:
    """Gives the address of a ``serve`` in a process of its own."""
    command = [sys.executable, "-m", "community_memory", "serve", "--no-worker", "--port", "0"]
    with subprocess.Popen(
        command, env=bench.environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(
                line.split()[1] for line in server.stderr or () if line.startswith("Portal:")
            )
        finally:
            server.terminate()
