"""Each mock keeps to what its server documents, where that differs from the others."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import community_memory as cm
from community_memory.database.deadlines import deadline
from community_memory.scheduling.indexer import background_indexer
from community_memory.search.meaning import choice, models
from community_memory.search.meaning.patience import Patience
from tests.support.meaning import running_endpoint, vector_count
from tests.support.recall import codes
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

NOTE = "Authentication errors come from an expired signing certificate"
PARAPHRASE = "login keeps failing"
TOO_LONG = {
    "vLLM": (400, {"message": "This model's maximum context length is 512 tokens."}),
    "TEI": (413, {"message": "`inputs` must have less than 512 tokens. Given: 600"}),
    "llama.cpp": (500, {"error": {"message": "input is too large to process."}}),
}


@pytest.fixture
def endpoint(model, monkeypatch):
    with running_endpoint(monkeypatch) as server:
        yield server


def note(team, *texts):
    cm.import_statements(team, [cm.Statement("Log", "note", value=text) for text in texts])


def lunches(count):
    return [f"Lunch number {n} is at noon" for n in range(count)]


def values(team, query=PARAPHRASE):
    return [result.value for result in cm.recall(team, query).results]


def quota(endpoint, texts_a_minute, headers=None):
    """As Gemini's, it counts each text of a batch. Gives the times at which it refused."""
    spent, refused = {}, []

    def behave(texts):
        minute = endpoint.clock.now // 60
        if spent.get(minute, 0) + len(texts) > texts_a_minute:
            refused.append(endpoint.clock.now)
            return 429, [{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}], headers
        spent[minute] = spent.get(minute, 0) + len(texts)
        return None

    endpoint.behave = behave
    return refused


@pytest.mark.parametrize("server", TOO_LONG)
def test_only_the_text_that_is_too_long_is_cut(team, endpoint, server):
    endpoint.behave = lambda texts: max(map(len, texts)) > 150 and TOO_LONG[server]
    long = " and ".join([NOTE] * 7)
    note(team, *lunches(20), long, *lunches(40)[20:])
    cm.reindex(team)

    assert {*lunches(40), long[: len(long) // 4]} <= set(endpoint.texts)
    assert values(team) == [long]
    assert values(team, ", ".join([PARAPHRASE] * 10)) == [long]


@pytest.mark.parametrize(("status", "most_requests"), [(400, 2), (401, 2), (500, 2), (503, 1)])
def test_an_endpoint_that_refuses_everything_is_soon_left(team, endpoint, status, most_requests):
    endpoint.behave = lambda texts: (status, {"error": "No."})
    with pytest.raises(cm.Unavailable, match=f"status {status}"):
        cm.reindex(team)
    assert len(endpoint.requests) <= most_requests


@pytest.mark.parametrize("status", [403, 500])
def test_a_text_that_always_fails_holds_up_no_other(team, endpoint, status):
    endpoint.behave = lambda texts: "Ω" in "".join(texts) and (status, {})
    note(team, "Ω marks the end", *lunches(5), NOTE)
    cm.reindex(team)
    assert set(lunches(5)) <= set(endpoint.texts)
    assert (values(team), values(team, "marks")) == ([NOTE], ["Ω marks the end"])


def test_a_passing_failure_cuts_no_text(team, endpoint):
    note(team, "Lunch is at noon")
    cm.reindex(team)
    note(team, NOTE)
    failures = [(500, {})]
    endpoint.behave = lambda texts: failures and failures.pop()
    cm.reindex(team)
    assert not failures and NOTE in endpoint.texts


def test_one_teams_failure_degrades_no_other(team, other_team, endpoint):
    note(team, NOTE)
    cm.reindex(team)
    note(other_team, "Poison")
    endpoint.behave = lambda texts: "Poison" in texts and (503, {})
    with pytest.raises(cm.Unavailable):
        cm.reindex(other_team)
    assert values(team) == [NOTE]


@pytest.mark.parametrize("texts_a_minute", [100, 40])
def test_a_reindex_under_a_quota_pays_once_for_each_text(team, endpoint, texts_a_minute):
    refused = quota(endpoint, texts_a_minute)
    # Records of several passages, so that some are cut short in the middle.
    long = [" ".join(f"Item {n} of list {m} is here." for n in range(170)) for m in range(12)]
    note(team, *lunches(100), *long, NOTE)
    cm.reindex(team)

    assert refused and len(endpoint.texts) == len(set(endpoint.texts)) == vector_count(team) + 70
    endpoint.clock.sleep(60)
    assert values(team) == [NOTE]


def test_retry_after_is_waited_for(team, endpoint):
    refused = quota(endpoint, 100, {"Retry-After": "60"})
    note(team, *lunches(150))
    cm.reindex(team)
    assert refused == [0, 60] and set(lunches(150)) <= set(endpoint.texts)


def test_a_spent_quota_ends_a_reindex_and_stops_all_requests(team, endpoint):
    refused = quota(endpoint, 100, {"Retry-After": "3600"})
    note(team, *lunches(50))
    with pytest.raises(cm.Unavailable, match="429"):
        cm.reindex(team)
    endpoint.clock.sleep(3_000)
    assert codes(cm.recall(team, "midday meal", limit=1))[0] == "meaning_unavailable"
    assert (refused, vector_count(team)) == ([0], 16)


def test_a_worker_stores_what_it_got_and_has_other_workers_wait(team, endpoint):
    quota(endpoint, 100, {"Retry-After": "3600"})
    note(team, *lunches(50))

    def is_put_off():
        with team.transaction() as tx:
            return tx.value("SELECT next_turn_at > now() + interval '50 min' FROM search_state")

    with background_indexer(team.database):
        wait_until(is_put_off)
    assert vector_count(team) == 16


def test_a_recall_does_not_wait_while_a_worker_loads_the_model(team, endpoint, monkeypatch):
    note(team, NOTE)
    monkeypatch.setattr(Patience.RECALL, "request_seconds", 0.01)
    answer = threading.Event()
    endpoint.behave = lambda texts: answer.wait(20) and None
    with ThreadPoolExecutor() as pool, deadline(60):
        pool.submit(models.load_model)
        wait_until(lambda: endpoint.requests)
        reply = cm.recall(team, "certificate", limit=1)
        assert not endpoint.texts
        answer.set()
    assert (reply.results[0].value, codes(reply)) == (NOTE, ["meaning_unavailable"])


@pytest.mark.parametrize("ending", ["", "/", "/embeddings"])
def test_azure_gets_its_version_and_its_key(team, endpoint, monkeypatch, ending):
    base, query = "/openai/deployments/small", "?api-version=2024-10-21"
    endpoint.route = f"{base}/embeddings{query}"
    monkeypatch.setenv(choice.URL, endpoint.url.replace("/v1", base + ending + query))
    monkeypatch.setenv(choice.API_KEY, "s3cret")
    note(team, NOTE)
    assert values(team) == [NOTE]
    assert {headers["api-key"] for headers, _ in endpoint.requests} == {"s3cret"}
