"""Purging an entity erases its names from the text that remains."""

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.knowledge.statements.mirror import mirror_statements
from tests.support.knowledge import changes, eligible, everything, one, stored

NAME = "Ngozi Okonkwo"


@pytest.fixture
def person(team):
    one(team, NAME, "works on", "Ledger")


def values(team):
    return [r.value for r in stored(team) if r.value]


@pytest.mark.slow
def test_no_table_keeps_the_name_or_an_alias(team, person):
    one(team, "Zebbie", "knows", "Bo")
    cm.merge_entities(team, ["Zebbie"], into=NAME)
    for name in ("Ledger", "Bo", "Cy"):
        one(team, name, "calls", "Ledger")
        one(team, name, "reviewer", value=NAME)
    cm.remember(team, S(note="Ask Zebbie about refunds."), request_id="r")
    link = one(
        team, "Ledger", "uses", "Postgres", scope=f"{NAME}'s laptop",
        source="ngozi-okonkwo.txt", evidence=f"{NAME.upper()} said so",
    )  # fmt: skip
    cm.set_source(team, "ngozi-okonkwo.txt", authoritative=True)
    cm.detect(team)
    assert any(NAME in community.summary for community in cm.list_communities(team))
    before, logged = everything(team), len(changes(team))

    plan = cm.purge(team, NAME, dry_run=True)
    assert plan.names == (NAME, "Zebbie")
    assert {(m.field, m.excerpt, m.action) for m in plan.matches} == {
        ("value", f"«{NAME}»", "erase"),
        ("value", "Ask «Zebbie» about refunds.", "erase"),
        ("scope", f"«{NAME}»'s laptop", "erase"),
        ("source", "«ngozi-okonkwo».txt", "erase"),
        ("evidence", f"«{NAME.upper()}» said so", "erase"),
    }
    assert everything(team).count("okonkwo") == before.count("okonkwo")

    purged = cm.purge(team, NAME, expect=plan.digest)
    left = everything(team) + repr(purged).lower()
    assert [word for word in ("ngozi", "okonkwo", "zebbi") if word in left] == []
    assert purged.matches_erased == 7
    after = next(r for r in stored(team) if r.relationship_id == link.relationship_id)
    assert (after.scope, after.sources) == ("[erased]'s laptop", ("[erased].txt",))
    assert after.tier == "fact" and link.relationship_id in changes(team)[logged:]
    assert [r.value for r in cm.recall(team, "refunds").results] == ["Ask [erased] about refunds."]
    retried = cm.remember(team, S(note="Ask Zebbie about refunds."), request_id="r")
    assert retried[0].value == "Ask [erased] about refunds."


def test_a_rewritten_statement_is_found_by_its_new_text(team, person):
    def state(name):
        texts = dict.fromkeys(("value", "scope", "evidence", "source"), f"{name} saw it")
        return one(team, "Ledger", "status", valid_from="2020-01-01", **texts)

    first = state(NAME)
    cm.purge(team, NAME)
    again = state("[erased]")
    assert (again.relationship_id, again.version) == (first.relationship_id, 2)
    with team.transaction() as tx:
        assert tx.column("SELECT text FROM evidence") == ["[erased] saw it"]


@pytest.mark.parametrize("way", ["import", "sync"])
def test_the_original_rows_keep_what_was_rewritten_and_bring_no_name_back(team, way):
    def send(rows):
        if way == "import":
            return cm.import_statements(team, rows, replace=True)
        return mirror_statements(
            team, rows, profile="h", allow_mass_retraction=False, dry_run=False
        )

    fields = ("value", "scope", "evidence", "source")
    rows = [S(field, "is", **{"value": "x", field: f"By {NAME}"}) for field in fields]
    rows.append(S(NAME, "works on", "Ledger"))
    send(rows)
    cm.purge(team, NAME)
    rewritten = stored(team)

    assert (send(rows).retracted, stored(team)) == (0, rewritten)
    send([rows[0]._replace(status="retracted"), *rows[2:]])
    ended = {r.subject.name for r in stored(team) if r.status == "retracted"}
    assert (ended, "okonkwo" in everything(team)) == ({"value", "scope"}, False)


@pytest.mark.slow
def test_the_name_leaves_the_summary_of_a_community_that_it_was_not_in(team, person):
    for name in ("Grid", "Bo", "Cy"):
        one(team, name, "calls", "Grid")
        one(team, name, "reviewer", value=NAME)
    cm.detect(team)
    assert any(NAME in c.summary and "Grid" in c.summary for c in cm.list_communities(team))
    cm.purge(team, NAME)
    assert "okonkwo" not in everything(team)


