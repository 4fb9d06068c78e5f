import json

import pytest

import community_memory as cm
from tests.support.backups import load, readable, rows_of
from tests.support.knowledge import one, stored

pytestmark = pytest.mark.slow


def first_format(lines):
    framed = [{"kind": "community_memory_backup", "version": 1}, *lines, {"kind": "end"}]
    return "".join(f"{json.dumps(line)}\n" for line in framed).encode()


def content(lines):
    """The lines with what a new team gives out afresh replaced by what it stands for."""
    bare = [{k: v for k, v in line.items() if k != "relationship_id"} for line in lines]
    meaning = {line.get("relationship_id"): b for line, b in zip(lines, bare, strict=True)}
    links = ("prefer", "superseded", "by")
    return sorted(json.dumps(b | {k: meaning[b[k]] for k in links if k in b}) for b in bare)


def test_it_restores_to_the_same_knowledge_and_policy(varied, other_team):
    lines = readable(varied)
    result = load(other_team, first_format(lines))
    assert result.read == result.created == len(stored(varied))
    assert content(readable(other_team)) == content(lines)
    assert {line["kind"] for line in lines} >= {"decision", "succession", "predicate", "source"}
    assert {"dismissal", "undirected", "hold", "stated_at", "changed_at"} <= {
        word for line in lines for word in (line["kind"], *line)
    }
    assert one(other_team, "X", "hid", "Why", source="a").status == "retracted"
    assert one(other_team, "X", "hid", "Why", source="a", profile="ann").status == "retracted"
    assert one(other_team, "Dup", "likes", "Y").object.name == "Why"
    with pytest.raises(cm.BadInput, match="only into an empty team"):
        load(other_team, first_format(lines))


def test_one_from_before_times_were_kept_restores_without_them(varied, other_team):
    later = ("undirected", "hold", "retracted_by", "stated_at", "changed_at")
    lines = [line for line in readable(varied) if line["kind"] != "dismissal"]
    old = [{k: v for k, v in line.items() if k not in later} for line in lines]
    assert load(other_team, first_format(old)).created == len(stored(other_team))
    assert {(r.stated_at, r.changed_at) for r in stored(other_team)} == {(None, None)}


def test_a_damaged_one_stores_nothing(varied, other_team):
    lines, before = readable(varied), rows_of(other_team)
    for damaged, cause in [
        (first_format(lines).rsplit(b"\n", 3)[0], "cut short"),
        (first_format([]), "line 2: .*'settings' is missing"),
        (first_format([lines[0] | {"settings": {"seed": "x"}}]), "line 2: seed"),
        (
            first_format([*lines, {"kind": "relationship"}]),
            r"line \d+: .*relationship_id.*required",
        ),
        (first_format([*lines, {"kind": "decision"}]), r"line \d+: .*'prefer' is missing"),
        (first_format([*lines, {"kind": "rows"}]), r"line \d+: .*'rows' doesn't belong"),
        (first_format([*lines, []]), r"line \d+: The backup is damaged"),
        (first_format([*lines, {"kind": "entity", "name": "\x00"}]), r"line \d+: .*NUL"),
        (first_format([*lines, {"kind": "entity", "name": "x"}]), r"line \d+: .*duplicate"),
    ]:
        with pytest.raises(cm.BadInput, match=cause):
            load(other_team, damaged)
        assert rows_of(other_team) == before
