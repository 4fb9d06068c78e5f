"""One team never blocks another, and a request never outlasts its deadline."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

import community_memory as cm
from community_memory.database.connections.admission import CONNECTIONS_PER_TEAM
from community_memory.database.connections.pool import POOL_SIZE
from community_memory.database.deadlines import deadline
from community_memory.errors import Busy
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

COUNT = "UPDATE team SET last_write = last_write + 1"


@contextmanager
def importing(*teams):
    """Hold the teams' locks, as imports in other processes would."""
    with psycopg.connect(teams[0].database.url) as other:
        other.execute("SET community_memory.system = on")
        ids = [team.id for team in teams]
        lock = "SELECT FROM community_memory.team WHERE team_id = ANY (%s) FOR NO KEY UPDATE"
        other.execute(lock, [ids])
        yield


def write(team):
    with team.transaction(locks=True) as tx:
        tx.lock_team()
        tx.run(COUNT)


def writes(team):
    with team.transaction(snapshot=True) as tx:
        return tx.value("SELECT last_write FROM team")


def blocked(database):
    with psycopg.connect(database.url) as other:
        return other.execute("""
            SELECT count(*) FROM pg_stat_activity
            WHERE datname = current_database() AND wait_event_type = 'Lock'
        """).fetchone()[0]


@pytest.mark.parametrize("stuck_teams", [1, 20])
def test_waiting_writers_leave_connections_for_everyone_else(database, other_team, stuck_teams):
    stuck = [database.team(f"stuck {number}", create=True) for number in range(stuck_teams)]
    with ThreadPoolExecutor(40) as threads:
        with importing(*stuck):
            waiting = [threads.submit(write, team) for team in stuck * (40 // stuck_teams)]
            wait_until(lambda: all(w.running() for w in waiting) and blocked(database) >= 2)
            for _ in range(10):
                write(other_team)
                assert writes(stuck[0]) == 0
            assert blocked(database) <= 4
        for each in waiting:
            each.result()
    assert (sum(map(writes, stuck)), writes(other_team)) == (40, 10)


def test_long_reads_leave_connections_for_other_teams(team, other_team):
    begun, finish = [], threading.Event()

    def read():
        with team.transaction(snapshot=True):
            begun.append(True)
            finish.wait()
            return writes(team)  # A second connection, which mustn't queue behind the others.

    with ThreadPoolExecutor(20) as threads:
        try:
            reads = [threads.submit(read) for _ in range(20)]
            wait_until(lambda: len(begun) >= CONNECTIONS_PER_TEAM)
            write(other_team)
            with pytest.raises(cm.Unavailable, match="time allowed"), deadline(0.1):
                writes(team)
            assert len(begun) == CONNECTIONS_PER_TEAM
        finally:
            finish.set()
    assert [each.result() for each in reads] == [0] * 20


def test_a_heartbeat_needs_none_of_the_pool(database, team):
    with ExitStack() as stack:
        for _ in range(POOL_SIZE):
            stack.enter_context(database.begin())
        with pytest.raises(cm.Unavailable), deadline(0.1):
            writes(team)
        with team.transaction(urgent=True) as tx:
            assert tx.run(COUNT) == 1


def test_a_request_gives_up_on_the_lock_wherever_it_waits(team):
    def request(_):
        with pytest.raises(Busy), deadline(60, lock_seconds=0.3):
            write(team)

    with importing(team), ThreadPoolExecutor(6) as threads:
        list(threads.map(request, range(6)))
    with deadline(60, lock_seconds=0):
        write(team)
    assert writes(team) == 1


def test_waiting_for_the_lock_uses_none_of_the_requests_time(database, team):
    def request():
        with deadline(1, lock_seconds=60):
            write(team)

    with ThreadPoolExecutor(1) as threads:
        with importing(team):
            waiting = threads.submit(request)
            wait_until(lambda: blocked(database) or waiting.done())
            time.sleep(1.8)
        waiting.result()
    assert writes(team) == 1


def test_a_slow_statement_ends_at_the_deadline_unless_its_work_is_exempt(team):
    with deadline(0.2):
        with pytest.raises(cm.Unavailable, match="time allowed"), team.transaction() as tx:
            tx.run(COUNT)
            tx.run("SELECT pg_sleep(200)")
        with deadline(None):
            assert writes(team) == 0


def test_a_frozen_server_holds_no_request_past_its_deadline(team):
    with (
        ExitStack() as thaw,
        pytest.raises(cm.Unavailable, match="time allowed"),
        deadline(0.5),
        team.transaction() as tx,
    ):
        backend = tx.connection.info.backend_pid
        os.kill(backend, signal.SIGSTOP)
        thaw.callback(os.kill, backend, signal.SIGCONT)
        tx.run(COUNT)
    assert writes(team) == 0
