"""Whatever a provider does, the run completes and each community has a summary."""

import signal
import sys
import threading
import time
from collections import Counter
from datetime import timedelta
from email.utils import formatdate

import psycopg
import pytest

import community_memory as cm
from community_memory.summaries.deterministic.prose import MAX_SUMMARY_CHARS
from community_memory.summaries.provider.calls import FAULTS_UNTIL_DOWN, MAX_RETRIES
from community_memory.summaries.provider.endpoint import DEFAULT_MAX_REPLY_TOKENS
from community_memory.summaries.report import summaries_due_at
from tests.support.provider import API_KEY, Request
from tests.support.summaries import everything_stored, kinds, stars, state, texts

pytestmark = pytest.mark.slow

DETERMINISTIC = [("Hub0 and Spoke0.0", "Connects Hub0 and Spoke0.0. Spoke0.0 depends on Hub0.")]

BAD_ANSWERS = {
    "prose": ("not_json", lambda r: r.say("Sure! This group is about hubs.")),
    "deep nesting": ("not_json", lambda r: r.say("[" * 50_000)),
    "null content": ("empty", lambda r: r.say(None)),
    "null choice": ("empty", lambda r: r.send(200, {"choices": [None]})),
    "no choice": ("empty", lambda r: r.send(200, {"choices": []})),
    "blank title": ("empty", lambda r: r.answer(title=" ")),
    "refusal": ("refusal", lambda r: r.say(None, refusal="I can't help with that.")),
    "filter": ("refusal", lambda r: r.say("", finish_reason="content_filter")),
    "out of tokens": ("truncated", lambda r: r.say('{"title": "Hu', finish_reason="length")),
    "full context": ("truncated", lambda r: r.say('{"title": "Hu', finish_reason="model_length")),
    "filtered question": ("refusal", lambda r: r.refuse(400, code="content_filter", type=None)),
    "fenced prose": ("not_json", lambda r: r.say("```\nAbout hubs.\n```")),
    "fenced extra": ("invalid", lambda r: r.say(f"```json\n{r.reply(owner='Mars')}\n```")),
    "cut at the limit": ("truncated", lambda r: r.answer(summary="x" * MAX_SUMMARY_CHARS)),
    "too long": ("invalid", lambda r: r.answer(summary="x" * (MAX_SUMMARY_CHARS + 1))),
    "new connection": ("invalid", lambda r: r.answer(connections=[["Hub0", "owns", "Mars"]])),
    "wrong type": ("invalid", lambda r: r.answer(members=["1"])),
    "control code": ("invalid", lambda r: r.answer(title="\x1b[2J\x00")),
    "repeats the key": ("invalid", lambda r: r.answer(summary=r.headers["authorization"])),
    "unsent member": ("unknown_reference", lambda r: r.answer(members=[3])),
    "unsent triple": ("unknown_reference", lambda r: r.answer(triples=[0])),
    "unsent address": ("unknown_reference", lambda r: r.answer(summary="See https://x.invalid")),
}
TRIES = 1 + MAX_RETRIES
FAULTS = {
    "401": ("unauthorised", 1, lambda r: r.send(401, {"error": {"message": f"Bad {API_KEY}"}})),
    "404": ("not_found", 1, lambda r: r.send(404, b"")),
    "400": ("bad_request", 1, lambda r: r.send(400, {"error": None})),
    "redirect": ("bad_request", 1, lambda r: r.send(307, b"", location="/elsewhere")),
    "429": ("rate_limited", TRIES, lambda r: r.send(429, {}, retry_after="soon")),
    "500": ("server_error", TRIES, lambda r: r.send(500, b"\xff")),
    "no quota": ("out_of_quota", 1, lambda r: r.refuse(429, code="insufficient_quota")),
    "broke off": ("server_error", TRIES, lambda r: r.say('{"title": "Hu', finish_reason="error")),
    "error in a 200": (
        "server_error",
        TRIES,
        lambda r: r.send(200, {"choices": [], "error": {"code": 502, "message": "Model down"}}),
    ),
    "hangs up": ("unreachable", TRIES, lambda r: None),
    "web page": ("bad_response", 1, lambda r: r.send(200, b"<html>", content_type="text/html")),
    "endless body": ("oversized", 1, lambda r: r.pour(200, b" " * 65_536)),
    "endless error": ("oversized", 1, lambda r: r.pour(500, b" " * 65_536)),
}


