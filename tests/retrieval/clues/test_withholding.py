"""Recall withholds exactly the stale communities, says so, and makes the team due."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import community_memory as cm
from community_memory.detection.lease import acquire
from tests.support.knowledge import one
from tests.support.provider import running_provider
from tests.support.recall import codes, groups, names
from tests.support.scheduling import execute, take_turns
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def source(team):
    return one(team, "Invoicer", "calls", "Ledger").relationship_id


def age(team):
    execute(team, "UPDATE run SET completed_at = completed_at - interval '2 days'")


def is_due(team):
    with team.transaction() as tx:
        return tx.value("SELECT check_at <= now() FROM due")


def assert_withheld(team, *, only_billing):
    # Whatever the change itself did, it must be the recall that calls a worker.
    execute(team, "UPDATE due SET check_at = now() + interval '1 day', due_at = NULL")
    elsewhere = cm.recall(team, "Crawler")
    if only_billing:
        assert (len(elsewhere.clues), codes(elsewhere), is_due(team)) == (1, [], False)
    else:
        assert (elsewhere.clues, codes(elsewhere)) == ((), ["communities_stale"])

    reply = cm.recall(team, "Tariffs")
    assert (len(reply.results), reply.clues, codes(reply)) == (4, (), ["communities_stale"])
    assert codes(cm.fill(team, ["Tariffs"], 3)) == ["communities_stale"]
    assert is_due(team)

    take_turns(team.database)
    reply = cm.recall(team, "Tariffs")
    assert reply.clues and codes(reply) == []


LOCAL_CHANGES = {
    "retraction": lambda team: cm.retract(team, source(team)),
    "supersession": lambda team: one(team, "Invoicer", "feeds", "Ledger", supersedes=source(team)),
    "new version": lambda team: one(team, "Invoicer", "calls", "Ledger", source="wiki"),
    "conflict": lambda team: one(
        team, "Invoicer", "calls", "Ledger", polarity="negative", profile="doubter"
    ),
    "rename": lambda team: cm.rename_entity(team, "Dunning", "Reminders"),
    "purge": lambda team: cm.purge(team, source(team)),
}
GLOBAL_CHANGES = {"age": age, "configuration": lambda team: cm.update_settings(team, seed=7)}


@pytest.mark.parametrize("way", [*LOCAL_CHANGES, *GLOBAL_CHANGES])
def test_each_way_to_go_stale(team, way):
    groups(team)
    cm.detect(team)
    (LOCAL_CHANGES | GLOBAL_CHANGES)[way](team)
    assert_withheld(team, only_billing=way in LOCAL_CHANGES)


def test_a_source_that_lapses_with_the_clock(team):
    def seconds_from_now(seconds):
        with team.transaction() as tx:
            return tx.value("SELECT now() + %(seconds)s * interval '1s'", seconds=seconds)

    groups(team)
    # On a busy machine the run may start after the lapse, and so not use the source.
    for seconds in (1, 4, 16, 64):
        end = seconds_from_now(seconds)
        one(team, "Invoicer", "audits", "Ledger", valid_to=end)
        if cm.detect(team).completed_at < end:
            break
    wait_until(lambda: seconds_from_now(0) > end)
    assert_withheld(team, only_billing=True)


def test_a_stale_neighbour_is_withheld_and_the_fresh_one_offered(team):
    groups(team, bridged=True)
    cm.detect(team)
    cm.rename_entity(team, "Snippets", "Previews")
    reply = cm.recall(team, "Invoicer")
    assert [names(clue)[0] for clue in reply.clues] == ["Dunning"]
    assert codes(reply) == ["communities_stale"]


def test_the_command_line_renews_an_aged_out_team(team, cli):
    groups(team)
    cm.detect(team)
    age(team)
    assert cm.recall(team, "Ledger").clues == ()

    reply = json.loads(cli("recall", "Ledger", "--json").stdout)

    renewal, _ = cm.list_runs(team)
    assert renewal.mode == "renewal"
    assert [clue["run_id"] for clue in reply["clues"]] == [renewal.run_id]
    assert cm.recall(team, "Ledger", renew=True).clues
    assert len(cm.list_runs(team)) == 2


@pytest.fixture
def aged(team):
    groups(team)
    cm.detect(team)
    age(team)


def assert_not_renewed(team):
    assert codes(cm.recall(team, "Ledger", renew=True)) == ["communities_stale"]
    assert len(cm.list_runs(team)) == 1


def test_a_recall_never_clusters_a_team_that_has_changed(team, aged):
    one(team, "Kiosk", "calls", "Printer")
    assert_not_renewed(team)


def test_a_recall_never_renews_across_a_validity_boundary(team):
    groups(team)
    one(team, "Kiosk", "calls", "Printer", valid_from="2020-01-01")
    cm.detect(team)
    age(team)
    execute(team, "UPDATE run SET valid_at = '2019-01-01', next_boundary_at = '2020-01-01'")
    assert_not_renewed(team)


@contextmanager
def importing(team):
    with team.transaction() as tx:
        tx.lock_team()
        yield


@pytest.mark.parametrize("busy", [acquire, importing])
def test_a_renewal_waits_for_neither_a_run_nor_a_write(team, aged, busy):
    with ThreadPoolExecutor(1) as pool, busy(team):
        pool.submit(assert_not_renewed, team).result(timeout=20)
    assert cm.recall(team, "Ledger", renew=True).clues


def test_a_renewal_calls_no_provider_and_needs_no_budget(team, aged):
    cm.update_settings(team, summary_generator="provider")
    with running_provider() as provider:
        assert cm.recall(team, "Ledger", renew=True).clues
        age(team)
        cm.update_settings(team, max_edges=5)
        assert cm.recall(team, "Ledger", renew=True).clues
        assert provider.requests == []
        assert [run.mode for run in cm.list_runs(team)] == ["renewal", "renewal", "full"]

        cm.update_settings(team, max_edges=100)
        assert cm.detect(team).mode == "summaries"


def test_a_late_mirror_is_told_to_wait_for_a_sync(team, monkeypatch):
    groups(team)
    cm.detect(team)
    monkeypatch.setattr("community_memory.communities.freshness.mirror_is_stale", lambda *_: True)
    [degradation] = cm.recall(team, "Ledger").degradations
    assert "until the next sync" in degradation.message
