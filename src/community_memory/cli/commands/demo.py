"""``demo``: a made-up team's knowledge, its communities, and what to try next."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import community_memory as cm
from community_memory.cli.options import command_line, json_option, open_team
from community_memory.cli.output import notice, print_json, print_next, print_wrapped, say
from community_memory.cli.views.knowledge import sentence
from community_memory.cli.views.progress import run_progress
from community_memory.cli.views.run import print_communities, print_run

if TYPE_CHECKING:
    from community_memory import Relationship, Run, Team


@click.command()
# Not the shared option: COMMUNITY_MEMORY_TEAM names a real team, and this knowledge is made up.
@click.option(
    "--team",
    "team_name",
    metavar="NAME",
    default="demo",
    show_default=True,
    help="The team to load it into.",
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="PATH",
    default="community-memory-demo.html",
    show_default=True,
    help="Where to write the map and the communities, as one HTML file.",
)
@json_option
def demo(team_name: str, report: Path, as_json: bool) -> None:
    """Load a made-up engineering team's knowledge, and show its communities.

    Running it again keeps whatever you have changed. To start afresh, delete the team.
    """
    from community_memory.demo.loading import COMPANY, load_demo

    team = open_team(team_name, create=True)
    loaded = load_demo(team)
    _index(team)
    with run_progress() as on_phase:
        run = cm.detect(team, on_phase=on_phase)
    if as_json:
        print_json(run)
    else:
        print_wrapped(
            f"{COMPANY} is an imaginary bike-share company. Its engineers and their agents have "
            f"made {loaded.read} statements. Repeats of one statement give one edge."
        )
        say()
    if run.status != "completed":
        if not as_json:
            print_run(team, run)
        click.get_current_context().exit(1 if run.status == "failed" else 3)
    if not as_json:
        print_communities(team, run)
        _print_leftovers(team)
        print_next(_suggestions(team, run))
        say()
    _write_report(team, run, report)


def _index(team: Team) -> None:
    """The demo goes on by words alone on a machine that can't fetch the model."""
    try:
        cm.reindex(team)
    except cm.Unavailable as error:
        notice(f"Recall will match only words. {error}")


def _print_leftovers(team: Team) -> None:
    from community_memory.demo.leftovers import list_leftovers

    say()
    say("Left out of the graph, and why", bold=True)
    for leftover in list_leftovers(team):
        print_wrapped(f"{leftover.because}:", indent=2)
        for relationship in leftover.examples:
            print_wrapped(_describe(relationship), indent=4, dim=True)
        if leftover.more:
            print_wrapped(f"and {leftover.more:,} more", indent=4, dim=True)


def _describe(relationship: Relationship) -> str:
    stated = f"{relationship.owner_profile_id}; {', '.join(relationship.sources)}"
    return f"{sentence(relationship)} ({stated})"


def _suggestions(team: Team, run: Run) -> list[tuple[str, str]]:
    """In an order in which each has something to show."""
    steps: list[tuple[tuple[str, ...], str]] = [
        (("recall", "Who does Leaf report to?"), "ask a question"),
        (("recall", "frost"), "few results, so communities add clues"),
    ]
    for largest in cm.list_communities(team, run_id=run.run_id, level=0, limit=1):
        steps.append((("show", largest.community_id), "a community's members and evidence"))
    steps.append((("conflicts",), "each side and its support"))
    for conflict in cm.list_conflicts(team):
        if conflict.status != "resolved":
            side = conflict.positions[0].relationships[0].relationship_id
            steps.append(
                (
                    ("conflicts", "decide", conflict.conflict_id, "--prefer", side),
                    "settle the open one",
                )
            )
            break
    steps += [
        (("remember", "Gift cards", "depends on", "Ledger"), "add to what the team knows"),
        (("detect",), "bring the communities up to date"),
        (("changes",), "see what moved"),
        (("serve",), "open the portal, by the link that this prints"),
    ]
    return [(command_line(team, *words), purpose) for words, purpose in steps]


def _write_report(team: Team, run: Run, path: Path) -> None:
    from community_memory.portal.report import write_report

    write_report(team, path, run_id=run.run_id)
    notice(f"See the map in a browser: {path.resolve().as_uri()}")


COMMANDS = [demo]
