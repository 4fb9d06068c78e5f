"""One real PostgreSQL for the session, and a database of its own for each test.

Set COMMUNITY_MEMORY_PG_BIN to test against another version of PostgreSQL.
"""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import community_memory as cm
from tests.support.meaning import model as model
from tests.support.postgres import Server, scratch_folder

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of test ids: archives hold the time, and parallel workers must agree."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip_in_ci((yield))


def _refuse_skip_in_ci(report):
    """CI has everything installed, so a skip there is a test that has quietly stopped running."""
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    """Keep the developer's own settings and database out of the tests' reach."""
    with pytest.MonkeyPatch.context() as patch, scratch_folder() as folder:
        for name in list(os.environ):
            if name.startswith("COMMUNITY_MEMORY_") and name != "COMMUNITY_MEMORY_PG_BIN":
                patch.delenv(name)
        patch.setenv("COMMUNITY_MEMORY_HOME", str(folder))
        # The tests of meaning ask for the model, and the rest don't pay for it.
        patch.setenv("COMMUNITY_MEMORY_EMBEDDING_MODEL", "none")
        yield


@pytest.fixture(scope="session")
def postgres():
    """The session's server. ``postgres.temporary_database()`` gives an empty database."""
    with scratch_folder() as home:
        server = Server(home)
        with server.superuser() as connection:
            # No test cuts the power, and each one copies a database.
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        cm.connect(server.create_database("migrated")).close()
        yield server


@pytest.fixture
def database_url(postgres):
    with postgres.temporary_database(template="migrated") as url:
        yield url


@pytest.fixture
def database(database_url):
    with cm.connect(database_url) as database:
        yield database


@pytest.fixture
def team(database):
    """The team that commands use when they name none."""
    return database.team("default", create=True)


@pytest.fixture
def other_team(database):
    return database.team("other", create=True)


@pytest.fixture
def cli(database_url):
    """Runs the command in this process: ``cli("runs", "--json")`` gives click's Result."""
    from community_memory.cli.main import main

    def run(*arguments, input=None, env=None):
        return CliRunner().invoke(
            main,
            [str(argument) for argument in arguments],
            input=input,
            env={"COMMUNITY_MEMORY_DATABASE_URL": database_url, **(env or {})},
            catch_exceptions=False,
            prog_name="community-memory",
        )

    return run


@pytest.fixture(scope="session")
def public_data():
    """The folder of public graphs, which is kept beside the checkout."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip(f"The public graphs are not in {PUBLIC_DATA}.")
    return PUBLIC_DATA
