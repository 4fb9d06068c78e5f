"""Prometheus metrics for one team or for the deployment. No label names a team or holds text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
    SummaryMetricFamily,
)

from community_memory.database.connection import Database
from community_memory.database.scope import Queries, Team
from community_memory.database.statements import load_sql
from community_memory.telemetry.clues import save_clue_counts
from community_memory.telemetry.counters import RUN_SECONDS_BOUNDS

SQL = load_sql(__file__)

# Each is shown from zero, so that a rate sees its first step.
_OUTCOMES = ("completed", "too_large", "stale", "failed")
_MODES = ("full", "refresh", "renewal", "summaries")
_BYTES_PER_MB = 2**20


def team_metrics(team: Team) -> bytes:
    save_clue_counts(team.database)
    with team.transaction(snapshot=True) as tx:
        figures = _read(tx, team.id)
    return generate_latest(figures)


def deployment_metrics(database: Database) -> bytes:
    save_clue_counts(database)
    with database.system("read metrics") as queries:
        figures = _read(queries, None)
    return generate_latest(figures)


@dataclass(frozen=True, slots=True)
class _Figures:
    totals: dict[str, dict[str, float]]
    queue: Any

    def collect(self) -> Iterator[Metric]:
        yield self._counter("runs", "Runs that have ended.", "outcomes", "outcome", _OUTCOMES)
        yield self._counter("completed_runs", "Completed runs.", "modes", "mode", _MODES)
        yield self._run_seconds()
        yield self._phase_seconds()
        for kind in ("estimated", "observed"):
            yield _gauge(
                f"{kind}_memory_bytes",
                f"The {kind} peak memory of a team's last run; across teams, the highest.",
                self.totals["last"].get(f"{kind}_mb", 0) * _BYTES_PER_MB,
            )
        queue = self.queue
        yield _gauge("teams", "Teams.", queue.teams)
        yield _gauge("due_teams", "Teams waiting for a run or a worker's look.", queue.due_teams)
        yield _gauge("lag_seconds", "How long the longest has been waiting.", queue.lag_seconds)
        yield _gauge("running_teams", "Teams that a worker or command has leased.", queue.leases)
        for fate, text in (("served", "Clues served."), ("withheld", "Clues withheld as stale.")):
            value = self.totals["clues"].get(fate, 0)
            yield CounterMetricFamily(f"community_memory_clues_{fate}", text, value)

    def _counter(
        self, name: str, text: str, total: str, label: str, values: tuple[str, ...]
    ) -> Metric:
        family = CounterMetricFamily(f"community_memory_{name}", text, labels=[label])
        for value in values:
            family.add_metric([value], self.totals[total].get(value, 0))
        return family

    def _run_seconds(self) -> Metric:
        bounds = [*map(str, RUN_SECONDS_BOUNDS), "+Inf"]
        counts = [self.totals["run_bucket"].get(str(place), 0) for place in range(len(bounds))]
        return HistogramMetricFamily(
            "community_memory_run_seconds",
            "From a run's start to its outcome.",
            buckets=list(zip(bounds, accumulate(counts), strict=True)),
            sum_value=self.totals["run_seconds"].get("", 0),
        )

    def _phase_seconds(self) -> Metric:
        family = SummaryMetricFamily(
            "community_memory_phase_seconds", "Time in each phase of a run.", labels=["phase"]
        )
        for phase, count in sorted(self.totals["phase_count"].items()):
            family.add_metric([phase], int(count), self.totals["phase_seconds"][phase])
        return family


def _gauge(name: str, text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"community_memory_{name}", text, value)


def _read(queries: Queries, team: int | None) -> _Figures:
    totals: dict[str, dict[str, float]] = defaultdict(dict)
    for row in queries.rows(SQL["totals"], team=team):
        totals[row.name][row.label] = row.value
    return _Figures(totals, queries.row(SQL["queue"], team=team))
