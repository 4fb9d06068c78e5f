"""What an operator retracts, holds or purges stays out, whoever states it and however."""

import pytest

import community_memory as cm
from community_memory import Statement as S
from tests.support.knowledge import eligible, one, stored, triples

SECRET = S("Vault", "opens with", "Émile")
OTHER_FORMS = [
    SECRET,
    S("vault", "Opens With", value="ÉMILE"),
    SECRET._replace(valid_from="2020-01-01"),
    SECRET._replace(scope="test", revive=True),
    S("Émile", "opens with", "Vault", undirected=True),
]


def everything(team):
    tables = "entity", "predicate", "profile", "source", "relationship", "evidence", "tombstone"
    with team.transaction() as tx:
        return repr([tx.rows(f"SELECT * FROM {table}") for table in tables])  # noqa: S608


def test_an_operators_retraction_covers_the_equivalents(team):
    ann, _, scoped = (
        cm.remember(team, statement, profile=name)[0]
        for name, statement in (("a", SECRET), ("b", SECRET), ("c", SECRET._replace(scope="x")))
    )
    doubt = cm.remember(team, SECRET._replace(tier="candidate"), profile="d")[0]
    cm.retract(team, doubt.relationship_id)
    assert len(eligible(team)) == 3
    cm.retract(team, ann.relationship_id)
    assert eligible(team) == {scoped.relationship_id}


@pytest.mark.parametrize("held_form", OTHER_FORMS[:2])
def test_an_operators_hold_covers_the_triple_across_the_team(team, held_form):
    (held,) = cm.remember(team, held_form, profile="a")
    cm.remember(team, SECRET._replace(valid_to="2999-01-01"), profile="b")
    cm.retract(team, held.relationship_id, hold=True)
    before = everything(team)
    for form in OTHER_FORMS:
        reply = cm.remember(team, form._replace(source="new"), profile="c")
        assert ([r.status for r in reply], reply.notices[0].code) == (["retracted"], "held")
    assert cm.import_statements(team, OTHER_FORMS, profile="d", revive=True).held == 5
    assert (everything(team), eligible(team)) == (before, set())

    first, second, third = cm.remember(team, [S("A", "is", "B"), SECRET, S("C", "is", "D")])
    assert (first.subject.name, second.hold, third.subject.name) == ("A", True, "C")
    assert cm.remember(team, SECRET._replace(polarity="negative"))[0].status == "active"


def test_only_an_operator_lifts_an_operators_hold(team):
    (held,) = cm.remember(team, SECRET, profile="a")
    cm.retract(team, held.relationship_id, hold=True)
    with pytest.raises(cm.Forbidden, match="only an operator"):
        cm.retract(team, held.relationship_id, profile="a", hold=False)
    assert not cm.retract(team, held.relationship_id, hold=False).hold
    assert cm.remember(team, SECRET, profile="b")[0].status == "active"
    assert cm.remember(team, SECRET._replace(revive=True), profile="a")[0].status == "active"


def test_a_hold_follows_renames_and_merges_and_spares_namesakes(team):
    held = one(team, "Sam", "leads", "Ops", subject_id="u1")
    one(team, "Sam", "is", "new", subject_id="u2")
    one(team, "Operations", "is", "old")
    cm.retract(team, held.relationship_id, hold=True)
    cm.rename_entity(team, "u1", "Samuel")
    cm.merge_entities(team, ["Ops"], into="Operations")
    assert one(team, "Samuel", "leads", "Operations", profile="b").hold
    assert one(team, None, "leads", "Ops", subject_id=held.subject.entity_id, profile="b").hold
    assert one(team, "Sam", "leads", "Ops", subject_id="u2", profile="b").status == "active"


def test_an_ordinary_hold_stays_on_its_own_relationship(team):
    (held,) = cm.remember(team, SECRET, profile="a")
    cm.retract(team, held.relationship_id, profile="a", hold=True)
    assert cm.remember(team, SECRET._replace(revive=True), profile="a")[0].hold
    assert cm.remember(team, SECRET, profile="b")[0].status == "active"
    assert not cm.retract(team, held.relationship_id, profile="a", hold=False).hold


