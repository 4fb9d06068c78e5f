import os
import pwd
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import psutil
import psycopg
import pytest

import community_memory as cm
from community_memory.database.deadlines import deadline
from community_memory.database.embedded import programs as embedded_programs
from community_memory.database.embedded import server as embedded
from community_memory.database.embedded.cluster import find_cluster
from community_memory.errors import Unavailable
from tests.support.postgres import scratch_folder
from tests.support.waiting import wait_until
from tests.support.workers import has_ended

pytestmark = pytest.mark.slow

# Everything is imported first, as the interpreter may be in a folder that only root can read.
START_AS = """
import encodings.ascii, os, pathlib, sys
from community_memory.database.embedded import server as embedded
user, group, home = sys.argv[1:]
if int(user) != os.geteuid():
    os.setgroups([]); os.setgid(int(group)); os.setuid(int(user))
print(embedded.start(pathlib.Path(home)))
"""


@pytest.fixture
def folder():
    with scratch_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def home():
    """One cluster with a committed row, at a path that a shell or a socket would choke on."""
    with scratch_folder() as folder:
        home = folder / "My Données, \"$HOME\" 'it`s' 100%" / ("long" * 30)
        query(embedded.start(home), "CREATE TABLE note AS SELECT 'kept' AS text")
        yield home


def query(url, sql):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchone() if cursor.description else None


def start_in_process(home, user=None):
    user = user or pwd.getpwuid(os.geteuid())
    command = [sys.executable, "-c", START_AS, str(user.pw_uid), str(user.pw_gid), home]
    result = subprocess.run(command, capture_output=True, text=True, cwd="/")
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def server_of(home):
    return embedded.server_process(find_cluster(home))


def test_it_keeps_its_data_and_its_url_across_a_stop(home):
    url = embedded.start(home)
    assert embedded.stop(home)
    assert not embedded.stop(home)
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)
    assert embedded.start(home) == url
    assert query(url, "SELECT text FROM note") == ("kept",)


def test_it_is_private_and_durable_and_our_role_is_ordinary(home):
    url = embedded.start(home)
    powers = "SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user"
    assert query(url, powers) == (False, False)
    assert query(url, "SHOW listen_addresses") == ("",)
    for setting in ("fsync", "synchronous_commit", "full_page_writes"):
        assert query(url, f"SHOW {setting}") == ("on",)
    assert find_cluster(home).socket_folder.stat().st_mode & 0o777 == 0o700
    assert server_of(home).uids().effective != 0


def test_it_recovers_from_kill_9_while_a_statement_runs(home):
    url = embedded.start(home)
    query(url, "CREATE TABLE late AS SELECT 1 AS number")
    busy = psycopg.connect(url)
    busy.pgconn.send_query(b"DO $$ BEGIN LOOP END LOOP; END $$")
    looping = "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'DO%'"
    wait_until(lambda: query(url, looping))
    server_of(home).send_signal(signal.SIGKILL)
    wait_until(lambda: server_of(home) is None)
    assert query(embedded.start(home), "SELECT number FROM late") == (1,)
    busy.close()


def test_an_open_database_restarts_a_server_that_died_but_not_one_that_was_stopped(home):
    def kill():
        server = server_of(home)
        server.kill()
        wait_until(lambda: has_ended(server))

    def names():
        with suppress(Unavailable):
            return [team.name for team in cm.list_teams(database)]

    def is_ready():
        with suppress(Unavailable):
            return database.check_ready() is None

    with cm.connect(home=home) as database:
        database.team("kept", create=True)
        kill()
        assert wait_until(lambda: names() and server_of(home) and names()) == ["kept"]
        kill()
        wait_until(is_ready)
        embedded.stop(home)
        with pytest.raises(Unavailable, match="was stopped"):
            database.check_ready()
        with pytest.raises(Unavailable), deadline(0.3):
            cm.list_teams(database)
        assert server_of(home) is None


def test_a_stranger_with_the_old_servers_number_is_left_alone(home):
    embedded.start(home)
    lock_file = find_cluster(home).data / "postmaster.pid"
    rest = lock_file.read_bytes().partition(b"\n")[2]
    embedded.stop(home)
    lock_file.write_bytes(b"%d\n%s" % (os.getpid(), rest))
    assert not embedded.stop(home)
    assert query(embedded.start(home), "SELECT text FROM note") == ("kept",)


