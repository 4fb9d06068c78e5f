"""A refresh obeys the same rules as a full run, and disturbs only what the changes reach."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.harness import graphs
from community_memory.clustering.graph import NONE
from community_memory.clustering.leiden.hierarchy import find_hierarchy
from tests.support.hierarchies import (
    DEFAULTS,
    assert_obeys_the_rules,
    clique,
    configurations,
    edges_of,
    graph_of,
    members,
    random_edges,
    random_pair,
    refreshed,
)

pytestmark = pytest.mark.slow


def ends_of_changes(before, after):
    return {end for pair, _ in before.items() ^ after.items() for end in pair}


def changed_at_random(chance, edges, node_count):
    edges, share_removed = dict(edges), chance.random()
    for _ in range(chance.choice([1, 2, 5, node_count // 2])):
        if edges and chance.random() < share_removed:
            del edges[chance.choice(sorted(edges))]
        else:
            edges[random_pair(chance, node_count)] = chance.choice([1, 2])
    return edges


def after_refresh(before, after, configuration=DEFAULTS):
    """Each community's members, having opened only the ends of the changed edges."""
    before, after = dict.fromkeys(before, 1), dict.fromkeys(after, 1)
    base = find_hierarchy(graph_of(before, graph_of(before | after).node_count), configuration)
    opened = ends_of_changes(before, after)
    result, leaf_of, _ = refreshed(before, after, base.tree, base.leaf_of, configuration, opened)
    return members(result.tree, leaf_of)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), configurations)
def test_any_changes_keep_the_rules_however_little_is_read(seed, configuration):
    chance = random.Random(seed)
    edges, node_count = random_edges(chance)
    base = find_hierarchy(graph_of(edges, node_count), configuration)
    tree, leaf_of = base.tree, base.leaf_of
    for _ in range(4):
        changed = changed_at_random(chance, edges, node_count)
        ends = sorted(ends_of_changes(edges, changed))
        opened = chance.choice([None, ends, ends[::2]])
        result, new_leaf_of, read = refreshed(edges, changed, tree, leaf_of, configuration, opened)
        assert_obeys_the_rules(changed, result.tree, new_leaf_of, configuration)

        # The stored sources of an edge that wasn't read are not rewritten, so it must stay put.
        unread = graph_of(edges.keys() - read, node_count)
        home = result.tree.home(new_leaf_of[unread.a], new_leaf_of[unread.b])
        was = tree.home(leaf_of[unread.a], leaf_of[unread.b])
        assert np.append(result.origin, NONE)[home].tolist() == was.tolist()
        edges, tree, leaf_of = changed, result.tree, new_leaf_of


@pytest.fixture(scope="module")
def planted():
    graph = graphs.planted(10_000)
    return edges_of(graph), find_hierarchy(graph, DEFAULTS)


def test_no_change_changes_nothing(planted):
    edges, base = planted
    result, leaf_of, _ = refreshed(edges, edges, base.tree, base.leaf_of, DEFAULTS)
    assert members(result.tree, leaf_of) == members(base.tree, base.leaf_of)
    assert result.origin.tolist() == list(range(len(base.tree.parent)))


def test_communities_that_hold_no_changed_edge_keep_their_members(planted):
    edges, base = planted
    chance = random.Random(0)
    added = edges | {tuple(sorted(chance.sample(range(2_000), 2))): 3 for _ in range(15)}
    result, leaf_of, _ = refreshed(edges, added, base.tree, base.leaf_of, DEFAULTS)

    ends, before = ends_of_changes(edges, added), members(base.tree, base.leaf_of)
    after = set(members(result.tree, leaf_of))
    assert {nodes for nodes in before if not nodes & ends} <= after
    assert set(before) != after


def test_many_refreshes_end_near_a_full_runs_modularity(planted):
    edges, full = planted
    rows = list(edges.items())
    stages = [dict(rows[:count]) for count in range(8_000, 10_001, 250)]
    base = find_hierarchy(graph_of(stages[0], 2_000), DEFAULTS)
    tree, leaf_of = base.tree, base.leaf_of
    for before, after in pairwise(stages):
        result, leaf_of, _ = refreshed(before, after, tree, leaf_of, DEFAULTS)
        tree = result.tree
    assert tree.modularity > full.tree.modularity - 0.01


def test_lower_levels_are_not_redrawn_for_a_slight_gain():
    """A random graph has countless divisions that are about as good as each other."""
    edges = edges_of(graphs.dense(20_000))
    before = dict(list(edges.items())[:-200])
    small = replace(DEFAULTS, max_community_size=10)
    base = find_hierarchy(graph_of(before), small)
    result, leaf_of, _ = refreshed(before, edges, base.tree, base.leaf_of, small)

    after = members(result.tree, leaf_of)
    kept = [
        any(len(nodes & other) > len(nodes | other) / 2 for other in after)
        for nodes in members(base.tree, base.leaf_of)
    ]
    assert np.mean(kept) > 0.9


def test_a_new_node_joins_its_neighbours():
    before = [*clique(0, 4), *clique(4, 8)]
    assert after_refresh(before, [*before, (7, 8)]) == [{4, 5, 6, 7, 8}, {0, 1, 2, 3}]


def test_a_node_moves_to_where_most_of_its_edges_now_lead():
    groups = [*clique(0, 4), *clique(4, 8)]
    after = [*groups, (0, 8), (4, 8), (5, 8), (6, 8)]
    assert {4, 5, 6, 7, 8} in after_refresh([*groups, (0, 8)], after)


def test_two_communities_that_grow_together_merge():
    other = clique(6, 14)
    assert set(range(6)) in after_refresh(
        [*clique(0, 3), *clique(3, 6), *other], [*clique(0, 6), *other]
    )


def test_a_community_that_grows_a_second_centre_splits():
    spokes = [(4, 5), (5, 6), (5, 7), (5, 8), (5, 9)]
    before = [*clique(0, 5), *((0, node) for node in range(5, 10)), *clique(10, 16)]
    after = [*clique(0, 5), *spokes, *clique(5, 10), *clique(10, 16)]
    assert {frozenset(range(5)), frozenset(range(5, 10))} <= set(after_refresh(before, after))


def test_a_community_whose_edges_have_gone_is_gone():
    assert after_refresh([*clique(0, 3), (3, 4)], clique(0, 3)) == [{0, 1, 2}]


def test_a_leaf_that_outgrows_the_maximum_is_split_and_rejoined_when_it_shrinks():
    coarse = replace(DEFAULTS, resolution=0.01, max_community_size=8)
    eight = [*clique(0, 4), *clique(4, 8), (3, 4)]
    nine = [*eight, (7, 8)]
    assert after_refresh(eight, nine, coarse) == [set(range(9)), set(range(4, 9)), set(range(4))]
    assert after_refresh(nine, eight, coarse) == [set(range(8))]
