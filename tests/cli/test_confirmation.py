"""A step that can't be undone is confirmed, and acts only on what its user saw."""

import json

import pytest

import community_memory as cm
from tests.support.knowledge import one, stored, triples
from tests.support.terminal import at_a_terminal


@pytest.mark.parametrize(
    "words",
    [
        ["purge", "Ann"],
        ["purge", "--profile", "default"],
        ["team", "delete", "default"],
        ["entity", "merge", "Ann", "--into", "Bo"],
    ],
)
def test_off_a_terminal_it_takes_yes(cli, team, words):
    one(team, "Ann", "knows", "Cy")
    one(team, "Bo", "knows", "Cy")
    before = triples(team)

    refused = cli(*words, "--json", input="y\n")
    assert (refused.exit_code, triples(team)) == (2, before)
    assert "--yes" in json.loads(refused.stdout)["error"]["message"]
    assert cli(*words, "--yes").exit_code == 0
    assert triples(team) != before


@pytest.mark.slow
def test_a_purge_is_refused_if_more_arrives_while_it_asks(database_url, team):
    one(team, "Ann", "knows", "Cy")
    with at_a_terminal(database_url, "purge", "Ann") as terminal:
        assert "Would erase 1 relationship," in terminal.read_until("for good?")
        one(team, "Ann", "owns", "Ledger")
        terminal.type("y")
        code, said = terminal.finish()
    assert (code, "has changed" in said, len(triples(team))) == (1, True, 2)


@pytest.mark.slow
def test_a_purge_asks_about_each_match_in_doubt(database_url, team):
    one(team, "May", "knows", "Cy")
    cm.remember(team, cm.Statement(note="May says that we ship in May."))
    with at_a_terminal(database_url, "purge", "May") as terminal:
        assert "we ship in «May»." in terminal.read_until("which of these?")
        for answer, prompt in (("each", "«May» says"), ("y", "in «May»"), ("n", "for good?")):
            terminal.type(answer)
            terminal.read_until(prompt)
        terminal.type("y")
        assert terminal.finish()[0] == 0
    assert [r.value for r in stored(team)] == ["[erased] says that we ship in May."]


@pytest.mark.slow
@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_merge_asks_and_never_follows_a_name_elsewhere(database_url, team, answer):
    for name in ("Ann", "Bo", "Di"):
        one(team, name, "is", value=name.upper())
    with at_a_terminal(database_url, "entity", "merge", "ann", "--into", "bo") as terminal:
        assert "Merge “Ann” into “Bo”?" in terminal.read_until("undone")
        if answer == "y":
            cm.merge_entities(team, ["Bo"], into="Di")
        terminal.type(answer)
        assert terminal.finish()[0] == 1
    assert ("Ann", "is", "ANN") in triples(team)
