import pytest

import community_memory as cm
from community_memory.scheduling.worker import background_worker
from community_memory.summaries.provider.estimate import estimate_summaries
from community_memory.summaries.report import summaries_due_at
from tests.support.knowledge import one
from tests.support.summaries import kinds, nested_groups, stars, state, texts
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def asked(provider):
    """The first member of each community asked about since the last look."""
    names = [request.names[0] for request in provider.requests]
    provider.requests.clear()
    return names


def test_an_unchanged_team_makes_no_new_calls(team, provider):
    state(team, nested_groups(5))
    cm.update_settings(team, max_community_size=12)
    run = cm.detect(team)
    before = texts(team)
    assert len(asked(provider)) == run.summaries["calls"] == run.community_count
    assert set(kinds(team)) == {"provider"}
    for full in (False, True):
        assert cm.detect(team, full=full).summaries["calls"] == 0
        assert texts(team) == before
    assert asked(provider) == []


def test_a_refresh_calls_only_where_the_input_changed(team, provider):
    state(team, stars(*[4] * 20))
    cm.detect(team)
    asked(provider)
    one(team, "Newcomer", "uses", "Hub1")
    # A new source, but the same triple.
    one(team, "Spoke2.0", "depends on", "Hub2", profile="echo")
    assert cm.detect(team).mode == "refresh"
    assert asked(provider) == ["Hub1"]
    assert set(kinds(team)) == {"provider"}


def test_a_stale_retry_makes_no_new_calls(team, provider):
    def behave(request):
        if len(provider.requests) == 1:
            one(team, "Newcomer", "uses", "Hub1")
        request.answer()

    provider.behave = behave
    state(team, stars(5, 3, 2))
    run = cm.detect(team)
    assert (run.status, run.attempts > 1) == ("completed", True)
    assert asked(provider) == ["Hub0", "Hub1", "Hub2"]
    assert kinds(team) == ["provider", "deterministic", "provider"]
    assert (run.summaries["calls"], run.summaries["pending"]) == (3, 1)


def test_the_cache_is_the_teams_own(team, other_team, provider):
    for each in (team, other_team):
        state(each, stars(2))
        cm.update_settings(each, summary_generator="provider")
        cm.detect(each)
    assert asked(provider) == ["Hub0", "Hub0"]


@pytest.mark.parametrize(("name", "value"), [("MODEL", "tiny-2"), ("MAX_REPLY_TOKENS", "900")])
def test_another_model_or_contract_asks_again(team, provider, monkeypatch, name, value):
    state(team, stars(2))
    cm.detect(team)
    monkeypatch.setenv(f"COMMUNITY_MEMORY_PROVIDER_{name}", value)
    assert cm.detect(team).mode == "summaries"
    assert asked(provider) == ["Hub0", "Hub0"]


def test_switching_the_generator_off_and_on_costs_nothing(team, provider):
    state(team, stars(2))
    cm.detect(team)
    for generator in ("deterministic", "provider"):
        cm.update_settings(team, summary_generator=generator)
        assert cm.detect(team).mode == "summaries"
        assert kinds(team) == [generator]
    assert asked(provider) == ["Hub0"]


def test_the_largest_come_first_and_the_rest_arrive_in_summaries_runs(team, provider):
    state(team, stars(1, 4, 2, 3))
    settings = cm.update_settings(team, provider_max_calls=3)
    first = cm.detect(team)
    before = cm.list_communities(team)
    assert asked(provider) == ["Hub1", "Hub3", "Hub2"]
    assert (first.summaries["stopped"], first.summaries["pending"]) == ("provider_max_calls", 1)
    assert summaries_due_at(first.summaries, settings, first.completed_at) == first.completed_at

    second = cm.detect(team)
    assert (second.mode, asked(provider)) == ("summaries", ["Hub0"])
    assert "cluster" not in second.phase_seconds
    assert kinds(team) == ["provider"] * 4
    assert [c.community_id for c in cm.list_communities(team)] == [c.community_id for c in before]
    assert texts(team, run_id=first.run_id) == [(c.title, c.summary) for c in before]
    assert summaries_due_at(second.summaries, settings, second.completed_at) is None


def test_a_worker_fetches_the_pending_summaries_unasked(database, team, provider):
    state(team, stars(2, 1))
    cm.update_settings(team, provider_max_calls=1, window_seconds=1, jitter_seconds=0)
    assert cm.detect(team).summaries["pending"] == 1
    with background_worker(database):
        wait_until(lambda: kinds(team) == ["provider"] * 2)
    assert [run.mode for run in cm.list_runs(team)] == ["summaries", "full"]
    assert asked(provider) == ["Hub0", "Hub1"]


@pytest.mark.parametrize("reported", [1_000, None])
def test_the_token_cap_holds_whether_or_not_usage_is_reported(team, provider, reported):
    provider.behave = lambda r: r.answer(tokens=reported)
    state(team, stars(*[1] * 10))
    cm.update_settings(team, provider_max_tokens=3_500, provider_concurrency=8)
    report = cm.detect(team).summaries
    assert (len(asked(provider)), report["stopped"]) == (3, "provider_max_tokens")
    assert 2_500 < report["tokens"] <= 3_500


def test_the_estimate_sends_nothing_and_matches_the_run(team, provider):
    provider.behave = lambda r: r.answer(tokens=None)
    state(team, stars(*[2] * 5))
    cm.update_settings(team, provider_max_calls=2)
    cm.detect(team, call_provider=False)
    estimate = estimate_summaries(team)
    assert asked(provider) == []
    assert (estimate.communities, estimate.cached, estimate.calls) == (5, 0, 5)
    report = cm.detect(team).summaries
    assert (estimate.calls_per_run, estimate.tokens_per_run) == (report["calls"], report["tokens"])
    assert estimate_summaries(team).cached == 2


def test_a_run_that_is_not_published_calls_nobody(team, provider):
    state(team, stars(2))
    assert cm.detect(team, trial={"resolution": 2}).status == "completed"
    assert asked(provider) == []
