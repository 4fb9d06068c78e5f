"""``evaluate``: measure recall on a user's questions, or what clues are worth."""

from __future__ import annotations

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import notice, print_json, print_table, say

_MISSES_SHOWN = 20


@click.command()
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    show_default=True,
    help="Chooses the pairs to hide.",
)
@click.option(
    "--questions",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Score recall instead. JSON Lines: a `question`, and the statements that it `needs`.",
)
@team_option
@json_option
def evaluate(seed: int, questions: str | None, team_name: str | None, as_json: bool) -> None:
    """Test whether clues lead to links that were hidden. The team itself is not changed."""
    team = open_team(team_name)
    if questions is not None:
        _score_questions(team, questions, as_json)
        return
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


def _score_questions(team: cm.Team, file: str, as_json: bool) -> None:
    score = cm.evaluate_questions(team, file)
    if as_json:
        print_json(score)
        return
    for question in score.missed[:_MISSES_SHOWN]:
        say(f"Missed: {question}")
    if len(score.missed) > _MISSES_SHOWN:
        say(f"…and {len(score.missed) - _MISSES_SHOWN:,} more, which --json lists.")
    say(
        f"Answered {score.answered:,} of {score.questions:,}: {score.share_answered:.3f}", bold=True
    )


COMMANDS = [evaluate]