@pytest.mark.parametrize("holder", [None, "a"])
def test_a_hold_outlives_a_purge_as_a_hash(team, holder):
    (held,) = cm.remember(team, SECRET, profile="a")
    cm.retract(team, held.relationship_id, profile=holder, hold=True)
    cm.purge(team, held.relationship_id)
    with pytest.raises(cm.Forbidden, match="on hold and then purged"):
        cm.remember(team, SECRET._replace(revive=True), profile="a")
    assert cm.import_statements(team, SECRET, profile="a", revive=True).held == 1
    assert "mile" not in everything(team) and "Vault" not in everything(team)

    triple = {"subject": "Vault", "predicate": "opens with", "object": "Émile"}
    with pytest.raises(cm.NotFound):
        cm.retract(team, **triple, hold=False, profile="a")
    cm.retract(team, **triple, hold=False)
    assert cm.remember(team, SECRET._replace(revive=True), profile="a")[0].status == "active"


@pytest.mark.parametrize(
    ("target", "kind"), [("Émile", "entity"), ("Leak", "source"), ("mole", "profile")]
)
def test_a_purged_row_returns_with_its_file_only_if_revived(team, target, kind):
    rows = [SECRET._replace(source="Leak", profile="mole"), S("Vault", "is", "safe")]
    cm.import_statements(team, rows)
    cm.purge(team, target, kind=kind)
    result = cm.import_statements(team, rows, replace=True)
    assert (result.not_revived, result.retracted, len(stored(team))) == (1, 0, 1)
    assert target not in everything(team)
    assert cm.import_statements(team, rows, revive=True).created == 1
    assert cm.import_statements(team, rows, replace=True).not_revived == 0
    assert len(triples(team)) == 2


def test_a_purged_source_does_not_return_to_what_it_supported(team):
    rows = [SECRET._replace(source=name) for name in ("Leak", "wiki")]
    cm.import_statements(team, rows)
    cm.purge(team, "Leak")
    cm.import_statements(team, rows, replace=True)
    assert [(r.status, r.sources) for r in stored(team)] == [("active", ("wiki",))]


@pytest.mark.parametrize("into", ["Vault", "The safe"])
def test_a_merge_carries_nothing_past_a_hold(team, into):
    (held,) = cm.remember(team, SECRET, profile="a")
    cm.retract(team, held.relationship_id, hold=True)
    twin = SECRET._replace(subject="The safe")
    cm.remember(team, [twin, twin._replace(scope="x"), S("The safe", "is", "old")], profile="b")
    cm.merge_entities(team, ["Vault", "The safe"], into=into)
    assert triples(team) == {(into, "is", "old")}
    cm.retract(team, held.relationship_id, hold=False)
    assert not any(r.hold for r in stored(team))
    assert cm.remember(team, twin._replace(revive=True), profile="b")[0].status == "active"


@pytest.mark.parametrize("profile", [None, "a"])
def test_an_id_from_before_a_merge_or_a_dated_change_still_retracts(team, profile):
    first, _ = cm.remember(team, [SECRET, S("The safe", "is", "old")], profile="a")
    change = S("Vault", "opens with", "Zoë", valid_from="2999-01-01", replace=True)
    cm.remember(team, change, profile="a")
    cm.remember(team, SECRET._replace(valid_from="2001-01-01", valid_to="2002-01-01"), profile="a")
    cm.merge_entities(team, ["Vault"], into="The safe")
    assert cm.retract(team, first.relationship_id, profile=profile).status == "retracted"
    left = [r for r in stored(team) if r.status == "active" and r.object.name == "Émile"]
    assert [r.valid_to.year for r in left] == [2002]


def test_a_purged_hold_follows_renames_and_merges(team):
    held, *_ = cm.remember(team, [SECRET, S("Vault", "is", "safe"), S("Émile", "knows", "Emil")])
    cm.retract(team, held.relationship_id, hold=True)
    cm.purge(team, held.relationship_id)
    cm.rename_entity(team, "Vault", "Strongroom")
    cm.merge_entities(team, ["Émile"], into="Emil")
    renamed = S("Strongroom", "opens with", "Emil")
    with pytest.raises(cm.Forbidden, match="on hold and then purged"):
        cm.remember(team, renamed)
    assert cm.import_statements(team, renamed).held == 1
