"""A correction changes only what it contradicts, says what that was, and stays corrected."""

import random
from datetime import UTC, datetime

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.knowledge.write.timeline import Timeline
from tests.support.knowledge import eligible, one, stored, triples

NEXT_YEAR = f"{datetime.now(UTC).year + 1}-06-01"


def owner(name, **fields):
    return S("Router", "owned by", name, **fields)


def owners(team, at=None):
    found = cm.recall(team, entities=["Router"], valid_at=at).results
    return sorted(r.object.name for r in found if r.polarity == "positive")


def codes(reply):
    return [notice.code for notice in reply.notices]


@pytest.mark.parametrize("write", [cm.remember, cm.import_statements])
def test_a_late_retry_undoes_no_correction(team, write):
    write(team, owner("Ann", replace=True))
    write(team, owner("Bo", replace=True))
    before = stored(team)
    with pytest.raises(cm.BadInput, match=r"'Router owned by Ann' was superseded.*revive"):
        write(team, owner("Ann", replace=True))
    write(team, owner("Ann", source="late", evidence="Late."))
    assert stored(team) == before
    write(team, owner("Ann", replace=True, revive=True))
    assert owners(team) == ["Ann"]


def test_the_notice_says_what_ended_it(team):
    ann, gone = cm.remember(team, [owner("Ann"), S("A", "uses", "B")])
    bo = one(team, "Router", "owned by", "Bo", replace=True)
    cm.retract(team, gone.relationship_id)
    first, second = cm.remember(team, [owner("Ann"), S("A", "uses", "B")]).notices
    assert (first.code, first.related_ids) == ("not_revived", (bo.relationship_id,))
    assert "superseded by 'Router owned by Bo'" in first.message
    assert "retracted by an operator" in second.message
    with pytest.raises(cm.BadInput, match="revive"):
        cm.remember(team, owner("Ann", supersedes=bo.relationship_id))
    back = cm.remember(team, owner("Ann", supersedes=bo.relationship_id, revive=True))
    assert (back[0].relationship_id, codes(back)) == (ann.relationship_id, ["revived"])
    assert [r.relationship_id for r in back.replaced] == [bo.relationship_id]


def test_a_dated_replacement_closes_the_old_interval(team):
    tom = owner("Tom", valid_from="2025-01-01", source="wiki", evidence="Tom racked it.")
    cm.remember(team, tom)
    priya = owner("Priya", valid_from="2025-10-01", replace=True)
    reply = cm.remember(team, priya, request_id="r")
    (closed,) = reply.replaced
    assert (closed.object.name, closed.sources, closed.valid_to.month) == ("Tom", ("wiki",), 10)
    assert (owners(team, "2025-06-01"), owners(team)) == (["Tom"], ["Priya"])
    assert cm.recall(team, "racked", valid_at="2025-06-01").results[0].object.name == "Tom"
    assert cm.remember(team, priya, request_id="r").replaced == [closed]
    assert cm.remember(team, priya).replaced == []

    assert codes(cm.remember(team, tom)) == ["not_revived"]
    with pytest.raises(cm.BadInput, match="revive"):
        cm.remember(team, tom._replace(replace=True))
    cm.remember(team, tom._replace(replace=True, revive=True))
    assert (owners(team, "2025-06-01"), owners(team)) == (["Tom"], ["Tom"])
    cm.remember(team, priya._replace(revive=True))
    assert (owners(team, "2025-06-01"), owners(team)) == (["Tom"], ["Priya"])


def test_a_replacement_takes_only_its_own_times(team):
    cm.remember(team, owner("Tom"))
    cm.remember(team, owner("Priya", valid_from=NEXT_YEAR, replace=True))
    cm.remember(team, owner("Sam", valid_from="2020-01-01", valid_to="2021-01-01", replace=True))
    times = "2019-01-01", "2020-06-01", None, NEXT_YEAR
    assert [owners(team, at) for at in times] == [["Tom"], ["Sam"], ["Tom"], ["Priya"]]
    assert cm.purge(team, cm.recall(team, "Tom").results[0].relationship_id).relationships == 4
    assert "Tom" not in repr(stored(team))


