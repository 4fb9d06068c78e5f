"""``entity`` and ``purge``."""

from typing import Literal

import click

import community_memory as cm
from community_memory.cli.options import confirm, json_option, open_team, team_option, yes_option
from community_memory.cli.output import notice, print_json, print_table, say
from community_memory.cli.views.knowledge import page_options
from community_memory.wording import count


@click.group()
def entity() -> None:
    """List, rename and merge entities, and find duplicates. Each is given by ID, key or name."""


@entity.command("list")
@click.option("--prefix", metavar="TEXT", help="Only those whose names start so.")
@click.option("--type", "type_", metavar="TYPE", help="Only those of this type.")
@page_options
@team_option
@json_option
def list_(
    prefix: str | None,
    type_: str | None,
    limit: int,
    cursor: str | None,
    team_name: str | None,
    as_json: bool,
) -> None:
    """List entities by name, each with the number of its eligible relationships."""
    from community_memory.knowledge.entities.directory import list_entities

    page = list_entities(
        open_team(team_name), prefix=prefix, type=type_, limit=limit, cursor=cursor
    )
    if as_json:
        print_json(page)
    elif not page.entities:
        say("No entity matches." if prefix or type_ or cursor else "This team has no entities.")
    else:
        rows = ((e.entity_id, e.name, e.key, e.type, e.relationship_count) for e in page.entities)
        print_table(("ID", "Name", "Key", "Type", "Relationships"), rows)
        if page.next_cursor:
            notice(f"For more, add: --cursor {page.next_cursor}")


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
@click.argument("target", metavar="[ID]", required=False)
@click.option("--profile", metavar="NAME", help="In place of ID: all that this profile wrote.")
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
    target: str | None,
    profile: str | None,
    kind: Literal["relationship", "entity", "source", "profile"] | None,
    dry_run: bool,
    yes: bool,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Erase a relationship, an entity or a source for good, from kept runs too.

    ID is a relationship's ID, an entity's ID, key or name, or a source's name.
    """
    if profile is not None and target is None and kind is None:
        target, kind = profile, "profile"
    elif target is None or profile is not None:
        raise click.UsageError("Give either an ID, or --profile by itself.")
    team = open_team(team_name)
    what = "all that was written by " * (kind == "profile")
    confirm(f"Erase {what}“{target}” for good?", yes=yes or dry_run)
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
