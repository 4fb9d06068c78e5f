"""``reindex``: rebuild the search index."""

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import print_json, say


@click.command()
@team_option
@json_option
def reindex(team_name: str | None, as_json: bool) -> None:
    """Rebuild the team's search index from its knowledge."""
    team = open_team(team_name)
    cm.reindex(team)
    if as_json:
        print_json({"reindexed": team.name})
    else:
        say(f"Rebuilt the search index of {team.name}.")


COMMANDS = [reindex]
