from contextlib import suppress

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
    usual = getattr(psycopg.Connection, step)

    def lose(connection):
        if connection.autocommit:  # The pool's own check.
            return usual(connection)
        connection.pgconn.exec_(b"SELECT pg_terminate_backend(pg_backend_pid())")
        raise psycopg.InternalError("received 2 results")

    with monkeypatch.context() as patch:
        patch.setattr(psycopg.Connection, step, lose)
        with pytest.raises(cm.Unavailable, match="connection was lost"), team.transaction():
            pass
