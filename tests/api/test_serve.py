"""The ``serve`` command, as a process."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx

import community_memory as cm
from tests.support.groups import clique
from tests.support.waiting import wait_until


@contextmanager
def serve(database_url, *flags):
    command = [sys.executable, "-m", "community_memory", "serve", "--port", "0", *flags]
    environment = os.environ | {"COMMUNITY_MEMORY_DATABASE_URL": database_url}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            banner = next(line for line in process.stderr if line.startswith("Portal:"))
            with httpx.Client(base_url=banner.split()[1], timeout=60, trust_env=False) as http:
                yield process, http
        finally:
            process.kill()


def test_it_serves_on_loopback_keeps_teams_current_and_stops_cleanly(database_url, team):
    cm.update_settings(team, window_seconds=1, jitter_seconds=0)
    headers = {"Authorization": f"Bearer {cm.create_key(team).key}"}
    batch = [{"subject": each.subject, "object": each.object} for each in clique("A")]

    with serve(database_url) as (process, http):
        assert http.base_url.host == "127.0.0.1"
        http.post("/v1/remember", json={"relationships": batch}, headers=headers)
        wait_until(
            lambda: http.post("/v1/recall", json={"query": "A0"}, headers=headers).json()["clues"]
        )
        process.send_signal(signal.SIGTERM)

        assert process.wait() == 0
        assert headers["Authorization"][-64:] not in process.stderr.read()


def test_with_no_worker_only_a_request_starts_a_run(database_url, team):
    cm.update_settings(team, window_seconds=1, jitter_seconds=0)
    cm.remember(team, clique("A"))
    headers = {"Authorization": f"Bearer {cm.create_key(team, operator=True).key}"}

    with serve(database_url, "--no-worker") as (process, http):
        run = http.post("/v1/runs", headers=headers).json()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0

    assert [each.run_id for each in cm.list_runs(team)] == [run["run_id"]]


def test_a_port_in_use_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "community_memory", "serve", "--port", port]
        result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Can't listen on 127.0.0.1 port {port}")
