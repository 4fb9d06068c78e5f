"""The ``worker`` command, as a process."""

import json
import signal

import pytest

import community_memory as cm
from community_memory.database import wakeups
from community_memory.detection.lease import acquire
from community_memory.scheduling.worker import background_worker
from tests.support.postgres import scratch_folder
from tests.support.scheduling import LONG_WINDOW, execute, state
from tests.support.services import Redis
from tests.support.waiting import wait_until
from tests.support.workers import WorkerProcess, has_ended

pytestmark = pytest.mark.slow


def test_its_log_is_json_that_names_team_and_run_and_holds_no_knowledge(database, team):
    state(team, ("Project Nightjar", "Secret Supplier"))
    with WorkerProcess(database.url) as worker:
        ended = worker.wait_for("run.ended")
    assert (ended["team"], ended["run"]) == ("default", cm.list_runs(team)[0].run_id)
    assert all({"time", "level", "event"} <= json.loads(line).keys() for line in worker.lines)
    assert "nightjar" not in "".join(worker.lines).lower()


def test_on_sigterm_it_releases_a_run_that_is_stuck_and_leaves_no_child(database, team):
    state(team, "ab")
    with team.transaction() as tx, WorkerProcess(database.url) as worker:
        tx.lock_team()
        worker.wait_for("run.phase", phase="publish")
        children = worker.descendants()
        worker.process.send_signal(signal.SIGTERM)
        assert worker.process.wait(60) == 0
        assert children
        wait_until(lambda: all(map(has_ended, children)))
        assert execute(team, "SELECT * FROM lease") == []
    assert cm.list_communities(team) == []
    assert acquire(team)


def test_redis_wakes_it_long_before_its_next_poll(database, team, monkeypatch):
    cm.update_settings(team, **LONG_WINDOW)
    with (
        scratch_folder() as folder,
        Redis(folder) as redis,
        WorkerProcess(database.url, REDIS_URL=redis.url, POLL_SECONDS=3_600) as worker,
    ):
        worker.wait_for("redis.available")
        looked = "SELECT 1 FROM due WHERE check_at > now() AND now() > quiet_until + '1 s'"
        wait_until(lambda: execute(team, looked))
        monkeypatch.setenv(wakeups.REDIS_URL, redis.url)
        state(team, "ab")
        wait_until(lambda: cm.list_communities(team))


@pytest.mark.parametrize("url", ["unix://{}/absent.sock", "nonsense", "unix://{}/a?colour=red"])
def test_a_write_succeeds_whatever_is_wrong_with_redis(team, monkeypatch, tmp_path, url):
    monkeypatch.setenv(wakeups.REDIS_URL, url.format(tmp_path))
    assert state(team, "ab")[0].status == "active"


@pytest.mark.parametrize(
    "variable", ["MAX_CONCURRENT_RUNS", "POLL_SECONDS", "DEFAULT_MAX_EDGES", "KEEP_RUNS_DAYS"]
)
def test_a_bad_variable_is_refused_at_the_start(database, monkeypatch, variable):
    monkeypatch.setenv(f"COMMUNITY_MEMORY_{variable}", "-1")
    with pytest.raises(cm.BadInput, match=variable), background_worker(database):
        pass
