"""Every budget ends a run as too_large, names its setting, and leaves nothing behind."""

import random
import time
from types import SimpleNamespace

import pytest

import community_memory as cm
from community_memory.detection import budget, full, meter, snapshot
from community_memory.detection.outcomes import Stale, TooLarge
from tests.support.runs import all_rows, at_phase, clique, completed, link, load

pytestmark = pytest.mark.slow


def refused(team, setting, **options):
    before = all_rows(team)
    run = cm.detect(team, **options)
    assert (run.status, run.estimate["exceeded"]) == ("too_large", setting)
    assert f"{setting} is {getattr(cm.get_settings(team), setting):,}" in run.reason
    assert all_rows(team) == before
    return run


@pytest.mark.parametrize(("setting", "exactly"), [("max_nodes", 4), ("max_edges", 6)])
def test_counts_refer_to_the_collapsed_graph_which_passes_exactly_at_a_budget(
    team, setting, exactly
):
    for profile in ("ann", "bob"):
        link(team, *clique("a", 4), profile=profile)
    link(team, ("unsure", "also unsure"), tier="candidate")

    cm.update_settings(team, **{setting: exactly - 1})
    run = refused(team, setting)
    assert (run.node_count, run.edge_count) == (4, 6)
    assert f"has {exactly} " in run.reason
    assert "stream" not in run.phase_seconds

    cm.update_settings(team, **{setting: exactly})
    completed(team)


@pytest.mark.parametrize("written_meanwhile", [False, True])
def test_a_refusal_counts_exactly_what_its_snapshot_held(team, monkeypatch, written_meanwhile):
    link(team, *((f"a{n}", f"a{n + 1}") for n in range(150)))
    cm.update_settings(team, max_nodes=100)
    count = budget.count

    def write_and_count(*arguments):
        if written_meanwhile:
            link(team, ("late", "later"))
        count(*arguments)

    monkeypatch.setattr(budget, "count", write_and_count)
    run = refused(team, "max_nodes")
    assert (run.node_count, run.edge_count) == (151, 150)


def test_a_lowered_budget_stops_a_renewal_and_a_refresh(team):
    link(team, *clique("a", 4))
    completed(team)

    cm.update_settings(team, max_nodes=3)
    refused(team, "max_nodes")

    cm.update_settings(team, max_nodes=4)
    link(team, ("a0", "one more"))
    assert refused(team, "max_nodes").node_count == 5


def test_estimated_memory_refuses_a_graph_before_it_is_loaded(team):
    link(team, ("a", "b"))
    cm.update_settings(team, max_memory_mb=1)

    run = refused(team, "max_memory_mb")

    assert f"{run.estimate['memory_mb']:,} MB" in run.reason
    assert run.peak_memory_mb is None


def test_a_child_that_really_exceeds_its_memory_ends_the_run(team, monkeypatch):
    monkeypatch.setattr(budget, "estimate_memory_mb", lambda nodes, edges: 0)
    chance = random.Random(0)
    load(team, ((n, chance.randrange(2_000)) for n in range(2_000)))
    cm.update_settings(team, max_memory_mb=10)

    assert refused(team, "max_memory_mb").peak_memory_mb > 10


def test_a_run_that_is_out_of_time_discards_what_it_staged(team):
    link(team, *clique("a", 4))
    cm.update_settings(team, timeout_seconds=2)

    refused(team, "timeout_seconds", on_phase=at_phase("publish", lambda: time.sleep(2)))


def test_a_child_that_really_passes_its_deadline_ends_the_run(team, monkeypatch):
    def endless(graph, configuration, limits, cancelled):
        return full.isolation.run_capped("time:sleep", (600,), limits, cancelled=cancelled)

    monkeypatch.setattr(full.isolation, "cluster", endless)
    link(team, ("a", "b"))
    cm.update_settings(team, timeout_seconds=1)

    refused(team, "timeout_seconds")


def test_the_server_stops_a_stream_that_is_too_slow(team, monkeypatch):
    link(team, ("a", "b"))
    cm.update_settings(team, stream_timeout_seconds=1)
    slow = snapshot.SQL["page"].replace("WHERE", ", pg_sleep(600) WHERE")
    monkeypatch.setitem(snapshot.SQL, "page", slow)

    refused(team, "stream_timeout_seconds")


def test_a_wait_for_a_locked_table_is_not_blamed_on_the_graph(team):
    link(team, ("a", "b"))
    cm.update_settings(team, stream_timeout_seconds=1)

    with team.transaction() as tx:
        run = cm.detect(team, on_phase=at_phase("stream", lambda: tx.run("LOCK TABLE entity")))

    assert (run.status, run.reason) == ("stale", meter.LOCKED_OUT.reason)


@pytest.mark.parametrize(("waited", "outcome"), [(6, Stale), (1, TooLarge)])
def test_an_overrun_is_too_large_only_if_the_work_alone_was(monkeypatch, waited, outcome):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(meter, "time", clock)
    readings = meter.Meter(cm.Settings(timeout_seconds=10))
    with readings.waiting():
        clock.monotonic = lambda: waited
    clock.monotonic = lambda: 12

    assert isinstance(readings.overrun(), outcome)
