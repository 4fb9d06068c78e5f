"""Every budget ends a run as too_large, names its setting, and leaves nothing behind."""

import random
import time

import pytest

import community_memory as cm
from community_memory.detection import budget, full, snapshot
from tests.support.runs import all_rows, at_phase, clique, completed, link, load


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
