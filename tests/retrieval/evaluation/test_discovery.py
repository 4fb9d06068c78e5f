import json
import random

import pytest

import community_memory as cm
from community_memory.retrieval.evaluation import discovery as evaluation
from tests.support.knowledge import sequence
from tests.support.recall import state

pytestmark = pytest.mark.slow


def link(team, pairs):
    state(team, *[(f"n{a}", "knows", f"n{b}") for a, b in pairs])


def cliques(team):
    link(team, [(a, b) for a in range(70) for b in range(a) if a // 7 == b // 7])


def team_names(team):
    return [each.name for each in cm.list_teams(team.database)]


def test_clues_find_the_hidden_links_of_cliques_and_leave_no_trace(team, cli):
    cliques(team)
    cm.update_settings(team, discovery_enabled=False)
    before = sequence(team)

    assert json.loads(cli("evaluate", "--json").stdout) == {
        "seed": 0,
        "pairs": 210,
        "hidden_pairs": 21,
        "trials": 21,
        "hits_in_ten": 1.0,
        "hits_in_ten_without_communities": 1.0,
        "room_for_a_clue": 1.0,
    }
    assert (team_names(team), sequence(team), cm.list_runs(team)) == (["default"], before, [])


def test_a_random_graph_scores_near_chance_and_a_seed_repeats(team, monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_TRIALS", 40)
    chance = random.Random(0)
    link(team, [chance.sample(range(400), 2) for _ in range(1_200)])
    result = cm.evaluate(team, seed=3)
    assert result.trials == 40
    assert result.hits_in_ten < 0.2
    assert cm.evaluate(team, seed=3) == result


def test_the_copy_lacks_exactly_the_hidden_pairs(team, monkeypatch):
    cliques(team)
    state(team, ("n1", "admires", "n0"), source="wiki")
    runs = []
    monkeypatch.setattr(evaluation, "detect", lambda copy: runs.append(cm.detect(copy)) or runs[0])
    cm.evaluate(team)
    assert runs[0].edge_count == 210 - 21


def test_a_failure_says_why_and_leaves_no_scratch_team(team):
    with pytest.raises(cm.BadInput, match="at least 10 connected pairs"):
        cm.evaluate(team)
    link(team, [(n, n + 500) for n in range(100, 120)])
    with pytest.raises(cm.BadInput, match="No hidden pair can be tried"):
        cm.evaluate(team)
    cm.update_settings(team, max_edges=3)
    with pytest.raises(cm.Unavailable, match="max_edges"):
        cm.evaluate(team)
    assert team_names(team) == ["default"]
