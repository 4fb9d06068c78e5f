"""``remember`` and ``retract``."""

from dataclasses import asdict
from typing import Any

import click

import community_memory as cm
from community_memory.cli.options import command_line, json_option, open_team, team_option
from community_memory.cli.output import notice, print_json, say
from community_memory.cli.views.knowledge import print_relationship, sentence


@click.command()
@click.argument("subject", required=False)
@click.argument("predicate", required=False)
@click.argument("object_", metavar="[OBJECT]", required=False)
@click.option("--note", metavar="TEXT", help="Free text, in place of PREDICATE and OBJECT.")
@click.option("--source", metavar="NAME", help="Where this comes from: a document, a URL, a talk.")
@click.option("--profile", metavar="NAME", default="default", help="Who states it.")
@click.option("--supersedes", metavar="ID", help="The relationship that this one corrects.")
@click.option(
    "--replace",
    is_flag=True,
    help="This has changed: end the value that it contradicts, from any --valid-from.",
)
@click.option("--revive", is_flag=True, help="Bring it back if it was retracted or superseded.")
@click.option("--undirected", is_flag=True, help="Its ends have no order.")
@click.option("--request-id", metavar="TEXT", help="With the same ID, a retry changes nothing.")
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
    object_: str | None,
    literal: bool,
    profile: str,
    request_id: str | None,
    team_name: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Store one relationship, such as: remember Checkout "depends on" Ledger.

    Or store a note, about a SUBJECT or none: remember --note "Pin the compiler".
    """
    from community_memory.knowledge.conflicts.decisions import conflict_of

    if object_ is None and fields["note"] is None:
        raise click.UsageError("Give SUBJECT, PREDICATE and OBJECT, or --note.")
    team = open_team(team_name, create=True)
    fields["value" if literal else "object"] = object_
    reply = cm.remember(team, cm.Statement(**fields), profile=profile, request_id=request_id)
    if not reply:
        if as_json:
            print_json({"replaced": [], "notices": []})
        notice("This request was carried out before, and what it stored has been purged.")
        return
    (stored,) = reply
    if as_json:
        print_json(asdict(stored) | {"replaced": reply.replaced, "notices": reply.notices})
    else:
        print_relationship(stored)
        for old in reply.replaced:
            say(f"Replaced: {sentence(old)} ({old.relationship_id})")
    for each in reply.notices:
        notice(each.message)
    if conflict := conflict_of(team, stored.relationship_id):
        notice(f"It is a side of the conflict {conflict}. See: {command_line(team, 'conflicts')}")


@click.command()
@click.argument("words", metavar="ID | SUBJECT PREDICATE OBJECT", nargs=-1)
@click.option("--subject", metavar="ENTITY", help="With --predicate, in place of the arguments.")
@click.option("--predicate", metavar="NAME", help="Goes with --subject.")
@click.option("--object", metavar="ENTITY", help="Goes with --subject.")
@click.option("--value", metavar="TEXT", help="In place of --object, for a value or a note.")
@click.option("--profile", metavar="NAME", help="Retract as this profile, so only its own.")
@click.option(
    "--hold/--no-hold",
    default=None,
    help="Keep anyone from stating or reviving it, or lift such a hold.",
)
@team_option
@json_option
def retract(
    words: tuple[str, ...],
    profile: str | None,
    hold: bool | None,
    team_name: str | None,
    as_json: bool,
    **triple: Any,
) -> None:
    """Withdraw a relationship and its equivalents. They stay stored and traceable."""
    if len(words) not in ((0,) if any(triple.values()) else (1, 3)):
        raise click.UsageError("Give an ID, or a subject, a predicate and an object.")
    if len(words) == 3:
        triple = dict(zip(("subject", "predicate", "object"), words, strict=True))
    relationship_id = words[0] if len(words) == 1 else None
    team = open_team(team_name)
    retracted = cm.retract(team, relationship_id, profile=profile, hold=hold, **triple)
    (print_json if as_json else print_relationship)(retracted)


COMMANDS = [remember, retract]
