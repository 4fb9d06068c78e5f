"""``audit``, ``doctor`` and ``db``."""

import json

import psycopg
import pytest

import community_memory as cm
from community_memory.database.embedded.cluster import SUPERUSER
from tests.support.postgres import scratch_folder
from tests.support.scheduling import execute

pytestmark = pytest.mark.slow


def entries(cli, *options):
    return json.loads(cli("audit", "--json", *options).stdout)["entries"]


def complaints(cli, **variables):
    result = cli("doctor", "--json", env={f"COMMUNITY_MEMORY_{k}": v for k, v in variables.items()})
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    return {
        c["check"]: f"{c['status']}: {c['message']}"
        for c in report["checks"]
        if c["status"] != "ok"
    }


def test_audit_shows_operators_actions_newest_first_and_outlives_the_team(cli, team, other_team):
    cm.update_settings(team, seed=1)
    key = cm.create_key(team)
    cm.delete_team(other_team)
    newest, _oldest = entries(cli, "--team", "default")
    assert key.key_id in newest["target"]
    assert key.key not in cli("audit").stdout
    actions = [(e["team"], e["action"], e["target"]) for e in entries(cli)]
    assert ("(deleted)", "team.delete", "other") in actions
    assert entries(cli, "--since", "2999-01-01") == []
    assert len(entries(cli, "--limit", 1)) == 1


def test_audit_finds_a_team_by_a_name_that_it_had(cli, database, team, other_team):
    cm.update_settings(team, seed=9)
    cm.update_settings(other_team, seed=1)
    cm.delete_team(other_team)
    before = [("(deleted)", "other"), ("(deleted)", "seed=1")]
    assert [(e["team"], e["target"]) for e in entries(cli, "--team", "other")] == before
    cm.update_settings(database.team("other", create=True), seed=2)
    after = [(e["team"], e["target"]) for e in entries(cli, "--team", "other")]
    assert after == [("other", "seed=2"), *before]


def test_audit_counts_the_uses_of_system_mode(cli, database):
    for _ in range(3):
        cm.list_teams(database)
    assert sum(e["uses"] for e in entries(cli, "--system") if e["action"] == "list teams") == 3


def test_old_uses_of_system_mode_are_pruned_and_operators_actions_are_not(cli, database, team):
    cm.update_settings(team, seed=1)
    with database.begin(system=True) as connection:
        connection.execute("UPDATE audit SET at = at - interval '91 days'")
        connection.execute(
            "INSERT INTO audit (at, actor, action) VALUES (now() - interval '89 days', '', 'kept')"
        )
    cm.list_teams(database)
    recent = {"list teams", "read the audit record"}
    assert {e["action"] for e in entries(cli)} == {"config.set", "kept", *recent}


def test_doctor_passes_a_sound_installation(cli, team):
    (only,) = complaints(cli).values()
    assert "Turn fsync" in only  # The tests' server has it off.
    assert "Community Memory can run here." in cli("doctor").stdout


def test_doctor_says_whether_recall_can_go_by_meaning(cli, tmp_path):
    assert "Recall is by words alone" in cli("doctor").stdout
    found = complaints(cli, EMBEDDING_MODEL=str(tmp_path))["meaning"]
    assert found.startswith("warning: The embedding model can't be used.")


def test_doctor_leaves_fsync_to_a_managed_service(cli, postgres, database_url):
    with postgres.superuser() as admin:
        admin.execute("CREATE ROLE neon_superuser")
        try:
            assert complaints(cli) == {}
            careless = f"{database_url}&options=-csynchronous_commit%3Doff"
            assert "Turn synchronous_commit" in complaints(cli, DATABASE_URL=careless)["server"]
        finally:
            admin.execute("DROP ROLE neon_superuser")


def test_doctor_names_empty_and_unknown_variables(cli):
    assert "DATABASE_URL is set but empty" in complaints(cli, DATABASE_URL="")["embedded"]
    assert "TEAM is set but empty" in complaints(cli, TEAM="")["settings"]
    assert complaints(cli, COLOUR="red")["settings"].endswith("COMMUNITY_MEMORY_COLOUR.")


def test_doctor_migrates_nothing(cli, postgres):
    with postgres.temporary_database() as url, psycopg.connect(url) as connection:
        assert "schema" not in complaints(cli, DATABASE_URL=url)
        assert connection.execute("SELECT to_regnamespace('community_memory')").fetchone() == (
            None,
        )


def test_doctor_names_each_fault_and_its_remedy(cli, team, tmp_path):
    execute(team, "UPDATE due SET check_at = now() - interval '1 hour'")
    found = complaints(
        cli, DEFAULT_SEED="many", REDIS_URL=f"unix://{tmp_path}/absent", PROVIDER_URL="nonsense"
    )
    assert found["settings"].startswith("failed: COMMUNITY_MEMORY_DEFAULT_SEED")
    assert found["provider"].startswith("failed: COMMUNITY_MEMORY_PROVIDER_URL")
    assert found["redis"].startswith("warning: Redis doesn't answer")
    assert found["workers"].endswith("run: community-memory worker")
    execute(team, "ALTER TABLE entity NO FORCE ROW LEVEL SECURITY")
    assert complaints(cli)["schema"].startswith("failed: Row-level security is off on entity.")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LOG_LEVEL", "loud"),
        ("WRITE_WAIT_SECONDS", "-1"),
        ("ADMIN_TOKEN", "short"),
        ("REQUESTS_PER_SECOND", "0"),
        ("POLL_SECONDS", "1.5"),
    ],
)
def test_doctor_refuses_a_variable_that_a_server_would(cli, name, value):
    found = complaints(cli, **{name: value})
    assert found["settings"].startswith(f"failed: COMMUNITY_MEMORY_{name} must ")


def test_doctor_warns_of_a_role_that_bypasses_row_level_security(cli, postgres):
    url = postgres.cluster.url(role=SUPERUSER)
    assert "bypasses row-level security" in complaints(cli, DATABASE_URL=url)["role"]


def test_doctor_reports_a_server_that_is_down_without_its_password(cli, tmp_path):
    found = complaints(cli, DATABASE_URL=f"postgresql://me:hunter2@/name?host={tmp_path}")
    assert found["server"].startswith("failed: The database is unavailable")
    assert "hunter2" not in str(found)


def test_db_url_starts_the_embedded_server_and_db_stop_stops_it(cli):
    with scratch_folder() as home:
        embedded = {"COMMUNITY_MEMORY_DATABASE_URL": None, "COMMUNITY_MEMORY_HOME": str(home)}
        assert json.loads(cli("db", "stop", "--json", env=embedded).stdout) == {"stopped": False}
        url = cli("db", "url", env=embedded).stdout.strip()
        psycopg.connect(url).close()
        with psycopg.connect(cli("db", "url", "--superuser", env=embedded).stdout.strip()) as admin:
            assert admin.execute("SHOW is_superuser").fetchone() == ("on",)
        assert json.loads(cli("db", "stop", "--json", env=embedded).stdout) == {"stopped": True}
        with pytest.raises(psycopg.OperationalError):
            psycopg.connect(url)
