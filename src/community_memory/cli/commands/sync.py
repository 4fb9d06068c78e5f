"""``sync``."""

from __future__ import annotations

import dataclasses
import functools
import time
from collections.abc import Callable

import click

import community_memory as cm
from community_memory.cli.import_options import describe_counts, warn_of_ended
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import notice, print_json, say, to_json
from community_memory.wording import count


@click.command()
@click.option(
    "--from",
    "url",
    metavar="URL",
    envvar="COMMUNITY_MEMORY_SYNC_URL",
    help="The host's PostgreSQL. Defaults to COMMUNITY_MEMORY_SYNC_URL.",
)
@click.option("--view", metavar="NAME", help="A view or table whose columns are our fields.")
@click.option("--profile", metavar="P", default="default", help="Owns rows that name no owner.")
@click.option("--follow", is_flag=True, help="Keep syncing, and outlast the host's outages.")
@click.option(
    "--interval",
    "interval_seconds",
    metavar="SECONDS",
    type=click.IntRange(1, 86_400),
    default=5,
    show_default=True,
    help="The pause between syncs with --follow.",
)
@click.option(
    "--allow-mass-retraction",
    is_flag=True,
    help="Even if most of the mirror would go. With --follow, for the first sync only.",
)
@click.option(
    "--revive",
    is_flag=True,
    help="Bring back what was retracted, superseded or purged here. For the first sync only.",
)
@click.option("--dry-run", is_flag=True, help="Count what would change, and change nothing.")
@click.option("--stop", is_flag=True, help="End the mirroring, and keep what was mirrored.")
@team_option
@json_option
def sync(
    url: str | None,
    view: str | None,
    profile: str,
    follow: bool,
    interval_seconds: int,
    allow_mass_retraction: bool,
    revive: bool,
    dry_run: bool,
    stop: bool,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Mirror a view in a host's PostgreSQL database, applying only the differences.

    With --follow and --json, each sync that changes something prints one line of JSON.
    """
    if stop:
        if view or follow or dry_run:
            raise click.UsageError("--stop takes no --view, --follow or --dry-run.")
        team = open_team(team_name)
        cm.stop_mirroring(team)
        print_json({"stopped": True}) if as_json else say(f"{team.name} no longer mirrors a host.")
        return
    if not (url and view):
        raise click.UsageError("Give --from URL and --view NAME.")
    once = functools.partial(
        cm.sync,
        open_team(team_name, create=True),
        url,
        view,
        profile=profile,
        dry_run=dry_run,
    )

    def report(result: cm.ImportResult) -> None:
        if as_json:
            counts = {f.name: getattr(result, f.name) for f in dataclasses.fields(cm.ImportResult)}
            click.echo(to_json(counts, indent=None if follow else 2))
        else:
            done = "Would sync" if dry_run else "Synced"
            say(f"{done} {count(result.read, 'row')}: {describe_counts(result)}.")
        warn_of_ended(result)

    # A first failure ends the command, as it is more likely a mistake than an outage.
    report(once(on_notice=notice, allow_mass_retraction=allow_mass_retraction, revive=revive))
    if follow:
        _follow(once, report, interval_seconds)


def _follow(
    once: Callable[[], cm.ImportResult], report: Callable[[cm.ImportResult], None], seconds: int
) -> None:
    failure = None
    try:
        while True:
            time.sleep(seconds)
            try:
                result = once()
            except (cm.Unavailable, cm.BadInput) as error:
                if str(error) != failure:
                    notice(f"{error} Trying again every {seconds} s.")
                failure = str(error)
            else:
                if failure or result.read != result.unchanged or result.retracted:
                    report(result)
                failure = None
    except KeyboardInterrupt:
        notice("Stopped following.")


COMMANDS = [sync]