def test_an_undated_replacement_leaves_what_has_already_ended(team):
    cm.remember(team, [owner("Tom", valid_to="2020-01-01"), owner("Bo", valid_from="2020-01-01")])
    assert [r.object.name for r in cm.remember(team, owner("Cy", replace=True)).replaced] == ["Bo"]


def test_the_same_value_with_other_dates_corrects_them(team):
    cm.remember(team, owner("Tom", valid_from="2015-01-01"))
    cm.remember(team, owner("Tom", valid_from="2015-01-01", valid_to="2019-01-01", replace=True))
    assert (owners(team, "2016-01-01"), owners(team)) == (["Tom"], [])


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_leaves_the_timeline_that_its_statements_would_in_turn(team, other_team, seed):
    rng, years, batch = random.Random(seed), {}, []
    for n in range(12):
        start, end = sorted(rng.sample(range(2000, 2012), 2))
        until = rng.choice([None, f"{end}-01-01"])
        batch.append(owner(f"P{n}", valid_from=f"{start}-01-01", valid_to=until, replace=True))
        years |= dict.fromkeys(range(start, end if until else 2012), f"P{n}")
    cm.import_statements(team, batch)
    for statement in batch:
        cm.remember(other_team, statement)
    for each in (team, other_team):
        assert {year: owners(each, f"{year}-06-01") for year in years} == {
            year: [name] for year, name in years.items()
        }
    before = stored(team)
    cm.import_statements(team, batch, replace=True)
    assert stored(team) == before


def test_a_denial_replaces_only_its_own_triple(team):
    cm.remember(team, [S("Ledger", "uses", name) for name in ("Postgres", "Redis", "Mongo")])
    reply = cm.remember(team, S("Ledger", "uses", "Mongo", polarity="negative", replace=True))
    assert [(r.object.name, r.status) for r in reply.replaced] == [("Mongo", "superseded")]
    assert len(eligible(team)) == 3


def test_a_value_leaves_the_denials_of_others(team):
    cm.remember(team, [owner("Ann", polarity="negative"), owner("Bo", polarity="negative")])
    assert [r.object.name for r in cm.remember(team, owner("Bo", replace=True)).replaced] == ["Bo"]


def test_one_of_several_values_must_be_named(team):
    tea, jazz = one(team, "Ann", "prefers", "tea"), one(team, "Ann", "prefers", "jazz", profile="b")
    coffee = S("Ann", "prefers", "coffee", replace=True)
    with pytest.raises(cm.BadInput, match=f"{tea.relationship_id}.*{jazz.relationship_id}"):
        cm.remember(team, coffee)
    assert len(stored(team)) == 2
    cm.set_predicate(team, "prefers", cardinality="one")
    assert [r.object.name for r in cm.remember(team, coffee).replaced] == ["tea"]


def test_a_retry_does_not_end_a_value_that_was_added_since(team):
    first = owner("Ann", replace=True)
    cm.import_statements(team, first)
    assert codes(cm.remember(team, owner("Bo"))) == ["other_values"]
    assert cm.import_statements(team, first).unchanged == 1
    with pytest.raises(cm.BadInput, match="several values"):
        cm.remember(team, first)
    assert owners(team) == ["Ann", "Bo"]
    cm.remember(team, owner("Bo", replace=True))  # As the notice advised.
    assert owners(team) == ["Bo"]