def due_after(team, run):
    due = summaries_due_at(run.summaries, cm.get_settings(team), run.completed_at)
    return due and due - run.completed_at


def test_a_bad_answer_is_counted_and_not_paid_for_again(team, provider):
    provider.behave = lambda request: BAD_ANSWERS[request.names[0]][1](request)
    state(team, [(case, "uses", f"~{case}") for case in BAD_ANSWERS])
    run = cm.detect(team)
    assert run.status == "completed"
    assert run.summaries["failures"] == Counter(reason for reason, _ in BAD_ANSWERS.values())
    assert {
        community.title: community.summary_generator["fallback"]["reason"]
        for community in cm.list_communities(team)
    } == {f"{case} and ~{case}": reason for case, (reason, _) in BAD_ANSWERS.items()}
    assert set(kinds(team)) == {"deterministic"}
    assert due_after(team, run) is None
    cm.detect(team, full=True)
    assert len(provider.requests) == len(BAD_ANSWERS)


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_counted_and_asked_again_by_a_later_run(team, provider, case):
    reason, requests, provider.behave = FAULTS[case]
    state(team, stars(1))
    run = cm.detect(team)
    assert (run.status, run.summaries["failures"]) == ("completed", {reason: 1})
    assert run.summaries["calls"] == len(provider.requests) == requests
    assert texts(team) == DETERMINISTIC
    assert API_KEY not in everything_stored(team)
    provider.behave = Request.answer
    assert cm.detect(team).mode == "summaries"
    assert kinds(team) == ["provider"]


@pytest.mark.parametrize("behave", [Request.hang, lambda r: r.pour(200, b" ", pause=0.02)])
def test_a_hang_or_a_trickle_ends_at_the_timeout(team, provider, monkeypatch, behave):
    monkeypatch.setenv("COMMUNITY_MEMORY_PROVIDER_TIMEOUT_SECONDS", "0.3")
    provider.behave = behave
    state(team, stars(1))
    assert cm.detect(team).summaries["failures"] == {"timeout": 1}
    assert texts(team) == DETERMINISTIC


def test_the_runs_time_cap_ends_a_call_in_flight(team, provider):
    provider.behave = Request.hang
    state(team, stars(2, 1))
    cm.update_settings(team, provider_max_seconds=1)
    report = cm.detect(team).summaries
    assert (report["stopped"], report["pending"]) == ("provider_max_seconds", 2)


@pytest.mark.parametrize(("status", "requests"), [(500, FAULTS_UNTIL_DOWN * TRIES), (401, 1)])
def test_a_provider_that_is_down_is_left_alone(team, provider, status, requests):
    provider.behave = lambda r: r.send(status, {})
    state(team, stars(*[2] * 40))
    run = cm.detect(team)
    assert len(provider.requests) == requests
    assert (run.summaries["stopped"], run.summaries["pending"]) == ("provider_down", 40)
    assert due_after(team, run) == timedelta(minutes=5)


def test_an_empty_account_stops_the_run_at_the_first_call(team, provider):
    provider.behave = lambda r: r.refuse(
        429, type="insufficient_quota", code="credit_balance_exhausted"
    )
    state(team, stars(*[1] * 5))
    report = cm.detect(team).summaries
    assert (report["failures"], report["pending"]) == ({"out_of_quota": 1}, 5)
    assert len(provider.requests) == 1


def test_an_answer_that_broke_off_counts_against_the_token_cap(team, provider):
    provider.behave = lambda r: r.say("", finish_reason="error")
    state(team, stars(1))
    assert cm.detect(team).summaries["tokens"] > TRIES * DEFAULT_MAX_REPLY_TOKENS


def test_ctrl_c_keeps_the_answers_that_were_paid_for(team, provider):
    def behave(request):
        if len(provider.requests) != 4:
            return request.answer()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return request.hang()

    provider.behave = behave
    state(team, stars(*[1] * 5))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            cm.detect(team)
    finally:
        signal.signal(signal.SIGINT, handler)
    report = cm.detect(team).summaries
    assert (report["cached"], report["calls"]) == (3, 2)


