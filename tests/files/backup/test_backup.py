import json

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.files.backup.dump import backup_lines
from community_memory.files.backup.restore import restore
from community_memory.knowledge.duplicates.dismissals import dismiss_duplicate
from tests.support.knowledge import one, sequence, stored, triples

pytestmark = pytest.mark.slow


@pytest.fixture
def lines(team):
    """A backup of a team that has one of everything."""
    cm.update_settings(team, max_community_size=7, require_source=True)
    cm.set_predicate(team, "in", cardinality="one")
    cm.set_source(team, "registry", authoritative=True)
    one(team, "Sam", "knows", "X", source="registry", evidence="One.\nTwo.")
    one(team, "Sam", "knows", "X", subject_id="u1", subject_type="person", evidence="Unsourced.")
    one(team, "X", "may know", "Sam", tier="hypothesis", profile="ann")
    old = one(team, "X", "size", value="1", source="a", scope="test", valid_to="2020-01-01")
    one(team, "X", "size", value="2", source="a", supersedes=old.relationship_id)
    cm.import_statements(
        team,
        [
            S("Dup", "uses", "X", source="a", evidence="Said."),
            S("Dup", "uses", "X", source="b"),
            S("Y", "uses", "X", tier="fact", host_id="7", host_version="2", polarity="negative"),
            S("Y", "is", "Z", status="retracted"),
            S("Y", "was", "Z", source="a", conflict_key="k", conflict_status="open"),
        ],
    )
    one(team, "Z", "borders", "Dup", source="a", undirected=True)
    cm.retract(team, one(team, "X", "hid", "Y", source="a").relationship_id, hold=True)
    dismiss_duplicate(team, "Dup", "u1")
    cm.merge_entities(team, ["Dup"], into="Z")
    cm.rename_entity(team, "Y", "Why")
    sides = [one(team, "X", "in", place, source="a") for place in ("North", "South")]
    cm.decide_conflict(
        team, cm.list_conflicts(team)[0].conflict_id, prefer=sides[1].relationship_id
    )
    return list(backup_lines(team))


def content(lines):
    """The lines with what a new team gives out afresh replaced by what it stands for."""
    bare = [{k: v for k, v in line.items() if k != "relationship_id"} for line in lines]
    meaning = {line.get("relationship_id"): b for line, b in zip(lines, bare, strict=True)}
    links = ("prefer", "superseded", "by")
    return sorted(json.dumps(b | {k: meaning[b[k]] for k in links if k in b}) for b in bare)


def load(team, lines, **options):
    return restore(team, enumerate(json.loads(json.dumps(lines)), 1), file="b.jsonl", **options)


def test_a_backup_restores_to_the_same_knowledge_and_policy(team, other_team, lines):
    result = load(other_team, lines)
    assert result.read == result.created == len(stored(team))
    assert content(list(backup_lines(other_team))) == content(lines)
    assert {line["kind"] for line in lines} >= {"decision", "succession", "predicate", "source"}
    assert {"dismissal", "undirected", "hold", "stated_at", "changed_at"} <= {
        word for line in lines for word in (line["kind"], *line)
    }
    assert one(other_team, "X", "hid", "Why", source="a").status == "retracted"
    assert one(other_team, "Dup", "likes", "Y").object.name == "Why"


def test_a_backup_from_before_times_were_kept_restores_without_them(other_team, lines):
    later = ("undirected", "hold", "retracted_by", "stated_at", "changed_at")
    old = [
        {k: v for k, v in x.items() if k not in later} for x in lines if x["kind"] != "dismissal"
    ]
    assert load(other_team, old).created == len(stored(other_team))
    assert {(r.stated_at, r.changed_at) for r in stored(other_team)} == {(None, None)}


def test_a_backup_is_recognised_as_a_json_array_too(other_team, lines, tmp_path):
    (tmp_path / "b.json").write_text(json.dumps(lines, indent=2))
    cm.import_files(other_team, tmp_path / "b.json")
    assert content(list(backup_lines(other_team))) == content(lines)


def test_restoring_into_its_own_team_changes_nothing(team, lines):
    before = sequence(team)
    result = load(team, lines, replace=True)
    assert (result.unchanged, result.retracted, sequence(team)) == (result.read, 0, before)
    assert list(backup_lines(team)) == lines


def test_replace_retracts_imports_that_the_backup_lacks(team, lines):
    cm.import_statements(team, [S("Later", "uses", "X")])
    assert load(team, lines, replace=True).retracted == 1
    assert ("Later", "uses", "X") in triples(team, "retracted")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-2], "cut short"),
        (lambda lines: [lines[0] | {"version": 99}, *lines[1:]], "later release"),
        (
            lambda lines: [*lines[:-1], {"kind": "relationship"}, lines[-1]],
            r"line \d+: rel.*required",
        ),
        (lambda lines: [lines[0], lines[1] | {"settings": {"seed": "x"}}], "line 2: seed"),
        (
            lambda lines: [*lines[:-1], {"kind": "decision", "prefer": "x"}, lines[-1]],
            "belongs before",
        ),
        (lambda lines: [*lines[:-1], [], lines[-1]], r"line \d+"),
        (
            lambda lines: [*lines[:-1], {"kind": "entity", "name": "\x00"}, lines[-1]],
            r"line \d+: .*NUL",
        ),
    ],
)
def test_a_damaged_backup_stores_nothing(other_team, lines, damage, cause):
    with pytest.raises(cm.BadInput, match=cause):
        load(other_team, damage(lines))
    assert stored(other_team) == []
    assert cm.get_settings(other_team) == cm.Settings()
