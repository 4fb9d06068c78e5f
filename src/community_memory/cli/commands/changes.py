"""``changes`` and ``compare``: how one run's communities differ from another's."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import print_json, print_table, say
from community_memory.wording import count

if TYPE_CHECKING:
    from community_memory.communities.history.alignment import Group, Move
    from community_memory.communities.history.changes import Change
    from community_memory.communities.history.comparison import ComparedRun

_ROWS = 20

_limit_option = click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most to list of each kind. Defaults to {_ROWS}, and with --json to all.",
)


@click.command()
@click.option(
    "--since",
    metavar="RUN",
    help="A published run. Defaults to the one before the last that clustered.",
)
@_limit_option
@team_option
@json_option
def changes(since: str | None, limit: int | None, team_name: str | None, as_json: bool) -> None:
    """Show what has become of the communities since a run."""
    team = open_team(team_name)
    found = cm.list_changes(team, since=since, limit=limit if as_json else limit or _ROWS)
    if as_json:
        print_json(found)
        return
    say(f"From {found.since_run_id or 'nothing'} to {found.run_id}", bold=True)
    say(f"Communities: {_tally(found.community_counts) or 'none'}.")
    say(f"Entities: {_tally(found.entity_counts) or 'none moved'}.")
    if found.communities:
        say()
        print_table(("Change", "Level", "Members", "Community", "ID"), map(_row, found.communities))
        total = sum(found.community_counts.values()) - found.community_counts["unchanged"]
        _say_rest(total - len(found.communities))
    if found.since_run_id:
        _print_moves(found.moves, sum(found.entity_counts.values()))


@click.command()
@click.argument("a", metavar="RUN")
@click.argument("b", metavar="RUN")
@_limit_option
@team_option
@json_option
def compare(a: str, b: str, limit: int | None, team_name: str | None, as_json: bool) -> None:
    """Set two runs side by side: agreement, modularity, sizes, and who moved."""
    found = cm.compare_runs(open_team(team_name), a, b, limit=limit if as_json else limit or _ROWS)
    if as_json:
        print_json(found)
        return
    left, right = (_figures(side, found.algorithm_differences) for side in (found.a, found.b))
    print_table(("", a, b), ((name, left.get(name), right.get(name)) for name in left | right))
    say()
    if found.same_snapshot:
        say("Both runs read the same snapshot.")
    else:
        say("The runs read different snapshots, so the knowledge may explain a difference.")
    if found.agreement is None:
        say("No entity is in a community of both.")
        return
    say(f"Agreement (NMI): {found.agreement:.3f} at level 0, {found.leaf_agreement:.3f} in leaves.")
    say(f"The same group in both: {count(found.matched_communities, 'community', 'communities')}.")
    say(
        f"Left the majority of their level-0 community: {found.moved_entities:,} of "
        f"{count(found.shared_entities, 'entity', 'entities')} "
        f"({found.moved_entities / found.shared_entities:.1%})."
    )
    _print_moves(found.moves, found.moved_entities)


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


def _row(change: Change) -> tuple[object, ...]:
    before, after = change.before, change.after
    group = before if change.kind in ("merged", "died") else after
    assert group is not None
    size, title = f"{group.size:,}", group.title
    if before and after:
        if change.kind == "split":
            title += f" (from {before.title})"
        elif change.kind == "merged":
            title += f" (into {after.title})"
        elif before.size != after.size:
            size = f"{before.size:,} → {size}"
    return (change.kind, group.level, size, title, group.community_id)


def _figures(side: ComparedRun, differences: tuple[str, ...]) -> dict[str, str]:
    run = side.run
    figures = {
        "Kind": run.mode if run.purpose == "publish" else run.purpose,
        **{key: str(run.algorithm.get(key)) for key in differences},
        "Sequence": f"{run.source_change_sequence:,}",
        "Nodes": f"{run.node_count:,}",
        "Edges": f"{run.edge_count:,}",
        "Members in this run only": f"{side.own_entities:,}",
        "Modularity": "" if run.modularity is None else f"{run.modularity:.4f}",
        "Communities": f"{run.community_count:,}",
    }
    for sizes in side.levels:
        spread = f"{sizes.smallest:,} to {sizes.largest:,} members, median {sizes.median:,.0f}"
        figures[f"Level {sizes.level}"] = f"{sizes.communities:,} of {spread}"
    return figures


def _print_moves(moves: tuple[Move, ...], total: int) -> None:
    if moves:
        say()
        rows = ((move.entity.name, _title(move.before), _title(move.after)) for move in moves)
        print_table(("Entity", "Was in", "Is in"), rows)
        _say_rest(total - len(moves))


def _title(group: Group | None) -> str:
    return "–" if group is None else group.title


def _say_rest(rest: int) -> None:
    if rest:
        say(f"And {rest:,} more. For all, use --limit or --json.", dim=True)


COMMANDS = [changes, compare]
