import itertools
import json

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.database.deadlines import deadline
from community_memory.detection.lease import acquire
from community_memory.errors import Busy
from tests.support.knowledge import eligible, everything, one, stored, triples
from tests.support.runs import link

pytestmark = pytest.mark.slow


@pytest.fixture
def graph(team):
    """Two cliques, in kept runs of each kind. One of them is full of a secret."""
    rows = [
        S(a, "knows", b, source="wiki")
        for names in (["Zebulon", "Ann", "Bob", "Cat"], ["Dan", "Eve", "Fay"])
        for a, b in itertools.combinations(names, 2)
    ]
    cm.import_statements(team, rows)
    cm.detect(team)
    one(team, "Zebulon", "salary", value="xyzzy", source="payroll", evidence="plugh")
    one(team, "Ann", "blackmails", "Bob", source="payroll")
    one(team, "Dan", "knows", "Eve", source="payroll", evidence="frobnitz")
    cm.detect(team, valid_at="2020-01-01")
    cm.detect(team, full=True)


def assert_erased(team, *words, purging, **options):
    assert all(word in everything(team) for word in words)
    purged = cm.purge(team, purging, **options)
    assert [word for word in words if word in everything(team)] == []
    return purged


def test_a_purged_entity_leaves_no_trace_under_any_of_its_names(team, graph):
    one(team, "Zebbie", "knows", "Ann")
    cm.merge_entities(team, ["Zebbie"], into="Zebulon")
    cm.rename_entity(team, "Zebulon", "Zebedee")
    assert_erased(team, "zeb", "xyzzy", "plugh", "salar", purging="Zebulon")
    for run in cm.list_runs(team):
        assert [c.size for c in cm.list_communities(team, run_id=run.run_id)] == [3, 3]


def test_a_purge_makes_only_its_own_community_stale_and_the_next_run_is_whole(team, graph):
    cm.purge(team, "Zebulon")
    fresh = {
        cm.list_members(team, c.community_id)[0].name: c.fresh for c in cm.list_communities(team)
    }
    assert fresh == {"Ann": False, "Dan": True}
    run = cm.detect(team)
    assert (run.status, run.node_count, run.edge_count) == ("completed", 6, 6)
    assert all(community.fresh for community in cm.list_communities(team))


def test_a_purged_relationship_leaves_the_summaries_of_kept_runs(team):
    target = one(team, "Ann", "blackmails", "Bob").relationship_id
    cm.remember(team, [S(name, "age", value="40") for name in ("Ann", "Bob")])
    cm.detect(team, valid_at="2020-01-01")
    cm.detect(team)
    assert "blackmails" in cm.list_communities(team)[0].summary
    assert assert_erased(team, "blackmail", purging=target) == cm.Purged(1, 0, 0)
    with pytest.raises(cm.NotFound):
        cm.purge(team, target)


def test_a_purged_relationship_takes_the_copy_that_a_merge_left(team, graph):
    cm.merge_entities(team, ["Zebulon"], into="Cat")
    target = next(r for r in stored(team) if r.value and r.status == "active")
    assert_erased(team, "xyzzy", "plugh", purging=target.relationship_id)


def test_a_purged_relationship_takes_every_profiles_equivalent(team):
    secret = S("Vault", "code", value="xyzzy")
    ids = [cm.remember(team, secret, profile=p)[0].relationship_id for p in ("ann", "bo", "cy")]
    cm.retract(team, ids[2])
    one(team, "Vault", "code", value="plugh")
    assert assert_erased(team, "xyzzy", purging=ids[0]) == cm.Purged(3, 0, 0)
    assert [r.value for r in stored(team)] == ["plugh"]


def test_a_purged_source_takes_what_only_it_said_and_its_support(team, graph):
    purged = assert_erased(team, "payroll", "xyzzy", "frobnitz", "blackmail", purging="Payroll")
    assert purged == cm.Purged(2, 0, 1)
    assert {(r.tier, r.sources) for r in stored(team)} == {("validated_claim", ("wiki",))}


def test_purging_a_side_ends_its_conflict(team):
    cm.set_predicate(team, "in", cardinality="one")
    kept, gone = (one(team, "A", "in", place).relationship_id for place in "XY")
    cm.purge(team, gone)
    assert (cm.list_conflicts(team), eligible(team)) == ([], {kept})
    one(team, "A", "in", "Z")
    cm.purge(team, "A")
    assert cm.list_conflicts(team) == []


def test_a_shared_name_is_never_guessed_and_a_dry_run_erases_nothing(team, cli):
    one(team, "Wiki", "is", "Useful", source="wiki")
    assert "--kind" in cli("purge", "wiki", "--yes").stderr
    counted = cli("purge", "wiki", "--kind", "entity", "--dry-run", "--json").stdout
    assert json.loads(counted).items() > {"relationships": 1, "entities": 2, "sources": 0}.items()
    assert triples(team) == {("Wiki", "is", "Useful")}


def test_a_request_doesnt_wait_out_a_long_run(team):
    link(team, ("a", "b"))
    with acquire(team), deadline(None, lock_seconds=0.3), pytest.raises(cm.Unavailable) as refusal:
        cm.purge(team, "a")

    assert isinstance(refusal.value, Busy)


def test_a_profile_is_purged_in_place_of_a_target(team):
    link(team, ("a", "b"), profile="ann")
    link(team, ("b", "c"), profile="bob")
    for muddle in ({}, {"target": "a", "profile": "ann"}, {"profile": "ann", "kind": "entity"}):
        with pytest.raises(cm.BadInput, match="either"):
            cm.purge(team, **muddle)

    assert cm.purge(team, profile="ann").relationships == 1
