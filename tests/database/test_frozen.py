"""A process that freezes loses its team's lock, and one that is only slow keeps it."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import psycopg
import pytest

import community_memory as cm
from community_memory.database.deadlines import deadline
from community_memory.errors import Busy
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

IMPORT_AND_FREEZE = """
import signal, sys
import community_memory as cm
from community_memory.database import audit

audit.record = lambda *_: signal.raise_signal(signal.SIGSTOP)  # An import's last step.
with cm.connect(sys.argv[1]) as database:
    cm.import_statements(database.team(), [cm.Statement("Frozen", "uses", "B")])
"""
LOCK = "SELECT FROM community_memory.team FOR NO KEY UPDATE"


@pytest.fixture(autouse=True)
def _short_lease(team):
    cm.update_settings(team, lease_seconds=1)


def write(team, lock_seconds=30):
    with deadline(60, lock_seconds=lock_seconds):
        return cm.create_key(team)  # Takes the lock, as every write does.


@contextmanager
def connected(team):
    connection = psycopg.connect(team.database.url)
    try:
        connection.execute("SET community_memory.system = on; CREATE TEMP TABLE lines (line text)")
        yield connection
    finally:
        connection.close()


def test_a_frozen_import_is_undone_for_the_next_writer(team):
    command = [sys.executable, "-c", IMPORT_AND_FREEZE, team.database.url]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as importer:
        try:
            wait_until(lambda: psutil.Process(importer.pid).status() == psutil.STATUS_STOPPED)
            write(team)
        finally:
            importer.send_signal(signal.SIGCONT)
        assert "Unavailable" in importer.stderr.read()
    assert not cm.recall(team, "Frozen").results


@pytest.mark.parametrize(
    "unfinished",
    ["COPY lines FROM STDIN", "SELECT repeat('x', 99) FROM generate_series(1, 200000)"],
)
def test_a_holder_that_freezes_within_a_statement_outlasts_no_series_of_short_waits(
    team, unfinished
):
    def succeeds():
        try:
            return write(team, lock_seconds=0.8)
        except Busy:
            return None

    with connected(team) as holder:
        holder.execute(LOCK)
        holder.pgconn.send_query(unfinished.encode())
        wait_until(succeeds)


def test_the_holder_is_found_behind_a_waiter_that_has_frozen_too(team, monkeypatch):
    with team.transaction() as tx:
        tx.run("UPDATE team SET settings = '{}'")
    monkeypatch.setenv("COMMUNITY_MEMORY_DEFAULT_LEASE_SECONDS", "1")
    with connected(team) as holder, connected(team) as waiter, connected(team) as bystander:
        holder.execute(LOCK)
        waiter.pgconn.send_query(LOCK.encode())
        blockers = "SELECT pg_blocking_pids(%s)"
        wait_until(lambda: bystander.execute(blockers, [waiter.info.backend_pid]).fetchone()[0])
        write(team)
        bystander.commit()


def test_a_holder_that_is_working_keeps_the_lock(team):
    cm.update_settings(team, lease_seconds=2)
    with ThreadPoolExecutor(1) as threads, connected(team) as holder:
        holder.execute(LOCK)
        waiting = threads.submit(write, team)
        holder.execute("SELECT pg_sleep(3)")
        with holder.cursor().copy("COPY lines FROM STDIN") as copy:
            for _ in range(35):
                copy.write("x" * 20_000 + "\n")
                time.sleep(0.1)
        assert not waiting.done()
        holder.commit()
        waiting.result()
