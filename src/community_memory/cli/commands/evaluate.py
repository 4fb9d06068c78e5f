"""``evaluate``: measure what clues are worth."""

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import notice, print_json, print_table, say


@click.command()
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    show_default=True,
    help="Chooses the pairs to hide.",
)
@team_option
@json_option
def evaluate(seed: int, team_name: str | None, as_json: bool) -> None:
    """Test whether clues lead to links that were hidden. The team itself is not changed."""
    team = open_team(team_name)
    notice("Copying the team without a tenth of its pairs, detecting, and recalling…")
    result = cm.evaluate(team, seed=seed)
    if as_json:
        print_json(result)
        return
    say(f"Hid {result.hidden_pairs:,} of {result.pairs:,} pairs, and tried {result.trials:,}.")
    print_table(
        ["Measure", "Share"],
        [
            ("Hits in ten, through clues", f"{result.hits_in_ten:.2f}"),
            ("Hits in ten, without communities", f"{result.hits_in_ten_without_communities:.2f}"),
            ("Entities with room for a clue at the default limit", f"{result.room_for_a_clue:.2f}"),
        ],
    )


COMMANDS = [evaluate]
