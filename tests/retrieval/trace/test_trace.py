"""From a clue to its members and exact sources, and on to owners, sources and evidence."""

import json
import shlex
from dataclasses import asdict

import pytest

import community_memory as cm
from community_memory import Statement
from tests.support.groups import by_letters, clique, plant

pytestmark = pytest.mark.slow


def of_kind(trace, kind):
    return [item for item in trace.items if item.kind == kind]


def is_due(team):
    with team.transaction() as tx:
        return tx.value("SELECT check_at <= now() FROM due")


def test_a_clue_leads_to_members_and_versions_and_on_to_owners_and_evidence(team):
    cited = Statement("C0", "works with", "C1", source="wiki", evidence="They share a desk.")
    cm.remember(team, clique("C"), profile="ada")
    [edge] = cm.remember(team, [cited], profile="ada")
    [repeat] = cm.remember(team, [cited._replace(evidence=None)], profile="bo")
    cm.set_source(team, "wiki", authoritative=True)
    cm.detect(team)
    [clue] = cm.recall(team, entities=["C4"]).clues

    community = cm.trace(team, clue.follow_up.trace, operator=False)

    assert (community.kind, community.record.community_id) == ("community", clue.community_id)
    assert [item.name for item in of_kind(community, "member")] == ["C0", "C1", "C2", "C3", "C4"]
    inputs = {item.relationship_id: item for item in of_kind(community, "community_source")}
    assert len(inputs) == 11
    used = inputs[edge.relationship_id]
    assert (used.owner_profile_id, used.statement) == ("ada", "C0 works with C1")

    behind = cm.trace(team, used.relationship_id, operator=False)

    assert behind.record.version == used.relationship_version == 3
    assert [(s.name, s.authoritative) for s in of_kind(behind, "source")] == [("wiki", True)]
    assert [(e.source, e.text) for e in of_kind(behind, "evidence")] == [("wiki", cited.evidence)]
    assert [(r.role, r.relationship_id) for r in of_kind(behind, "relationship")] == [
        ("equivalent", repeat.relationship_id)
    ]


def test_pages_give_every_item_once_and_each_starts_with_both_kinds(team):
    plant(team)
    cm.detect(team)
    id = by_letters(team)["AB"].community_id

    pages = [cm.trace(team, id, limit=7)]
    while pages[-1].next_cursor:
        pages.append(cm.trace(team, id, limit=7, cursor=pages[-1].next_cursor))

    assert [len(page.items) for page in pages] == [7, 7, 7, 7, 5]
    assert {item.kind for item in pages[0].items} == {"member", "community_source"}
    for kind in "member", "community_source":
        paged = [item for page in pages for item in of_kind(page, kind)]
        assert paged == of_kind(cm.trace(team, id), kind)


def test_a_stale_community_shows_only_its_reason_except_to_an_operator(team):
    edges = cm.remember(team, clique("C"))
    run = cm.detect(team)
    [community] = cm.list_communities(team)
    cm.retract(team, edges[0].relationship_id)
    with team.transaction() as tx:  # As a worker leaves a team that can wait.
        tx.run("UPDATE due SET check_at = now() + interval '1 hour'")

    whole = cm.trace(team, community.community_id)
    assert (whole.record.title, whole.record.fresh) == (community.title, False)
    assert of_kind(whole, "community_source")[0].relationship_version == 1
    assert not is_due(team)

    for id in community.community_id, community.lineage_id:
        withheld = cm.trace(team, id, operator=False)
        assert (withheld.items, withheld.next_cursor) == ((), None)
        assert asdict(withheld.record) == {
            "community_id": community.community_id,
            "run_id": run.run_id,
            "reason": "source_changed",
        }
    assert is_due(team)


def test_a_stale_community_is_traced_though_the_team_cant_be_made_due(team, monkeypatch):
    def unavailable(_tx):
        raise cm.Unavailable("The database has become read-only.")

    edges = cm.remember(team, clique("C"))
    cm.detect(team)
    [community] = cm.list_communities(team)
    cm.retract(team, edges[0].relationship_id)
    monkeypatch.setattr("community_memory.database.due.make_due", unavailable)

    assert cm.trace(team, community.community_id, operator=False).record.reason == "source_changed"


def test_with_discovery_off_only_an_operator_traces_a_community(team):
    [edge, *_] = cm.remember(team, clique("C"))
    cm.detect(team)
    [community] = cm.list_communities(team)
    cm.update_settings(team, discovery_enabled=False)

    for id in community.community_id, community.lineage_id:
        assert cm.trace(team, id).record.title == community.title
        with pytest.raises(cm.Forbidden, match="discovery"):
            cm.trace(team, id, operator=False)
    assert cm.trace(team, edge.relationship_id, operator=False).record == edge


