import json
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

import community_memory as cm


@pytest.mark.parametrize("kind", [ValueError, psycopg.ProgrammingError])
def test_any_error_on_a_lost_connection_is_an_outage(team, kind):
    with pytest.raises(kind, match="ours"), team.transaction():
        raise kind("ours")
    with pytest.raises(cm.Unavailable, match="connection was lost"), team.transaction() as tx:
        with suppress(psycopg.OperationalError):
            tx.run("SELECT pg_terminate_backend(pg_backend_pid())")
        raise kind("as psycopg does in a COPY")


@pytest.mark.parametrize("step", ["_start_query", "_commit_gen"])
def test_a_connection_lost_at_begin_or_commit_is_an_outage(team, monkeypatch, step):
    monkeypatch.setattr(team.database._pool, "_wait_seconds", 0.2)  # It retries a beginning.

    def lose(connection):
        connection.pgconn.exec_(b"SELECT pg_terminate_backend(pg_backend_pid())")
        raise psycopg.InternalError("received 2 results")

    with monkeypatch.context() as patch:
        patch.setattr(psycopg.Connection, step, lose)
        with pytest.raises(cm.Unavailable, match="is unavailable"), team.transaction():
            pass


def test_connections_that_broke_while_idle_fail_no_request(team):
    with team.transaction() as a, team.transaction() as b, team.transaction() as c:
        pids = [tx.connection.info.backend_pid for tx in (a, b, c)]
    with psycopg.connect(team.database.url) as other:
        other.execute("SELECT pg_terminate_backend(p, 60000) FROM unnest(%s::int[]) p", [pids])
    assert cm.list_runs(team) == []


def test_a_full_disk_at_the_server_is_named(team):
    with pytest.raises(cm.Unavailable, match=r"disk is full.*Free some"), team.transaction() as tx:
        tx.run("DO $$ BEGIN RAISE disk_full; END $$")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This system has no /dev/full.")
def test_a_full_disk_at_the_command_is_named(cli, monkeypatch):
    monkeypatch.setattr(cm, "list_teams", lambda _: Path("/dev/full").write_text("text"))
    result = cli("team", "list", "--json")
    assert (result.exit_code, "disk is full" in result.stderr) == (1, True)
    assert json.loads(result.stdout)["error"]["code"] == "unavailable"
