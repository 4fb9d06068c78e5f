"""``team``: list and delete teams."""

from __future__ import annotations

import click

import community_memory as cm
from community_memory.cli.options import (
    confirm,
    json_option,
    open_database,
    open_team,
    yes_option,
)
from community_memory.cli.output import print_json, say


@click.group()
def team() -> None:
    """List and delete teams."""


@team.command("list")
@json_option
def list_teams(as_json: bool) -> None:
    """List the teams."""
    names = [found.name for found in cm.list_teams(open_database())]
    if as_json:
        print_json({"teams": [{"team_id": name, "name": name} for name in names]})
    else:
        for line in names or ["No teams yet. A first import or write creates one."]:
            say(line)


@team.command()
@click.argument("name")
@yes_option
@json_option
def delete(name: str, yes: bool, as_json: bool) -> None:
    """Erase a team: its knowledge, runs, settings and keys."""
    doomed = open_team(name)
    if not yes:
        confirm(f"Erase the team “{doomed.name}” and everything in it?")
    cm.delete_team(doomed)
    if as_json:
        print_json({"deleted": doomed.name})
    else:
        say(f"Deleted the team “{doomed.name}”.")


COMMANDS = [team]
