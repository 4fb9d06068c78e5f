"""A run and its communities, for a terminal. However large the team, it fits on a few screens."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

import community_memory as cm
from community_memory.cli.options import command_line
from community_memory.cli.output import print_wrapped, printable, say
from community_memory.cli.views.community import titled
from community_memory.wording import count, duration

if TYPE_CHECKING:
    from community_memory import Community, Run, Team

_COMMUNITIES_SHOWN = 8


def print_run(team: Team, run: Run) -> None:
    """The outcome, the largest communities, and what was left out."""
    from community_memory.detection.run_text import describe_report, left_out

    if run.status != "completed":
        say(f"The run ended {run.status}, so nothing was published.", bold=True)
        print_setback(run)
        return
    print_communities(team, run)
    sections = {"Left out": left_out(run), "Summaries": describe_report(run.summaries)}
    for heading, notes in sections.items():
        if notes:
            say()
            say(heading, bold=True)
        for note in notes:
            print_wrapped(note, indent=2)


def print_communities(team: Team, run: Run) -> None:
    """A completed run's figures, and its largest communities."""
    _print_headline(run)
    if run.pruned:
        say("Its communities have since been pruned. Raise runs_kept to keep more.")
    else:
        _print_largest(team, run)


def print_setback(run: Run) -> None:
    """Why a run didn't complete, and what to do about it."""
    from community_memory.detection.run_text import next_step

    for text in filter(None, (run.reason, next_step(run))):
        print_wrapped(text, indent=2)


def next_commands(team: Team, run: Run) -> list[tuple[str, str]]:
    """What someone who has just seen this run would want to try, each with what it does."""
    from community_memory.detection.run_text import exceeded_setting

    steps: list[tuple[tuple[str, ...], str]] = []
    if run.status != "completed":
        if setting := exceeded_setting(run):
            steps.append((("config", "set", f"{setting}=N"), "raise the budget"))
        steps.append((("runs",), "earlier runs"))
    elif not run.community_count:
        steps.append((("detect", "FILE"), "import a table or a graph, and run again"))
    elif not run.pruned:
        largest = cm.list_communities(team, run_id=run.run_id, level=0, limit=1)[0]
        steps.append((("show", largest.community_id), "its parts, members and evidence"))
        if run.purpose == "publish":
            member = cm.list_members(team, largest.community_id, limit=1)[0]
            steps.append((("communities",), "every level"))
            steps.append((_recall_of(member), "direct results, then clues"))
            steps.append((("serve",), "the map, in a browser"))
        else:
            steps.append((("communities", "--run", run.run_id), "every level"))
            if current := cm.list_communities(team, level=0, limit=1):
                steps.append((("compare", current[0].run_id, run.run_id), "beside the current run"))
    if run.omitted.conflicts:
        steps.append((("conflicts",), "what is in dispute"))
    return [(command_line(team, *words), purpose) for words, purpose in steps]


def _print_headline(run: Run) -> None:
    from community_memory.detection.run_text import kind_of

    found = count(run.community_count or 0, "community", "communities")
    entities = count(run.node_count or 0, "entity", "entities")
    say(f"{found} among {entities} and {count(run.edge_count or 0, 'edge')}", bold=True)
    details = [f"team {run.team_id}", f"{kind_of(run)} in {duration(run.duration_seconds or 0)}"]
    if run.modularity is not None:
        details.append(f"modularity {run.modularity:.3f}")
    if run.purpose != "publish":
        details.append("stored but not published")
    print_wrapped(" · ".join([*details, run.run_id]), dim=True)


def _print_largest(team: Team, run: Run) -> None:
    largest = cm.list_communities(team, run_id=run.run_id, level=0, limit=_COMMUNITIES_SHOWN + 1)
    for rank, community in enumerate(largest[:_COMMUNITIES_SHOWN], 1):
        say()
        click.echo(f"{rank:2}. {_title_line(community)}")
        print_wrapped(community.summary, indent=4)
    say()
    if not largest:
        print_wrapped(
            "A community needs accepted relationships that join entities. Values, denials, "
            "candidates and hypotheses give no edge."
        )
        return
    if rest := (run.community_count or 0) - len(largest[:_COMMUNITIES_SHOWN]):
        where = (
            "are smaller, or are their parts"
            if largest[_COMMUNITIES_SHOWN:]
            else "are parts of these"
        )
        print_wrapped(f"The other {rest:,} {where}.", dim=True)
    print_wrapped("Communities are derived: leads for discovery, never facts.", dim=True)


def _title_line(community: Community) -> str:
    title = click.style(printable(titled(community)), bold=True, fg="magenta")
    details = click.style(f"{count(community.size, 'member')} · {community.community_id}", dim=True)
    stale = (
        click.style("  stale", fg="yellow")
        if community.status == "current" and not community.fresh
        else ""
    )
    return f"{title}  {details}{stale}"


def _recall_of(entity: cm.Entity) -> tuple[str, ...]:
    name = entity.name
    typeable = name.isprintable() and len(name) <= 40 and not name.startswith("-")
    return "recall", "--entity", name if typeable else entity.entity_id
