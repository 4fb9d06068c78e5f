"""The cost of meaning

**Indexing** is `reindex`'s embedding, on one core: the generated graph's 200,000 names, and 2,000
notes of about 20 words.

**Latency** is that of `recall` in Python at the default limit, on the generated graphs with their
indexes complete. Each of 150 entities (as in the recall benchmark) is asked about in one step, in
other words than its predicate's, and in two steps. A fourth question names no entity. The model is
turned on and off in rounds, and each recall counts at its median.

**Memory** is the growth of one process that has recalled by meaning from 1,000 teams of 200 texts
each, at the default `MEANING_CACHE_MB` and at 4. Each has a copy of one team's vectors.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

import community_memory as cm
from benchmarks.harness import MILLION, Bench, Figure
from benchmarks.harness.rows import PREDICATES
from benchmarks.recall import SMALL, asked_about
from community_memory.database.statements import load_sql
from community_memory.search.meaning.choice import MODEL

SQL = load_sql(__file__)

ROUNDS = 3
NOTES = 2_000
TEAMS, TEXTS_PER_TEAM = 1_000, 200

_OTHER_WORDS = ("needs", "invokes", "watches", "looks after", "supersedes")
_WORDS = [
    "the",
    "build",
    "cache",
    "server",
    "release",
    "key",
    "queue",
    "fails",
    "slow",
    "after",
    "before",
    "when",
    "because",
    "nightly",
    "disk",
    "token",
    "expires",
    "restart",
    "deploy",
    "user",
    "report",
    "invoice",
    "timeout",
    "upgrade",
    "backup",
    "network",
    "login",
    "must",
    "never",
    "always",
]
_GROWTH = """
import json, psutil, community_memory as cm
from community_memory.search.meaning.copies import cached_bytes
first, *rest = cm.list_teams(cm.connect())
cm.recall(first, "Why is it sluggish?")
before = psutil.Process().memory_info().rss
for team in rest:
    cm.recall(team, "Why is it sluggish?", limit=1)
print(json.dumps([psutil.Process().memory_info().rss - before, cached_bytes()]))
"""


def run(bench: Bench) -> Iterator[Figure]:
    teams = {size: bench.generated(size).team for size in (SMALL, MILLION)}
    cm.reindex(teams[SMALL])
    yield Figure("Names embedded a second", _embedded_a_second(teams[MILLION]))
    notes = bench.database.team("notes", create=True)
    cm.import_statements(notes, _notes(NOTES))
    yield Figure("Notes embedded a second", _embedded_a_second(notes))

    asked = {size: _questions(size) for size in teams}
    rounds: dict[tuple[int, str], list[list[float]]] = {
        (SMALL, ""): [],
        (MILLION, "none"): [],
        (MILLION, ""): [],
    }
    for _ in range(ROUNDS):
        for (size, model), times in rounds.items():
            with patch.dict(os.environ, {MODEL: model}):
                times.append([_milliseconds(teams[size], text) for text in asked[size]])
    small, by_words, large = (
        float(np.percentile(np.median(times, axis=0), 95)) for times in rounds.values()
    )
    yield Figure("By words at a million, 95th percentile", by_words, "ms")
    yield Figure("With meaning at a million, 95th percentile", large, "ms")
    yield Figure("With meaning against words alone", large / by_words, "×", at_most=2)
    yield Figure("A million against 100,000", large / small, "×", at_most=3)
    with bench.separate() as apart:
        yield from _memory(apart)


def _embedded_a_second(team: cm.Team) -> float:
    seen: list[tuple[float, int]] = []
    cm.reindex(team, progress=lambda done, _: seen.append((time.perf_counter(), done)))
    (start, before), (end, after) = seen[0], seen[-1]
    return (after - before) / (end - start)


def _notes(count: int) -> list[cm.Statement]:
    chance = random.Random(0)
    return [cm.Statement(note=" ".join(chance.choices(_WORDS, k=20))) for _ in range(count)]


def _questions(size: int) -> list[str]:
    chance = random.Random(0)
    texts = []
    for name, predicate in asked_about(size):
        texts += [
            f"What {predicate} {name}?",
            f"What {chance.choice(_OTHER_WORDS)} {name}?",
            f"What {chance.choice(PREDICATES)} the owner of {name}?",
            " ".join(chance.sample(_WORDS, 4)),
        ]
    return texts


def _milliseconds(team: cm.Team, text: str) -> float:
    start = time.perf_counter()
    reply = cm.recall(team, text)
    elapsed = 1_000 * (time.perf_counter() - start)
    assert all(each.code != "meaning_unavailable" for each in reply.degradations), reply
    return elapsed


def _memory(bench: Bench) -> Iterator[Figure]:
    original = bench.database.team("team", create=True)
    cm.import_statements(original, _notes(TEXTS_PER_TEAM))
    cm.reindex(original)
    with original.transaction() as tx:
        rows = tx.row(SQL["read"])._asdict()
    for number in range(1, TEAMS):
        with bench.database.team(f"team {number}", create=True).transaction() as tx:
            tx.run(SQL["write"], **rows)
    for budget in (256, 4):
        environment = bench.environment | {"COMMUNITY_MEMORY_MEANING_CACHE_MB": str(budget)}
        printed = subprocess.check_output([sys.executable, "-c", _GROWTH], env=environment)
        grown, cached = (size / 2**20 for size in json.loads(printed))
        yield Figure(
            f"Vectors cached for {TEAMS:,} teams, of {budget} MB", cached, "MB", at_most=budget
        )
        yield Figure(f"The process's growth, with {budget} MB", grown, "MB")
