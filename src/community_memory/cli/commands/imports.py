"""``import``."""

import dataclasses

import click

import community_memory as cm
from community_memory.cli.import_options import (
    ImportOptions,
    describe_counts,
    describe_import,
    import_options,
    run_import,
)
from community_memory.cli.options import command_line, json_option, open_team, team_option
from community_memory.cli.output import notice, print_json, say
from community_memory.wording import count


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Tell what was recognised and what would change.")
@import_options
@team_option
@json_option
def import_(
    files: tuple[str, ...],
    dry_run: bool,
    importing: ImportOptions,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Store the relationships in files: all of them, or none.

    Reads CSV, TSV, edge lists, Excel, Parquet, JSON, JSON Lines, GraphML, GEXF, GML, Pajek and RDF,
    gzipped or not; Gephi's and Neo4j's tables; GraphRAG, LightRAG and Spark folders; the MCP memory
    server's file; and backups made by 'export --format relationships'. A FILE of - is standard
    input.
    """
    team = open_team(team_name, create=True)
    result = run_import(team, files, importing, dry_run=dry_run)
    if as_json:
        counts = {f.name: getattr(result, f.name) for f in dataclasses.fields(cm.ImportResult)}
        print_json(counts | {"dry_run": True, "files": result.files} if dry_run else counts)
    elif dry_run:
        for report in result.files:
            say(f"{report.file}: {report.format}", bold=True)
            for field, column in report.columns.items():
                say(f"  {field} from column {column}")
        rows = count(result.read, "row")
        say(f"Would import {rows} into team {team.name}: {describe_counts(result)}.")
        say("Nothing was stored.")
    else:
        say(describe_import(team, result))
        notice(f"Next: {command_line(team, 'detect')}")


COMMANDS = [import_]
