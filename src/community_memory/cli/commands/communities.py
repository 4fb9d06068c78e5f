"""``communities`` and ``show``: read what a run found."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

import community_memory as cm
from community_memory.cli.options import command_line, json_option, open_team, team_option
from community_memory.cli.output import (
    print_json,
    print_next,
    print_table,
    print_wrapped,
    printable,
    say,
)
from community_memory.cli.views.knowledge import sentence
from community_memory.wording import count, duration

if TYPE_CHECKING:
    from community_memory import Community, Member, Team
    from community_memory.communities.browse.samples import Passage

_ROWS = 50
_PARTS_AND_MEMBERS = 30
_PASSAGES = 5
_PASSAGE_CHARS = 300


@click.command()
@click.option("--level", type=click.IntRange(0), metavar="N", help="Only this level. 0 is the top.")
@click.option("--run", "run_id", metavar="ID", help="A kept run, in place of the current one.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most to list. Defaults to {_ROWS}, and with --json to all.",
)
@team_option
@json_option
def communities(
    level: int | None, run_id: str | None, limit: int | None, team_name: str | None, as_json: bool
) -> None:
    """List communities: by level, then the largest first."""
    team = open_team(team_name)
    if as_json:
        found = cm.list_communities(team, level=level, run_id=run_id, limit=limit)
        print_json({"communities": found})
        return
    limit = limit or _ROWS
    found = cm.list_communities(team, level=level, run_id=run_id, limit=limit + 1)
    if not found:
        _explain_none(team, level, run_id)
        return
    _print_communities(found[:limit])
    say()
    print_wrapped(f"Derived by {found[0].run_id}. {_age(found[0])}", dim=True)
    if found[limit:]:
        print_wrapped(f"These are the first {limit:,}. For more, use --limit or --json.", dim=True)


@click.command()
@click.argument("community_id", metavar="ID")
@team_option
@json_option
def show(community_id: str, team_name: str | None, as_json: bool) -> None:
    """Show one community: its summary, parts, members and evidence."""
    from community_memory.communities import read as reading
    from community_memory.communities.browse.samples import sample_evidence

    team = open_team(team_name)
    limit = None if as_json else _PARTS_AND_MEMBERS
    with team.transaction(snapshot=True) as tx:
        place = reading.locate(tx, community_id.strip())
        community = reading.read_community(tx, place)
        members = reading.read_members(tx, place, limit=limit)
        evidence = sample_evidence(tx, place, limit=_PASSAGES)
        if as_json:
            whole = {"members": members, "sources": reading.read_sources(tx, place)}
            print_json(dataclasses.asdict(community) | whole | {"evidence": evidence})
            return
        parts = reading.read_communities(
            tx, parent_id=community.community_id, limit=_PARTS_AND_MEMBERS + 1
        )
    _print_introduction(community)
    _print_parts(parts)
    _print_members(community, members)
    _print_evidence(evidence)
    steps = [(command_line(team, "trace", community.community_id), "its members and exact sources")]
    if community.parent_id is not None:
        steps.append((command_line(team, "show", community.parent_id), "what it is a part of"))
    print_next(steps)


def _explain_none(team: Team, level: int | None, run_id: str | None) -> None:
    if level and cm.list_communities(team, level=0, run_id=run_id, limit=1):
        say(f"No community is as deep as level {level}.")
    elif run_id is not None:
        say("That run found no communities.")
    else:
        say(f"The team has no communities. To look for them: {command_line(team, 'detect')}")


def _print_communities(found: Sequence[Community]) -> None:
    print_table(
        ("ID", "Level", "Members", "State", "Title"),
        ((each.community_id, each.level, each.size, _state(each), each.title) for each in found),
    )


def _print_introduction(community: Community) -> None:
    from community_memory.communities.records import STALE_BECAUSE

    say(community.title, bold=True)
    details = [
        f"Level {community.level}",
        count(community.size, "member"),
        count(community.source_count, "source relationship"),
        *["oversize"] * community.oversize,
    ]
    say(f"Derived community {community.community_id}", dim=True)
    print_wrapped(" · ".join(details), dim=True)
    reason = community.stale_reason
    state = "Fresh." if reason is None else f"Stale, because {STALE_BECAUSE[reason]}."
    print_wrapped(f"{state} {_age(community)}", dim=reason is None)
    generator = community.summary_generator
    _heading("Summary", f"{generator.get('model', generator['kind'])}; a lead, never a fact")
    print_wrapped(community.summary)


def _print_parts(parts: Sequence[Community]) -> None:
    if parts:
        more = len(parts) > _PARTS_AND_MEMBERS
        _heading("Parts", f"the largest {_PARTS_AND_MEMBERS}" if more else f"all {len(parts)}")
        _print_communities(parts[:_PARTS_AND_MEMBERS])


def _print_members(community: Community, members: Sequence[Member]) -> None:
    some = f"the first {len(members)} of {community.size:,}; --json gives all"
    _heading("Members", some if len(members) < community.size else f"all {community.size}")
    columns: dict[str, list[object]] = {
        "Rank": [member.rank for member in members],
        "Degree": [member.score for member in members],
        "Name": [member.name for member in members],
        "Type": [member.type for member in members],
        "Key": [member.key for member in members],
    }
    used = {header: cells for header, cells in columns.items() if any(cells)}
    print_table(list(used), zip(*used.values(), strict=True))


def _print_evidence(evidence: Sequence[Passage]) -> None:
    if evidence:
        _heading("Evidence", "quoted from sources; no part of the summary")
    for passage in evidence:
        print_wrapped(f"{sentence(passage.relationship)}  [{passage.source}]")
        text = " ".join(passage.text.split())
        cut = "…" * (len(text) > _PASSAGE_CHARS)
        print_wrapped(f"“{text[:_PASSAGE_CHARS]}{cut}”", indent=2, dim=True)


def _heading(name: str, note: str) -> None:
    say()
    click.echo(click.style(name, bold=True) + click.style(f" ({printable(note)})", dim=True))


def _state(community: Community) -> str:
    if community.status == "superseded":
        return str(community.stale_reason)
    return "fresh" if community.fresh else "stale"


def _age(community: Community) -> str:
    age, behind = community.freshness.age_seconds, community.freshness.changes_behind
    lag = f", {count(behind, 'change')} behind" if behind else ""
    return f"Computed {duration(age)} ago{lag}."


COMMANDS = [communities, show]
