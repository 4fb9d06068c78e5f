"""``team`` and ``config``."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

import community_memory as cm
from community_memory.cli.options import (
    confirm,
    json_option,
    open_database,
    open_team,
    team_option,
    yes_option,
)
from community_memory.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from collections.abc import Iterable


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
    confirm(f"Erase the team “{doomed.name}” and everything in it?", yes=yes)
    cm.delete_team(doomed)
    if as_json:
        print_json({"deleted": doomed.name})
    else:
        say(f"Deleted the team “{doomed.name}”.")


@click.group()
def config() -> None:
    """Show and change a team's settings."""


@config.command()
@team_option
@json_option
def show(team_name: str | None, as_json: bool) -> None:
    """Show the settings in force, and what each means."""
    _print_settings(cm.get_settings(open_team(team_name)), cm.Settings.model_fields, as_json)


@config.command("set")
@click.argument("assignments", metavar="KEY=VALUE...", nargs=-1, required=True)
@team_option
@json_option
def set_(assignments: tuple[str, ...], team_name: str | None, as_json: bool) -> None:
    """Change settings, all or none."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise click.UsageError(f"{assignment!r} is not of the form KEY=VALUE.")
        changes[key.strip()] = value.strip()
    _print_settings(
        cm.update_settings(open_team(team_name, create=True), **changes), changes, as_json
    )


@config.command()
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@team_option
@json_option
def unset(keys: tuple[str, ...], team_name: str | None, as_json: bool) -> None:
    """Return settings to their defaults."""
    _print_settings(cm.update_settings(open_team(team_name), **dict.fromkeys(keys)), keys, as_json)


def _print_settings(settings: cm.Settings, names: Iterable[str], as_json: bool) -> None:
    if as_json:
        print_json(settings)
        return
    values, fields = settings.model_dump(), cm.Settings.model_fields
    rows = [(n, json.dumps(values[n]).strip('"'), fields[n].description) for n in names]
    print_table(["Setting", "Value", "Meaning"], rows)


COMMANDS = [team, config]