def test_replacing_a_teammates_value_makes_a_conflict(team):
    ann = one(team, "Router", "owned by", "Ann", profile="a", source="wiki")
    reply = cm.remember(team, owner("Bo", replace=True), profile="b")
    assert (codes(reply), reply.notices[0].related_ids) == (["conflict"], (ann.relationship_id,))
    assert ([c.status for c in cm.list_conflicts(team)], owners(team)) == (["open"], [])
    cm.remember(team, owner("Bo", replace=True), profile="b")
    cm.remember(team, owner("Cy", replace=True), profile="b")
    cm.remember(team, owner("Di"), profile="c")  # Which claims nothing about the others.
    assert owners(team) == ["Di"]

    one(team, "Cyrus", "is", "new")
    cm.merge_entities(team, ["Cy"], into="Cyrus")
    assert owners(team) == ["Di"]
    cm.remember(team, [owner("Cyrus", source=name) for name in ("hr", "chat")], profile="b")
    assert (cm.list_conflicts(team)[0].decided_by, owners(team)) == ("policy", ["Cyrus", "Di"])
    cm.purge(team, "Cyrus")
    assert (cm.list_conflicts(team), owners(team)) == ([], ["Ann", "Di"])


def test_a_dated_dispute_leaves_the_teammates_value_for_earlier_times(team):
    cm.remember(team, owner("Tom"), profile="a")
    cm.remember(team, owner("Priya", valid_from="2025-10-01", replace=True), profile="b")
    assert (owners(team, "2025-06-01"), owners(team)) == (["Tom"], [])


def test_accepting_a_revived_candidate_restores_its_earlier_sources(team):
    first, _ = cm.remember(team, [owner("Ann", source=name) for name in ("wiki", "hr")])
    cm.retract(team, first.relationship_id)
    (doubted,) = cm.remember(team, owner("Ann", source="rumour", tier="candidate", revive=True))
    assert (doubted.status, doubted.tier) == ("active", "candidate")
    assert cm.remember(team, owner("Ann", source="chat"))[0].sources == ("chat", "hr", "wiki")


@pytest.mark.parametrize("write", [cm.remember, cm.import_statements])
@pytest.mark.parametrize("at_once", [True, False])
def test_each_statement_keeps_its_writers_spelling(team, write, at_once):
    rows = [S("Sensor", "unit", "mW"), S("Grid", "Unit", "MW"), S("GRID", "unit", "mW")]
    for batch in [rows] if at_once else rows:
        write(team, batch)
    assert triples(team) == {("Sensor", "unit", "mW"), ("Grid", "Unit", "MW")}
    write(team, S("Sensor", "unit", "MW", replace=True))
    assert triples(team) == {("Sensor", "unit", "MW"), ("Grid", "Unit", "MW")}
    cm.rename_entity(team, "mw", "megawatt")
    assert {target for _, _, target in triples(team)} == {"megawatt"}


def test_supersedes_says_which_of_several_values_has_changed(team):
    tom, _ = cm.remember(team, [owner("Tom"), owner("Ann")])
    change = owner("Bo", valid_from=NEXT_YEAR, replace=True, supersedes=tom.relationship_id)
    assert [r.object.name for r in cm.remember(team, change).replaced] == ["Tom"]
    assert cm.remember(team, change).replaced == []
    assert (owners(team), owners(team, NEXT_YEAR)) == (["Ann", "Tom"], ["Ann", "Bo"])


def test_reviving_as_a_candidate_ends_nothing_that_is_accepted(team):
    cm.remember(team, [owner("Tom"), owner("Bo", valid_from=NEXT_YEAR, replace=True)])
    cm.remember(team, owner("Tom", tier="candidate", revive=True))
    assert owners(team) == ["Tom"]


def test_a_denial_is_compared_only_with_its_own_triple(team, monkeypatch):
    compared, compare = [], Timeline._is_replaced
    monkeypatch.setattr(Timeline, "_is_replaced", lambda *a: compared.append(a) or compare(*a))
    cm.import_statements(team, [owner(f"P{n}") for n in range(50)])
    denials = [owner(f"P{n}", polarity="negative", replace=True) for n in range(50)]
    assert cm.import_statements(team, denials).retracted == 50
    assert len(compared) <= 2 * 50