def test_a_lease_lost_during_a_call_is_reported_as_that(team, provider):
    def behave(request):
        with team.transaction() as tx:
            tx.run("DELETE FROM lease WHERE team_id = %(team)s")
        request.answer()

    provider.behave = behave
    state(team, stars(1))
    with pytest.raises(cm.Unavailable, match="lost its lease"):
        cm.detect(team)
    assert "Around" not in everything_stored(team, "provider_reply")


def test_workers_wait_ever_longer_for_a_provider_that_stays_down(team, provider):
    provider.behave = lambda r: r.send(401, {})
    state(team, stars(*[1] * 5))
    waits = [due_after(team, cm.detect(team)) for _ in range(3)]
    assert waits == [timedelta(minutes=minutes) for minutes in (5, 10, 20)]


def test_an_outage_does_not_send_the_largest_to_the_back(team, provider):
    provider.behave = lambda r: r.send(401, {})
    state(team, stars(3, *[1] * 20))
    cm.update_settings(team, provider_max_calls=10)
    cm.detect(team)
    provider.behave = Request.answer
    assert cm.detect(team).summaries["pending"] == 11
    assert kinds(team)[0] == "provider"


def test_communities_that_always_fail_do_not_starve_the_rest(team, provider):
    provider.behave = lambda r: r.send(400, {}) if len(r.names) > 2 else r.answer()
    state(team, stars(*[3] * FAULTS_UNTIL_DOWN, 1))
    cm.detect(team)
    cm.detect(team)
    assert kinds(team) == ["deterministic"] * FAULTS_UNTIL_DOWN + ["provider"]


@pytest.mark.parametrize(
    "header", [lambda: "1", lambda: formatdate(time.time() + 2.1, usegmt=True)]
)
def test_a_retry_waits_for_retry_after(team, provider, header):
    def behave(request):
        if len(provider.requests) > 1:
            return request.answer()
        return request.send(429, {}, retry_after=header())

    provider.behave = behave
    state(team, stars(1))
    assert cm.detect(team).summaries["failures"] == {}
    first, second = provider.requests
    assert second.at - first.at >= 1


def test_a_retry_after_that_outlasts_the_run_binds_later_runs(team, provider):
    provider.behave = lambda r: r.send(429, {}, retry_after=3_600)
    state(team, stars(2, 1))
    for _ in range(2):
        run = cm.detect(team)
        assert run.summaries["stopped"] == "retry_after"
        assert due_after(team, run) > timedelta(minutes=55)
    assert len(provider.requests) == 1


def test_no_transaction_is_open_during_a_call(team, provider, database_url):
    open_transactions = []

    def behave(request):
        with psycopg.connect(database_url, autocommit=True) as connection:
            open_transactions.extend(
                connection.execute(
                    "SELECT query FROM pg_stat_activity WHERE datname = current_database()"
                    " AND xact_start IS NOT NULL AND pid <> pg_backend_pid()"
                    " AND backend_type = 'client backend'"
                )
            )
        request.answer()

    provider.behave = behave
    state(team, stars(*[1] * 10))
    # No heartbeat falls within the test.
    cm.update_settings(team, lease_seconds=3_600)
    assert cm.detect(team).summaries["written"] == 10
    assert open_transactions == []


def test_calls_overlap_up_to_the_teams_concurrency(team, provider):
    together, in_flight, peaks = threading.Barrier(3, timeout=30), [], []

    def behave(request):
        in_flight.append(request)
        together.wait()
        peaks.append(len(in_flight))
        in_flight.remove(request)
        request.answer()

    provider.behave = behave
    state(team, stars(*[1] * 9))
    cm.update_settings(team, provider_concurrency=3)
    assert cm.detect(team).summaries["written"] == 9
    assert max(peaks) == 3


def test_a_missing_client_library_is_reported(team, provider, monkeypatch):
    monkeypatch.setitem(sys.modules, "community_memory.summaries.provider.calls", None)
    state(team, stars(1))
    assert cm.detect(team).summaries["stopped"] == "not_installed"
    assert texts(team) == DETERMINISTIC


def test_a_client_that_cannot_start_fails_no_run(team, provider, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    state(team, stars(1))
    assert cm.detect(team).summaries["failures"] == {"unreachable": 1}
