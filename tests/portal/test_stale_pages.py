"""A page that was left open acts only on what it shows."""

import re

import pytest

import community_memory as cm
from tests.support.knowledge import one, triples
from tests.support.portal import Visitor, text_of


@pytest.fixture
def visitor(database, team):
    visitor = Visitor(database)
    visitor.sign_in(team)
    return visitor


def hidden_fields(visitor, path):
    return dict(re.findall('type="hidden" name="(.*?)" value="(.*?)"', visitor.get(path).text))


@pytest.mark.parametrize("moved", ["a", "b"])
def test_a_pair_is_left_alone_once_either_was_merged_elsewhere(visitor, team, moved):
    for name in ("pydantic-core", "pydantic_core", "Rust"):
        one(team, name, "has", f"{len(triples(team))} bugs")
    form = hidden_fields(visitor, "/duplicates")
    cm.merge_entities(team, [form[moved]], into="Rust")
    before = triples(team)

    for action in ("merge", "dismiss"):
        reply = visitor.post(f"/duplicates/{action}", data={**form, "keep": form["a"]})
        assert reply.status_code == 400
        assert "has been merged into 'Rust'" in text_of(reply.text)
    assert triples(team) == before


def test_a_merge_that_is_sent_twice_is_done_once(visitor, team):
    one(team, "pydantic-core", "is like", "Rust")
    one(team, "pydantic_core", "is like", "Rust")
    form = hidden_fields(visitor, "/duplicates")
    for _ in range(2):
        reply = visitor.post("/duplicates/merge", data={**form, "keep": form["a"]})
        assert reply.status_code == 303
    assert len(triples(team)) == 1


def test_a_decision_does_not_overrule_a_position_that_arrived_since(visitor, team, cli):
    cm.set_predicate(team, "reports to", cardinality="one")
    side = one(team, "Leaf", "reports to", "Ann").relationship_id
    one(team, "Leaf", "reports to", "Bo")
    [seen] = cm.list_conflicts(team)
    path = f"/conflicts/{seen.conflict_id}"
    form = hidden_fields(visitor, path)
    assert seen.digest in cli("conflicts").stdout
    one(team, "Leaf", "reports to", "Cy")

    reply = visitor.post(path, data={**form, "prefer": side})
    assert (reply.status_code, "have changed" in text_of(reply.text)) == (400, True)
    typed = cli("conflicts", "decide", seen.conflict_id, "--prefer", side, "--expect", seen.digest)
    assert "have changed" in typed.stderr
    assert cm.list_conflicts(team)[0].status == "open"

    form = hidden_fields(visitor, path)
    one(team, "Leaf", "reports to", "Cy", profile="cy")  # No new position.
    assert visitor.post(path, data={**form, "prefer": side}).status_code == 303
    assert cm.list_conflicts(team)[0].decided_by == "operator"