def test_a_name_in_doubt_is_erased_only_where_it_is_chosen(team):
    one(team, "May", "works on", "Ledger")
    one(team, "Ledger", "reviewer", value="May")
    one(team, "Ledger", "ships in", value="May")
    one(team, "Ledger", "risk", value="It may slip")
    with pytest.raises(cm.BadInput, match=r"(?s)in 3 places.*It «may» slip"):
        cm.purge(team, "May")
    assert len(stored(team)) == 4

    plan = cm.purge(team, "May", dry_run=True)
    [her] = [m.match_id for m in plan.matches if m.about == "Ledger reviewer"]
    for muddle in ({"erase": [her]}, {"erase": "x", "keep": "rest"}, {"erase": her, "keep": her}):
        with pytest.raises(cm.BadInput):
            cm.purge(team, "May", **muddle)
    purged = cm.purge(team, "May", erase=[her], keep=["rest"])
    assert (purged.matches_erased, purged.matches_kept) == (1, 2)
    assert values(team) == ["[erased]", "May", "It may slip"]


def test_one_of_two_namesakes_is_never_guessed(team):
    for key in "12":
        one(team, NAME, "works on", "Ledger", subject_id=key)
    one(team, "Ledger", "reviewer", value=NAME)
    plan = cm.purge(team, "1", dry_run=True)
    assert (plan.matches_in_doubt, [e.key for e in plan.other_entities]) == (1, ["2"])
    cm.purge(team, "1", erase="rest")
    assert values(team) == ["[erased]"]


def test_a_certain_match_can_be_kept(team, person):
    one(team, "Ledger", "reviewer", value=NAME)
    [match] = cm.purge(team, NAME, dry_run=True).matches
    cm.purge(team, NAME, keep=[match.match_id])
    assert values(team) == [NAME]


def test_what_differed_stays_apart_and_equivalents_stay_so(team, person):
    one(team, "Chidi Eze", "works on", "Ledger")
    for name, profile in ((NAME, "a"), (NAME, "b"), (NAME.upper(), "a"), ("Chidi Eze", "a")):
        one(team, "Ledger", "reviewer", value=name, source=f"By {name}", profile=profile)
    cm.purge(team, NAME)
    cm.purge(team, "Chidi Eze")
    assert [(r.value, *r.sources) for r in stored(team)] == [
        ("[erased]", "By [erased]"),
        ("[erased]", "By [erased]"),
        ("[erased 2]", "By [erased]"),
        ("[erased 3]", "By [erased 2]"),
    ]


def test_a_decision_outlives_the_rewriting_of_a_position(team, person):
    cm.set_predicate(team, "reviewer", cardinality="one")
    chosen = one(team, "Ledger", "reviewer", value=f"{NAME} or a deputy").relationship_id
    one(team, "Ledger", "reviewer", value="Nobody")
    cm.decide_conflict(team, cm.list_conflicts(team)[0].conflict_id, prefer=chosen)
    cm.purge(team, NAME)
    assert (cm.list_conflicts(team)[0].decided_by, eligible(team)) == ("operator", {chosen})


@pytest.mark.parametrize("arrival", [S(NAME, "owns", "Grid"), S(note=f"{NAME} left")])
def test_a_purge_reaches_only_what_its_dry_run_did(team, person, arrival):
    plan = cm.purge(team, NAME, dry_run=True)
    one(team, "Grid", "uses", "Redis")
    assert cm.purge(team, NAME, dry_run=True).digest == plan.digest
    cm.remember(team, arrival)
    with pytest.raises(cm.BadInput, match="has changed"):
        cm.purge(team, NAME, expect=plan.digest)
    assert len(stored(team)) == 3


def test_an_id_is_not_followed_into_an_entity_that_it_was_merged_into(team, person):
    seen = one(team, "Temp", "works on", "Grid").subject.entity_id
    cm.merge_entities(team, [seen], into=NAME)
    with pytest.raises(cm.BadInput, match=f"merged into '{NAME}'"):
        cm.purge(team, seen)


@pytest.mark.slow
def test_the_vector_of_a_rewritten_text_is_made_again(team, model):
    one(team, NAME, "works on", "Ledger")
    cm.remember(team, S(note=f"{NAME} says that authentication errors come from the certificate"))
    cm.reindex(team)
    used = "SELECT digest FROM text_vector JOIN text_use USING (vector_id) WHERE kind = 'r'"
    with team.transaction() as tx:
        [old] = tx.column(used)
    cm.purge(team, NAME)
    with team.transaction() as tx:
        assert old not in tx.column("SELECT digest FROM text_vector")
    cm.reindex(team)
    assert cm.recall(team, "login keeps failing").results[0].value.startswith("[erased] says")


def test_a_key_is_erased_from_text_only_if_it_is_an_email_address(team):
    one(team, NAME, "leads", "Zebbie Quux", subject_id="n.okonkwo@example.com", object_id="12")
    cm.remember(team, S(note="Write to n.okonkwo@example.com within 12 days."))
    cm.purge(team, NAME)
    assert values(team) == ["Write to [erased] within 12 days."]
