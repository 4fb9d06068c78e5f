"""Keys are random, stored hashed, shown once and revocable."""

import json

import pytest

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.access.keys import authenticate

pytestmark = pytest.mark.slow


def test_a_key_stands_for_its_team_profile_and_permissions(database, team, other_team):
    ours = cm.create_key(team, profile=" ada ", read_only=True)
    theirs = cm.create_key(other_team, operator=True)

    assert authenticate(database, ours.key) == Caller(team, "ada", True, False, ours.key_id)
    assert authenticate(database, theirs.key) == Caller(
        other_team, "default", False, True, theirs.key_id
    )


def test_a_key_is_neither_stored_nor_shown_again(team):
    made = cm.create_key(team)
    secret = made.key.rpartition("_")[2]

    with team.transaction() as tx:
        stored = tx.column("SELECT k::text FROM api_key AS k UNION SELECT a::text FROM audit AS a")

    assert len(stored) == 2
    assert secret not in f"{stored} {cm.list_keys(team)} {made!r}"
    assert secret not in cm.create_key(team).key


def test_only_the_exact_key_is_accepted(database, team, other_team):
    key = cm.create_key(team).key
    cm.create_key(other_team)
    relabelled = key.replace(f"_{team.id}_", f"_{other_team.id}_")

    for wrong in "", key[:-1], key + "\n", key[:-1] + "01"[key[-1] == "0"], relabelled:
        assert authenticate(database, wrong) is None


def test_revoking_ends_one_key_and_is_the_teams_own_business(database, team, other_team):
    first, second = cm.create_key(team), cm.create_key(team)
    cm.create_key(other_team)

    with pytest.raises(cm.NotFound):
        cm.revoke_key(other_team, first.key_id)
    revoked = cm.revoke_key(team, first.key_id)

    assert authenticate(database, first.key) is None
    assert authenticate(database, second.key) is not None
    assert cm.revoke_key(team, first.key_id) == revoked == cm.list_keys(team)[0]


def test_a_deleted_teams_keys_open_nothing(database, team):
    key = cm.create_key(team).key
    cm.delete_team(team)
    database.team(team.name, create=True)

    assert authenticate(database, key) is None


def test_the_commands_create_list_and_revoke(database, cli):
    key = cli("key", "create", "--team", "new", "--profile", "ada").stdout.removesuffix("\n")
    made = json.loads(cli("key", "create", "--team", "new", "--operator", "--json").stdout)
    assert made.keys() == {"key_id", "key"}
    assert authenticate(database, key).team.name == "new"

    assert cli("key", "revoke", made["key_id"], "--team", "new").exit_code == 0

    keys = json.loads(cli("key", "list", "--team", "new", "--json").stdout)["keys"]
    assert [(each["profile"], bool(each["revoked_at"])) for each in keys] == [
        ("ada", False),
        ("default", True),
    ]
    assert made["key_id"] in cli("key", "list", "--team", "new").stdout
    assert cli("key", "create", "--profile", " ").exit_code == 1
