"""A team that a command made and left empty is removed, unless another command is using it."""

from contextlib import ExitStack

import pytest

import community_memory as cm
from community_memory.database import teams
from tests.support.knowledge import triples

AB = cm.Statement("A", "uses", "B")


def just_before(monkeypatch, name, action):
    """Run ``action`` once, when the statement of that name is about to be sent."""
    pending = [action]

    class Statements(dict):
        def __getitem__(self, key):
            if key == name and pending:
                pending.pop()()
            return super().__getitem__(key)

    monkeypatch.setattr(teams, "SQL", Statements(teams.SQL))
    return pending


def test_the_team_outlives_its_maker_while_another_command_reads_its_input(database):
    with ExitStack() as maker:
        maker.enter_context(teams.team_for_writing(database, "new"))

        def rows():
            maker.close()
            yield AB

        with teams.team_for_writing(database, "new") as team:
            cm.import_statements(team, rows())
    assert triples(database.team("new")) == {("A", "uses", "B")}


@pytest.mark.parametrize("first_to_fail", ["winner", "loser"])
def test_two_commands_may_make_one_team_at_once(database, monkeypatch, first_to_fail):
    with ExitStack() as winner, ExitStack() as loser:
        pending = just_before(
            monkeypatch,
            "create",
            lambda: winner.enter_context(teams.team_for_writing(database, "new")),
        )
        team = loser.enter_context(teams.team_for_writing(database, "new"))
        assert not pending
        (winner if first_to_fail == "winner" else loser).close()
        cm.remember(team, [AB])
    assert triples(database.team("new")) == {("A", "uses", "B")}


def test_a_team_removed_just_after_it_was_found_is_made_again(database, monkeypatch):
    with ExitStack() as maker:
        removed = maker.enter_context(teams.team_for_writing(database, "new"))
        just_before(monkeypatch, "keep", maker.close)
        with teams.team_for_writing(database, "new") as team:
            assert team.id != removed.id
            cm.remember(team, [AB])
    assert triples(database.team("new")) == {("A", "uses", "B")}
