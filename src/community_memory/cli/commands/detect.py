"""``detect``: from files, or from what a team already knows, to its communities."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

import community_memory as cm
from community_memory.cli.import_options import (
    ImportOptions,
    describe_import,
    import_options,
    run_import,
    team_named_by,
)
from community_memory.cli.options import json_option, open_team, team_option
from community_memory.cli.output import notice, print_json
from community_memory.cli.run_progress import run_progress
from community_memory.cli.run_view import next_commands, print_next, print_run

if TYPE_CHECKING:
    from community_memory import Run, Team

_EXIT_STATUS = {"completed": 0, "too_large": 3, "stale": 3}


def _settings(_ctx: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> object:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"write KEY=VALUE, as in resolution=1.5, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--full", is_flag=True, help="Cluster from scratch, even where a refresh would do.")
@click.option("--valid-at", metavar="T", help="Analyse another time, without publishing.")
@click.option(
    "--trial",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_settings,
    help="Try another setting, without saving it or publishing.",
)
@click.option("--window", metavar="KEY", help="A key that already has its outcome gives that run.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, readable=False, writable=True, path_type=Path),
    metavar="PATH",
    help="Also write the map and the communities as one HTML file.",
)
@import_options
@team_option
@json_option
def detect(
    files: tuple[str, ...],
    full: bool,
    valid_at: str | None,
    trial: dict[str, str],
    window: str | None,
    report: Path | None,
    importing: ImportOptions,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Import any files, find the team's communities, and show them.

    With no --team and no COMMUNITY_MEMORY_TEAM, files go to the team that the first one's name
    gives, and replace what was imported there before.

    Exits with 3 if the run ends too_large or stale.
    """
    from community_memory.knowledge.text import parse_time

    # Whatever can be refused is refused before the import stores anything.
    moment = None if valid_at is None else parse_time(valid_at, "--valid-at")
    if report is not None:
        _check_report_path(report, files)
    team = _import(files, importing, team_name)
    with run_progress() as on_phase:
        run = cm.detect(
            team,
            full=full,
            valid_at=moment,
            window_key=window,
            trial=trial or None,
            on_phase=on_phase,
        )
    if not as_json:
        print_run(team, run)
        print_next(next_commands(team, run))
    if report is not None:
        _write_report(team, run, report)
    if as_json:
        print_json(run)
    click.get_current_context().exit(_EXIT_STATUS.get(run.status, 1))


def _import(files: Sequence[str], importing: ImportOptions, team_name: str | None) -> Team:
    if not files:
        _refuse_import_options()
        return open_team(team_name)
    if team_name is None:
        team_name, importing = team_named_by(files[0]), dataclasses.replace(importing, replace=True)
    team, result = run_import(team_name, files, importing)
    notice(describe_import(team, result))
    return team


def _refuse_import_options() -> None:
    ctx = click.get_current_context()
    names = {field.name for field in dataclasses.fields(ImportOptions)}
    for option in ctx.command.params:
        if (
            option.name in names
            and ctx.get_parameter_source(option.name) != ParameterSource.DEFAULT
        ):
            raise click.UsageError(f"{option.opts[0]} applies to files, and none was given.")


def _check_report_path(report: Path, files: Sequence[str]) -> None:
    if not report.parent.is_dir():
        raise cm.BadInput(f"Can't write the report: there is no folder {report.parent}.")
    if report.resolve() in {Path(file).resolve() for file in files}:
        raise cm.BadInput(f"The report would overwrite {report}, which is being imported.")


def _write_report(team: Team, run: Run, path: Path) -> None:
    if run.status != "completed":
        notice("No report was written, as the run didn't complete.")
        return
    from community_memory.portal.report import write_report

    write_report(team, path, run_id=run.run_id)
    notice(f"Wrote the report: {path.resolve().as_uri()}")


COMMANDS = [detect]
