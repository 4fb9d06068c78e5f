"""``remember`` and ``retract``."""

from typing import Any

import click

import community_memory as cm
from community_memory.cli.options import command_line, json_option, open_team, team_option
from community_memory.cli.output import notice, print_json
from community_memory.cli.views.knowledge import print_relationship


@click.command()
@click.argument("subject")
@click.argument("predicate")
@click.argument("object_", metavar="OBJECT")
@click.option("--source", metavar="NAME", help="Where this comes from: a document, a URL, a talk.")
@click.option("--profile", metavar="NAME", default="default", help="Who states it.")
@click.option("--supersedes", metavar="ID", help="The relationship that this one corrects.")
@click.option("--evidence", metavar="TEXT", help="The words that support it.")
@click.option("--literal", is_flag=True, help="OBJECT is a value, such as a number, not an entity.")
@click.option("--subject-id", metavar="KEY", help="The subject's key or ID.")
@click.option("--object-id", metavar="KEY", help="The object's key or ID.")
@click.option("--polarity", type=click.Choice(["positive", "negative"]), help="negative denies it.")
@click.option("--scope", metavar="TEXT", help="Where it holds, such as an environment.")
@click.option("--valid-from", metavar="TIME", help="When it starts to hold.")
@click.option("--valid-to", metavar="TIME", help="When it no longer holds.")
@click.option("--tier", type=click.Choice(["candidate", "hypothesis"]), help="Store it unaccepted.")
@team_option
@json_option
def remember(
    object_: str,
    literal: bool,
    profile: str,
    team_name: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Store one relationship, such as: remember Checkout "depends on" Ledger."""
    from community_memory.knowledge.conflicts.decisions import conflict_of

    team = open_team(team_name, create=True)
    fields["value" if literal else "object"] = object_
    (stored,) = cm.remember(team, [cm.Statement(**fields)], profile=profile)
    (print_json if as_json else print_relationship)(stored)
    if conflict := conflict_of(team, stored.relationship_id):
        notice(f"It is a side of the conflict {conflict}. See: {command_line(team, 'conflicts')}")


@click.command()
@click.argument("relationship_id", metavar="ID")
@team_option
@json_option
def retract(relationship_id: str, team_name: str | None, as_json: bool) -> None:
    """Withdraw a relationship, whoever stated it. It stays stored and traceable."""
    retracted = cm.retract(open_team(team_name), relationship_id)
    (print_json if as_json else print_relationship)(retracted)


COMMANDS = [remember, retract]
