"""``config``: a team's settings."""

from __future__ import annotations

import json
from collections.abc import Iterable

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import print_json, print_table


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


COMMANDS = [config]
