"""A file retracts only what came from it, and brings back only what it retracted."""

import json

import pytest

import community_memory as cm
from community_memory import Statement as S
from tests.support.knowledge import one, stored, triples


@pytest.fixture
def write(tmp_path, monkeypatch):
    """``write("a/links.csv", "BC")`` gives a file in which A uses B and C."""
    monkeypatch.chdir(tmp_path)

    def save(name, objects):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("subject,predicate,object\n" + "".join(f"A,uses,{o}\n" for o in objects))
        return name

    return save


def used(team):
    return "".join(sorted(target for _, _, target in triples(team)))


@pytest.mark.parametrize(
    "names", [("a/links.csv", "b/links.csv"), ("links.2024.csv", "links.2025.csv")]
)
def test_detect_retracts_only_what_has_left_the_same_path(cli, database, write, names):
    first, second = names
    assert cli("detect", write(first, "BCDE")).exit_code == 0
    assert cli("detect", write(second, "EF")).exit_code == 0
    team = database.team("links")
    assert used(team) == "BCDEF"
    cli("detect", f"./{write(first, 'BC')}")
    assert used(team) == "BCEF"  # The other file still holds E.
    cli("detect", write(second, "F"))
    assert used(team) == "BCF"
    cli("import", write(first, "BCD"), "--team", "links")
    assert used(team) == "BCDF"


def test_each_of_several_files_answers_for_its_own_rows(team, write):
    files = [write("a.csv", "BC"), write("b.csv", "DE")]
    cm.import_files(team, files, retract_missing=True)
    assert cm.import_files(team, write("b.csv", "D"), retract_missing=True).retracted == 1
    files = [write("a.csv", ""), write("b.csv", "BCD")]
    assert cm.import_files(team, files, retract_missing=True).retracted == 0
    assert cm.import_files(team, write("b.csv", "X"), retract_missing=True, profile="b").created
    assert used(team) == "BCDX"


def test_a_file_spares_what_came_another_way_too(team, write):
    cm.import_files(team, write("a.csv", "BCDEFG"))
    one(team, "A", "uses", "B")
    cm.import_statements(team, S("A", "uses", "C"))
    one(team, "Z", "is", "Y")
    cm.merge_entities(team, ["D"], into="Z")
    assert cm.import_files(team, write("a.csv", "EFG"), retract_missing=True).retracted == 1
    assert used(team) == "BCEFGY"


def test_a_trial_writes_nothing(cli, database, write):
    cli("detect", write("a/links.csv", "BC"))
    team = database.team("links")
    before = stored(team), cm.list_runs(team)
    result = cli("detect", write("a/links.csv", "DEF"), "--trial", "resolution=2", "--json")
    assert json.loads(result.stdout)["edge_count"] == 3
    assert (stored(team), cm.list_runs(team)) == before
    assert cm.list_teams(database) == [team]


@pytest.mark.parametrize("flags", [[], ["--replace"]])
@pytest.mark.parametrize("left", ["", "B"])
def test_a_file_that_has_lost_most_of_its_rows_is_refused(cli, database, write, flags, left):
    cli("detect", write("links.csv", "BCD"))
    team = database.team("links")
    cm.remember(team, [S("X", "has", str(n)) for n in range(10)])
    before = stored(team)
    refused = cli("detect", write("links.csv", left), *flags)
    assert (refused.exit_code, stored(team)) == (1, before)
    assert "of the 3 relationships that came from links.csv" in refused.stderr
    assert cli("detect", "links.csv", *flags, "--allow-mass-retraction").exit_code == 0
    assert len(triples(team, "retracted")) == 3 - len(left)


def test_replace_reaches_other_files_but_not_from_a_much_shorter_one(team, write):
    cm.import_files(team, write("old.csv", "BCD"))
    with pytest.raises(cm.BadInput, match="--allow-mass-retraction"):
        cm.import_files(team, write("empty.csv", ""), replace=True)
    assert cm.import_files(team, write("new.csv", "EF"), replace=True).retracted == 3
    cm.import_files(team, write("third.csv", "B"))
    assert used(team) == "BEF"


def test_retracting_a_single_statement_needs_no_flag(team, write):
    cm.import_files(team, write("a.csv", "B"))
    assert cm.import_files(team, write("a.csv", ""), retract_missing=True).retracted == 1


def test_detecting_again_revives_nothing_that_a_person_ended(cli, database, write):
    cli("detect", write("links.csv", "BCDE"))
    team = database.team("links")
    b, c, _, e = stored(team)
    cm.retract(team, b.relationship_id)
    one(team, "A", "uses", "X", supersedes=c.relationship_id)
    cli("detect", write("links.csv", "BCD"))
    cm.retract(team, e.relationship_id)  # Which the file had already dropped.
    again = cli("detect", write("links.csv", "BCDE"))
    assert (used(team), "3 relationships" in again.stderr) == ("DX", True)
    cli("detect", "links.csv", "--revive")
    assert used(team) == "BCDEX"


def test_one_file_does_not_undo_anothers_status_column(team, write, tmp_path):
    cm.import_files(team, write("a.csv", "BC"))
    fixes = tmp_path / "fixes.csv"
    fixes.write_text("subject,predicate,object,status\nA,uses,B,superseded\n")
    cm.import_files(team, fixes)
    cm.import_files(team, "a.csv", retract_missing=True)
    assert used(team) == "C"
    fixes.write_text("subject,predicate,object,status\nA,uses,B,active\n")
    cm.import_files(team, fixes)
    assert used(team) == "BC"


def test_a_row_that_was_closed_at_a_date_returns_with_its_file_as_closed(team, write):
    cm.import_files(team, write("a.csv", "B"))
    one(team, "A", "uses", "X", valid_from="2999-01-01", replace=True)
    cm.import_files(team, write("a.csv", ""), retract_missing=True)
    assert used(team) == "X"
    cm.import_files(team, write("a.csv", "B"), retract_missing=True)
    active = [(r.object.name, bool(r.valid_to)) for r in stored(team) if r.status == "active"]
    assert sorted(active) == [("B", True), ("X", False)]
