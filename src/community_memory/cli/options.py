"""The options that commands share, and the database and team that they name."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING

import click

import community_memory as cm
from community_memory import variables
from community_memory.cli.output import printable

if TYPE_CHECKING:
    from community_memory import Database, Team

DEFAULT_TEAM = "default"
_TEAM = "COMMUNITY_MEMORY_TEAM"
_TEAMS_IN_MESSAGE = 20


def _remember_json(ctx: click.Context, _option: click.Parameter, value: bool) -> bool:
    if value:
        ctx.meta["json"] = True  # So that an error is reported as JSON too.
    return value


def _refuse_blank_team(
    _ctx: click.Context, _option: click.Parameter, name: str | None
) -> str | None:
    if name is None:
        variables.refuse_blank(_TEAM)  # Click takes an empty variable for an unset one.
    elif not name.strip():
        raise cm.BadInput(f"The team's name is empty. Check --team and {_TEAM}.")
    return name


team_option = click.option(
    "--team",
    "team_name",
    metavar="NAME",
    envvar=_TEAM,
    callback=_refuse_blank_team,
    help="The team. Defaults to COMMUNITY_MEMORY_TEAM, else 'default'.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print one JSON document."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask. Required off a terminal.")


def require_terminal() -> None:
    """For a step that can't be undone, and was not given ``--yes``."""
    if not sys.stdin.isatty():
        raise click.UsageError(
            "This can't be undone, and there is no terminal to ask at. Give --yes to go ahead."
        )


def confirm(question: str) -> None:
    require_terminal()
    click.confirm(printable(question), abort=True, err=True)


def open_database() -> Database:
    """The configured database, closed when the command ends."""
    return click.get_current_context().with_resource(cm.connect())


def open_team(name: str | None, *, create: bool = False) -> Team:
    """With ``create``, a new team is kept only if the command stores something in it."""
    from community_memory.database.teams import team_for_writing

    name = DEFAULT_TEAM if name is None else name
    if create:
        return click.get_current_context().with_resource(team_for_writing(open_database(), name))
    database = open_database()
    try:
        return database.team(name)
    except cm.NotFound:
        raise unknown_team(database, name) from None


def unknown_team(database: Database, name: str) -> cm.NotFound:
    """Lists the teams, which the library's own error doesn't: a shell can see them all anyway."""
    names = [team.name for team in cm.list_teams(database)]
    more = len(names) - _TEAMS_IN_MESSAGE
    known = (
        f"Teams: {', '.join(names[:_TEAMS_IN_MESSAGE])}{f' and {more} more' * (more > 0)}."
        if names
        else "There are no teams yet; a first import or write creates one."
    )
    return cm.NotFound(f"There is no team named {name!r}. {known}")


def command_line(team: Team, *words: str) -> str:
    """A command for the user to try next, quoted so that it can be pasted."""
    return shlex.join(["community-memory", *words, "--team", team.name])
