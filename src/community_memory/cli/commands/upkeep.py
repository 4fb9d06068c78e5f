"""``entity`` and ``purge``."""

from typing import Literal

import click

import community_memory as cm
from community_memory.cli.options import confirm, json_option, open_team, team_option, yes_option
from community_memory.cli.output import print_json, say
from community_memory.wording import count


@click.group()
def entity() -> None:
    """Rename and merge entities, each given by its ID, key or name."""


@entity.command()
@click.argument("target", metavar="ENTITY")
@click.argument("name")
@team_option
@json_option
def rename(target: str, name: str, team_name: str | None, as_json: bool) -> None:
    """Give an entity a new name. The old one still finds it."""
    renamed = cm.rename_entity(open_team(team_name), target, name)
    if as_json:
        print_json(renamed)
    else:
        say(f"{renamed.entity_id} is now “{renamed.name}”.")


@entity.command()
@click.argument("entities", metavar="ENTITY...", nargs=-1, required=True)
@click.option("--into", metavar="ENTITY", required=True, help="The entity that remains.")
@team_option
@json_option
def merge(entities: tuple[str, ...], into: str, team_name: str | None, as_json: bool) -> None:
    """Join duplicates. Their names and keys stay as aliases, so imports don't split them again."""
    merged = cm.merge_entities(open_team(team_name), entities, into=into)
    if as_json:
        print_json(merged)
    else:
        say(f"Merged into “{merged.name}” ({merged.entity_id}).")


@click.command()
@click.argument("target", metavar="ID")
@click.option(
    "--kind",
    type=click.Choice(["relationship", "entity", "source"]),
    help="What ID names, where an entity and a source share a name.",
)
@click.option("--dry-run", is_flag=True, help="Count what would be erased, and erase nothing.")
@yes_option
@team_option
@json_option
def purge(
    target: str,
    kind: Literal["relationship", "entity", "source"] | None,
    dry_run: bool,
    yes: bool,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Erase a relationship, an entity or a source for good, from kept runs too.

    ID is a relationship's ID, an entity's ID, key or name, or a source's name.
    """
    team = open_team(team_name)
    confirm(f"Erase “{target}” for good?", yes=yes or dry_run)
    purged = cm.purge(team, target, kind=kind, dry_run=dry_run)
    if as_json:
        print_json(purged)
    else:
        say(
            f"{'Would erase' if dry_run else 'Erased'} "
            f"{count(purged.relationships, 'relationship')}, "
            f"{count(purged.entities, 'entity', 'entities')} and {count(purged.sources, 'source')}."
        )


COMMANDS = [entity, purge]
