import pytest

import community_memory as cm
from community_memory import Statement as S
from tests.support.knowledge import one, sequence, stored, triples


def test_a_renamed_entity_still_answers_to_its_old_name(team):
    first = one(team, "Biling", "uses", "X")
    assert cm.rename_entity(team, "biling", "Billing").entity_id == first.subject.entity_id
    assert sequence(team) == 2
    again = one(team, "Biling", "uses", "X")
    assert (again.relationship_id, again.subject.name) == (first.relationship_id, "Billing")
    back = cm.rename_entity(team, "Billing", "Biling")
    assert one(team, "Billing", "uses", "X").subject == one(team, "Biling", "uses", "X").subject
    assert back == first.subject


def test_a_rename_cannot_take_another_keyless_entitys_name(team):
    one(team, "A", "uses", "B")
    with pytest.raises(cm.BadInput, match="merge them"):
        cm.rename_entity(team, "A", "b")


def test_renaming_one_of_two_namesakes_leaves_the_name_to_the_other(team):
    one(team, "Sam", "is", "X", subject_id="u1")
    other = one(team, "Sam", "is", "X", subject_id="u2").subject
    with pytest.raises(cm.BadInput, match="u1, u2"):
        cm.rename_entity(team, "Sam", "Samuel")
    cm.rename_entity(team, "u1", "Samuel")
    assert one(team, "Sam", "is", "Y").subject == other


def test_a_merge_supersedes_what_it_moves_and_joins_support(team):
    rows = [
        S("Postgres", "stores", "Orders", source="a", evidence="It does."),
        S("PG", "stores", "Orders", subject_id="pg", subject_type="database", source="b"),
        S("Shop", "uses", "PG", profile="ann"),
        S("PG", "version", value="15"),
        S("PG", "stores", "Logs"),
    ]
    cm.import_statements(team, rows)
    cm.retract(
        team, next(r for r in stored(team) if r.object and r.object.name == "Logs").relationship_id
    )
    assert cm.merge_entities(team, ["pg"], into="Postgres").type == "database"

    merged = {
        ("Postgres", "stores", "Orders"),
        ("Shop", "uses", "Postgres"),
        ("Postgres", "version", "15"),
    }
    assert triples(team) == merged
    assert len(triples(team, "superseded")) == 3
    active = {r.predicate: r for r in stored(team) if r.status == "active"}
    assert (active["stores"].tier, active["uses"].owner_profile_id) == ("fact", "ann")
    assert cm.import_statements(team, rows).unchanged == 5
    assert triples(team) == merged


def test_aliases_follow_a_second_merge(team):
    cm.remember(team, [S("A", "uses", "X"), S("B", "uses", "Y"), S("C", "uses", "A")])
    cm.merge_entities(team, ["A"], into="B")
    cm.merge_entities(team, ["B"], into="C")
    cm.merge_entities(team, ["X"], into="Y")
    assert one(team, "A", "uses", "Z").subject.name == "C"
    assert triples(team) == {("C", "uses", end) for end in "YCZ"}


def test_a_merge_raises_the_conflicts_that_it_uncovers_and_demotes_nothing(team):
    cm.set_predicate(team, "in", cardinality="one")
    cm.remember(team, [S("A", "in", "X"), S("B", "in", "Y"), S("A", "in", "Y", tier="candidate")])
    cm.merge_entities(team, ["A"], into="B")
    assert [len(conflict.positions) for conflict in cm.list_conflicts(team)] == [2]


@pytest.mark.parametrize(
    ("moved", "held", "merged"),
    [("validated_claim", "fact", "fact"), ("candidate", "hypothesis", "candidate")],
)
def test_a_merge_keeps_the_higher_stated_tier(team, moved, held, merged):
    rows = [S("A", "in", "X", tier=moved), S("B", "in", "X", tier=held), S("B", "near", "Y")]
    cm.import_statements(team, rows)
    cm.merge_entities(team, ["A"], into="B")
    assert [r.tier for r in stored(team) if (r.status, r.predicate) == ("active", "in")] == [merged]


def test_another_teams_id_gets_the_same_words_as_an_absent_one(team, other_team):
    foreign = one(other_team, "A", "uses", "B")
    for act, prefix, given in (
        (cm.history, "ent", foreign.subject.entity_id),
        (cm.purge, "ent", foreign.subject.entity_id),
        (cm.purge, "rel", foreign.relationship_id),
    ):
        for text in (given, team.ids.format(prefix, 9)):
            with pytest.raises(cm.NotFound, match=r"with that ID\.$"):
                act(team, text)
