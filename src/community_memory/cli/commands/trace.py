"""``trace``: what lies behind an ID."""

import click

import community_memory as cm
from community_memory.cli.options import command_line, json_option, open_team, team_option
from community_memory.cli.output import print_json, say


@click.command()
@click.argument("id")
@click.option("--limit", type=int, default=50, show_default=True, help="The most items to show.")
@click.option("--cursor", help="Go on from where an earlier trace stopped.")
@team_option
@json_option
def trace(id: str, limit: int, cursor: str | None, team_name: str | None, as_json: bool) -> None:
    """Show what lies behind any ID: members, exact sources, owners and evidence."""
    from community_memory.cli.views.trace import print_trace

    team = open_team(team_name)
    found = cm.trace(team, id, limit=limit, cursor=cursor)
    if as_json:
        print_json(found)
        return
    print_trace(found)
    if found.next_cursor is not None:
        more = command_line(team, "trace", id, "--limit", str(limit), "--cursor", found.next_cursor)
        say()
        say(f"For more: {more}")


COMMANDS = [trace]