def test_a_large_conflict_is_abridged_but_keeps_its_winner_and_all_its_evidence(team, cli):
    cm.set_predicate(team, "reports to", cardinality="one")
    claims = [Statement("Leaf", "reports to", f"Boss {n}", evidence="Said so.") for n in range(60)]
    sides = cm.remember(team, claims)
    for n in range(24):
        cm.remember(team, [claims[0]._replace(evidence=None, source=f"s{n}")], profile=f"p{n}")
    [conflict] = cm.list_conflicts(team)
    whole = cm.decide_conflict(team, conflict.conflict_id, prefer=sides[-1].relationship_id)

    traced = cm.trace(team, conflict.conflict_id, limit=100)

    first, *others = traced.record.positions
    assert others == [*whole.positions[1:19], whole.positions[-1]]
    assert (len(first.relationships), len(first.sources), first.qualifies) == (20, 24, True)
    assert (traced.record.omitted_positions, traced.record.omitted_relationships) == (40, 45)
    rest = cm.trace(team, conflict.conflict_id, limit=100, cursor=traced.next_cursor)
    evidence, listed = (
        [item.relationship_id for page in (traced, rest) for item in of_kind(page, kind)]
        for kind in ("evidence", "relationship")
    )
    assert evidence == listed[:60] == [s.relationship_id for s in sides]
    assert (len(set(listed)), rest.next_cursor) == (84, None)
    assert "Positions not shown 40" in " ".join(cli("trace", conflict.conflict_id).stdout.split())


def test_a_purged_source_is_still_listed_but_says_nothing(team):
    edge, *_ = cm.remember(team, clique("C"))
    cm.detect(team)
    [community] = cm.list_communities(team)

    cm.purge(team, edge.relationship_id)

    first, *_ = of_kind(cm.trace(team, community.community_id), "community_source")
    assert (first.relationship_id, first.statement) == (edge.relationship_id, None)
    with pytest.raises(cm.NotFound):
        cm.trace(team, edge.relationship_id)


def test_an_entity_gives_its_former_names_and_every_mention(team):
    first, guess = cm.remember(
        team,
        [
            Statement("Leaf", "reports to", "Ada"),
            Statement("Ada", "likes", "Leaf", tier="hypothesis"),
        ],
    )
    [second] = cm.remember(
        team, [Statement("Leaf", "reports to", "Bo", supersedes=first.relationship_id)]
    )
    cm.rename_entity(team, "Leaf", "Leif")

    entity = cm.trace(team, first.subject.entity_id)

    [alias] = of_kind(entity, "alias")
    assert (entity.kind, entity.record.name, alias.name) == ("entity", "Leif", "Leaf")
    assert [(r.relationship_id, r.status, r.tier) for r in of_kind(entity, "relationship")] == [
        (first.relationship_id, "superseded", "validated_claim"),
        (guess.relationship_id, "active", "hypothesis"),
        (second.relationship_id, "active", "validated_claim"),
    ]
    assert cm.trace(team, alias.entity_id) == entity
    [successor] = cm.trace(team, first.relationship_id).items
    assert (successor.role, successor.relationship_id) == ("successor", second.relationship_id)


@pytest.fixture
def disputed(team):
    claim = Statement("Leaf", "reports to", "Ada", evidence="Said so.\x1b[2J")
    sides = cm.remember(team, [claim, claim._replace(polarity="negative"), *clique("C")])[:2]
    return sides, cm.detect(team)


def test_a_run_leads_to_the_conflicts_that_it_left_out(team, disputed):
    sides, run = disputed
    ids = [side.relationship_id for side in sides]

    traced = cm.trace(team, run.run_id)
    assert (traced.record, [item.relationship_id for item in traced.items]) == (run, ids)

    conflict = cm.trace(team, traced.items[0].conflict_id)
    assert (conflict.kind, conflict.record.status) == ("conflict", "open")
    assert [(e.relationship_id, e.source) for e in conflict.items] == [
        (id, "unattributed") for id in ids
    ]
    [pointer] = of_kind(cm.trace(team, ids[0]), "conflict")
    assert (pointer.conflict_id, pointer.resolved) == (conflict.record.conflict_id, False)


def test_the_command_shows_every_kind_as_plain_text(team, cli, disputed):
    (claim, _), run = disputed
    [community], [conflict] = cm.list_communities(team), cm.list_conflicts(team)
    expected = {
        claim.relationship_id: "Said so.\\x1b[2J",
        claim.subject.entity_id: "Not so: Leaf reports to Ada",
        conflict.conflict_id: "Position 2",
        community.community_id: "C3 works with C4",
        run.run_id: "Left out by conflicts",
    }

    for id, text in expected.items():
        assert text in cli("trace", id).stdout
        assert id in json.loads(cli("trace", id, "--json").stdout)["record"].values()

    more = cli("trace", community.community_id, "--limit", 14).stdout.partition("For more: ")[2]
    assert "C3 works with C4" in cli(*shlex.split(more)[1:]).stdout


@pytest.mark.parametrize("arguments", [{"cursor": "1"}, {"cursor": "-1.0"}, {"limit": 0}])
def test_a_cursor_or_limit_that_we_never_gave_is_bad_input(team, arguments):
    [edge] = cm.remember(team, [Statement("A", "knows", "B")])

    with pytest.raises(cm.BadInput, match=next(iter(arguments))):
        cm.trace(team, edge.subject.entity_id, **arguments)
