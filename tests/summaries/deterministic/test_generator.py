import random

import pytest

import community_memory as cm
from community_memory.summaries.deterministic import generator as deterministic
from community_memory.summaries.provider.material import describe_stored
from tests.support.knowledge import one
from tests.support.summaries import nested_groups, stars, state, texts


def test_the_wording_changes_only_with_the_version(team):
    state(
        team,
        [
            *[(name, "depends on", "Ledger") for name in ("Billing", "Refunds", "Audit", "Tax")],
            ("Billing", "calls", "Tax"),
            ("Billing", "calls", "Refunds"),
            ("Ledger", "language", "Go"),
            ("Ann", "knows", "Bo"),
            ("Bo", "knows", "Ann"),
        ],
    )
    cm.update_settings(team, resolution=0.1)
    cm.detect(team)
    assert deterministic.VERSION == 1
    assert cm.list_communities(team)[0].summary_generator == {"kind": "deterministic", "version": 1}
    assert texts(team) == [
        (
            "Ledger, Billing and Refunds",
            "Connects 6 entities, chiefly Ledger, Billing, Refunds, Tax and Audit. "
            "Billing depends on Ledger, as do Refunds and 2 others. "
            "Billing calls Refunds and Tax; Ledger is linked by “language” to Go.",
        ),
        ("Ann and Bo", "Connects Ann and Bo. Ann knows Bo."),
    ]


def test_summaries_ignore_row_order_ids_and_repeats(team, other_team):
    triples = nested_groups(1)
    state(team, triples)
    random.Random(0).shuffle(triples)
    state(other_team, triples)
    cm.import_statements(other_team, [cm.Statement(*t) for t in triples[:300]], profile="echo")
    for each in (team, other_team):
        cm.update_settings(each, max_community_size=12)
        cm.detect(each)
    assert len(texts(team)) > 20
    assert texts(team) == texts(other_team)


def test_stored_rows_give_the_same_texts_as_the_graph_in_memory(team):
    state(team, nested_groups(2))
    cm.update_settings(team, max_community_size=12)
    run = cm.detect(team)
    communities = cm.list_communities(team)
    assert not all(community.leaf for community in communities)
    lineages = [team.ids.parse("lin", community.lineage_id) for community in communities]
    with team.transaction() as tx:
        described = describe_stored(tx, team.ids.parse("run", run.run_id), lineages)
    assert [described[lineage] for lineage in lineages] == texts(team)


def test_a_parent_is_named_after_several_of_its_children(team):
    state(team, nested_groups(3))
    cm.update_settings(team, max_community_size=12)
    cm.detect(team)
    parents = [community for community in cm.list_communities(team) if not community.leaf]
    assert parents
    for parent in parents:
        named = set(parent.title.replace(" and ", ", ").split(", "))
        children = cm.list_communities(team, parent_id=parent.community_id)
        members = [{m.name for m in cm.list_members(team, c.community_id)} for c in children]
        assert named <= set().union(*members)
        assert sum(bool(named & child) for child in members) >= 2


def test_communities_whose_members_share_names_get_different_titles(team):
    for key in ("river", "money", "snooker"):
        one(team, "bank", "near", "shore", subject_id=f"bank.{key}", object_id=f"shore.{key}")
    cm.detect(team)
    assert [title for title, _ in texts(team)] == [
        "bank and shore",
        "bank and shore (bank.river)",
        "bank and shore (bank.snooker)",
    ]


def test_texts_stay_bounded_and_distinct_however_long_the_names(team):
    def name(star, spoke):
        return f"{spoke}{'x' * 200}{star}{'y' * 200}"

    state(
        team,
        [
            (name(star, 0), f"{n}{'p' * 150}", name(star, spoke))
            for star in range(3)
            for spoke in range(1, 9)
            for n in [spoke % 3]
        ],
    )
    cm.detect(team)
    titles, summaries = zip(*texts(team), strict=True)
    assert len(set(titles)) == 3
    assert max(map(len, titles)) <= deterministic.MAX_TITLE_CHARS
    assert max(map(len, summaries)) <= deterministic.MAX_SUMMARY_CHARS


def test_only_the_graph_reaches_a_summary(team):
    one(team, "Ann", "knows", "Bo", evidence="SECRET evidence", source="SECRET source")
    one(team, "Ann", "SECRET candidate", "Bo", tier="candidate")
    one(team, "Ann", "SECRET hypothesis", "Bo", tier="hypothesis")
    one(team, "Ann", "SECRET denial", "Bo", polarity="negative")
    one(team, "Ann", "age", value="SECRET value")
    cm.detect(team)
    assert texts(team) == [("Ann and Bo", "Connects Ann and Bo. Ann knows Bo.")]


@pytest.mark.parametrize("full", [False, True])
def test_a_run_writes_summaries_only_for_what_changed(team, full):
    state(team, stars(*[6] * 20))
    cm.detect(team)
    one(team, "Newcomer", "uses", "Hub3")
    run = cm.detect(team, full=full)
    with team.transaction() as tx:
        written = tx.column(
            "SELECT summary FROM community_summary WHERE born = %(run)s",
            run=team.ids.parse("run", run.run_id),
        )
    assert len(written) == 1
    assert "Newcomer uses Hub3" in written[0]


def test_a_new_generator_version_rewrites_summaries_and_clusters_nothing(team, monkeypatch):
    state(team, stars(3, 2))
    first = cm.detect(team)
    before = cm.list_communities(team)
    monkeypatch.setitem(deterministic.GENERATOR, "version", 2)
    second = cm.detect(team)
    after = cm.list_communities(team)
    assert (second.mode, second.configuration_hash) == ("summaries", first.configuration_hash)
    assert [c.community_id for c in after] == [c.community_id for c in before]
    assert {c.summary_generator["version"] for c in after} == {2}
    earlier = cm.list_communities(team, run_id=first.run_id)
    assert {c.summary_generator["version"] for c in earlier} == {1}
