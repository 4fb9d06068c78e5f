"""``reindex``: rebuild the search index."""

import time

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import notice, print_json, say

_SECONDS_BETWEEN_LINES = 2.0


class _Progress:
    def __init__(self) -> None:
        self._next_line = 0.0

    def __call__(self, done: int, total: int) -> None:
        if done and (done == total or time.monotonic() >= self._next_line):
            notice(f"Embedded {done:,} of {total:,} records.")
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES


@click.command()
@team_option
@json_option
def reindex(team_name: str | None, as_json: bool) -> None:
    """Rebuild the team's search index from its knowledge, and embed whatever has no vector."""
    team = open_team(team_name)
    cm.reindex(team, progress=_Progress())
    if as_json:
        print_json({"reindexed": team.name})
    else:
        say(f"Rebuilt the search index of {team.name}.")


COMMANDS = [reindex]