def test_no_second_server_starts_beside_one_that_cant_be_seen(home, monkeypatch):
    url = embedded.start(home)
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(embedded, "_ORPHAN_PATIENCE_SECONDS", 0)
        elsewhere.setattr(embedded, "_answers", lambda cluster: False)
        elsewhere.setattr(embedded, "server_process", lambda cluster: None)
        elsewhere.setattr(psutil, "process_iter", list)
        with pytest.raises(Unavailable, match="perhaps in another container"):
            embedded.start(home)
    assert query(url, "SELECT text FROM note") == ("kept",)


def test_it_recovers_when_its_socket_is_swept_away(home):
    embedded.start(home)
    shutil.rmtree(find_cluster(home).socket_folder)
    assert query(embedded.start(home), "SELECT text FROM note") == ("kept",)


def test_it_refuses_a_socket_folder_that_others_can_enter(home):
    embedded.stop(home)
    sockets = find_cluster(home).socket_folder
    sockets.mkdir()
    sockets.chmod(0o777)
    with pytest.raises(Unavailable, match="isn't private"):
        embedded.start(home)
    sockets.rmdir()


def test_only_its_own_major_version_may_open_a_cluster(home):
    embedded.stop(home)
    version = find_cluster(home).data / "PG_VERSION"
    original = version.read_text()
    version.write_text("99\n")
    try:
        with pytest.raises(Unavailable, match=r"(?s)made by PostgreSQL 99.*install.*postgresql.99"):
            embedded.start(home)
    finally:
        version.write_text(original)


def test_a_failure_to_start_on_a_full_disk_says_so(home, monkeypatch):
    embedded.stop(home)
    monkeypatch.setitem(embedded._SETTINGS, "work_mem", "unusable")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(Unavailable, match=r"(?s)didn't start.*is full\. Free some space"):
        embedded.start(home)


def test_commands_that_start_at_once_share_one_server(folder):
    with ThreadPoolExecutor() as pool:
        urls = set(pool.map(start_in_process, [folder / "home"] * 3))
    assert len(urls) == 1
    assert query(urls.pop(), "SELECT 1") == (1,)
    assert [path.name for path in (folder / "home").glob("postgres*")] == ["postgres"]


def test_it_works_for_an_ordinary_user_under_a_private_parent(folder):
    user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    private = folder / "private"
    private.mkdir(mode=0o700)
    os.chown(private, user.pw_uid, user.pw_gid)
    assert query(start_in_process(private / "my home", user), "SELECT 1") == (1,)
    assert find_cluster(private / "my home").data.parent == private / "my home"
    assert server_of(private / "my home").uids().effective == user.pw_uid


def test_a_private_parent_is_never_loosened(folder):
    private = folder / "private"
    private.mkdir(mode=0o700)
    url = embedded.start(private / "home")
    assert private.stat().st_mode & 0o777 == 0o700
    # Root's server runs as another user, who can't enter.
    assert find_cluster(private / "home").data.is_relative_to(private) == (os.geteuid() != 0)
    assert embedded.start(private / "home") == url


def test_without_postgresql_one_message_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.delenv("COMMUNITY_MEMORY_PG_BIN", raising=False)
    monkeypatch.setattr(embedded_programs, "_PACKAGED", ())
    monkeypatch.setattr(sys, "prefix", str(folder))
    monkeypatch.setenv("PATH", str(folder))
    (folder / "apt-get").touch(mode=0o755)
    with pytest.raises(Unavailable, match=r"(?s)none on this machine.*apt-get install postgresql"):
        embedded.start(folder / "home")


def test_a_wrong_folder_of_programs_is_named(folder, monkeypatch):
    monkeypatch.setenv("COMMUNITY_MEMORY_PG_BIN", str(folder))
    with pytest.raises(Unavailable, match="which COMMUNITY_MEMORY_PG_BIN names"):
        embedded.start(folder / "home")


def test_a_home_that_cant_be_used_gets_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="Set COMMUNITY_MEMORY_HOME"):
        embedded.start(tmp_path / "file")
    (tmp_path / "cluster.json").write_text('{"data": "postgres", "token": "0"}')
    with pytest.raises(Unavailable, match=r"should be in .*postgres, and isn't"):
        embedded.start(tmp_path)
