"""``entity duplicates`` and ``entity dismiss``."""

import click

import community_memory as cm
from community_memory.cli.commands.upkeep import entity
from community_memory.cli.options import command_line, json_option, open_team, team_option
from community_memory.cli.output import print_json, print_next, print_wrapped, say
from community_memory.cli.views.community import named

_PAIRS = 20
_PAIRS_AS_JSON = 100


@entity.command()
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most pairs. Defaults to {_PAIRS}, and with --json to {_PAIRS_AS_JSON}.",
)
@team_option
@json_option
def duplicates(limit: int | None, team_name: str | None, as_json: bool) -> None:
    """List pairs of entities that may be one thing, the likeliest first. Nothing is merged."""
    team = open_team(team_name)
    found = cm.find_duplicates(team, limit=limit or (_PAIRS_AS_JSON if as_json else _PAIRS))
    if as_json:
        print_json({"duplicates": found})
        return
    if not found:
        say("No two entities look like one thing.")
        return
    for pair in found:
        say(f"{pair.score:.2f}  {'  ≈  '.join(map(named, pair.entities))}", bold=True)
        print_wrapped(" ".join(pair.reasons), indent=6)
        say(f"      {'  '.join(each.entity_id for each in pair.entities)}", dim=True)
    kept, other = (each.entity_id for each in found[0].entities)
    print_next(
        [
            (
                command_line(team, "entity", "merge", other, "--into", kept),
                "if the top pair is one",
            ),
            (command_line(team, "entity", "dismiss", kept, other), "if it isn't"),
        ]
    )


@entity.command()
@click.argument("a", metavar="ENTITY")
@click.argument("b", metavar="ENTITY")
@click.option("--undo", is_flag=True, help="Let the pair be suggested again.")
@team_option
@json_option
def dismiss(a: str, b: str, undo: bool, team_name: str | None, as_json: bool) -> None:
    """Say that two entities are different things, so that they aren't suggested as duplicates."""
    outcome = cm.dismiss_duplicate(open_team(team_name), a, b, undo=undo)
    if as_json:
        print_json(outcome)
    else:
        pair = " and ".join(f"“{each.name}”" for each in outcome.entities)
        say(f"{pair} {'may' if undo else 'will not'} be suggested as duplicates again.")


# Both belong to the ``entity`` group.
COMMANDS: list[click.Command] = []
