"""``export``."""

import sys
from typing import get_args

import click

import community_memory as cm
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import notice, print_json
from community_memory.cli.views.staleness import warn_if_stale
from community_memory.files.options import ExportFormat
from community_memory.wording import count

_RECORDS: dict[ExportFormat, tuple[str, ...]] = {
    "communities": ("community", "communities"),
    "edges": ("edge",),
    "relationships": ("line",),
    "csv": ("membership",),
    "graphml": ("edge",),
    "graphml-directed": ("edge",),
    "gexf": ("edge",),
    "graphrag": ("community", "communities"),
}


@click.command()
@click.option("--format", "format_", type=click.Choice(get_args(ExportFormat)), required=True)
@click.option("--output", "-o", metavar="PATH", help="Where to write. Defaults to standard output.")
@click.option("--run", "run_id", metavar="ID", help="A kept run. Defaults to the current one.")
@team_option
@json_option
def export(
    format_: ExportFormat,
    output: str | None,
    run_id: str | None,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Write out a team's communities, graph or knowledge.

    \b
    communities       each community with its members and sources (JSON Lines)
    edges             today's collapsed graph (JSON Lines)
    relationships     a complete backup, which 'import' restores (JSON Lines)
    csv               memberships, for a spreadsheet
    graphml           the graph with its communities, for Gephi and NetworkX
    graphml-directed  an edge for each statement, which 'import' reads back
    gexf              the same, with communities as colours
    graphrag          a folder of GraphRAG's Parquet tables
    """
    path = None if output == "-" else output
    if path is None and format_ == "graphrag":
        raise click.UsageError("--format graphrag writes a folder. Name one with --output.")
    if path is None and as_json:
        raise click.UsageError("--json describes what --output wrote, so it needs that option.")
    team = open_team(team_name)
    records = cm.export(team, format_, sys.stdout.buffer if path is None else path, run_id=run_id)
    if as_json:
        print_json({"format": format_, "output": path, "records": records})
    elif path is not None:
        notice(f"Wrote {count(records, *_RECORDS[format_])} to {path}.")
    if format_ not in ("edges", "relationships"):
        warn_if_stale(team, run_id)


COMMANDS = [export]
