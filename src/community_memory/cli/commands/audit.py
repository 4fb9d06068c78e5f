"""``audit``: who did what."""

import click

from community_memory.cli.options import json_option, open_database, unknown_team
from community_memory.cli.output import notice, print_json, print_table


@click.command()
@click.option(
    "--team", "team_name", metavar="NAME", help="Only the actions in this team, even a deleted one."
)
@click.option("--system", "only_system", is_flag=True, help="Only the uses of system mode.")
@click.option("--since", metavar="TIME", help="Only from this ISO 8601 date or time on.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=100, show_default=True)
@json_option
def audit(
    team_name: str | None, only_system: bool, since: str | None, limit: int, as_json: bool
) -> None:
    """List operators' actions and the uses of system mode, newest first.

    System mode is how workers and commands see across teams. It opens no knowledge, and is counted
    by the hour. Without --team this covers every team, including deleted ones.
    """
    from community_memory.database.audit import deployment_entries, team_entries
    from community_memory.knowledge.text import parse_time

    if only_system and team_name is not None:
        raise click.UsageError("System mode belongs to no team. Give --system or --team, not both.")
    start = None if since is None else parse_time(since, "--since")
    database = open_database()
    if team_name is None:
        entries = deployment_entries(database, only_system=only_system, since=start, limit=limit)
    elif (found := team_entries(database, team_name, since=start, limit=limit)) is not None:
        entries = found
    else:
        raise unknown_team(database, team_name)
    if as_json:
        print_json({"entries": entries})
        return
    if not entries:
        notice("Nothing has been recorded.")
        return
    print_table(
        ["Time", "Team", "Action", "Target", "Uses", "Actor"],
        [
            [
                f"{e.at:%Y-%m-%dT%H:%M:%SZ}",
                e.team or "(system)",
                e.action,
                e.target,
                e.uses,
                e.actor,
            ]
            for e in entries
        ],
    )
    if len(entries) == limit:
        notice("There may be more. Raise --limit to see them.")


COMMANDS = [audit]
