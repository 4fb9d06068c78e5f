"""The options of an import, and running one, for every command that takes files."""

from __future__ import annotations

import dataclasses
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

import community_memory as cm
from community_memory.cli.options import DEFAULT_TEAM
from community_memory.cli.output import notice
from community_memory.files.options import STANDARD_INPUT, DateOrder, ImportFormat
from community_memory.wording import count

if TYPE_CHECKING:
    from community_memory import ImportResult, Team
    from community_memory.files.imports import ImportReport


@dataclasses.dataclass(frozen=True, slots=True)
class ImportOptions:
    """The keyword arguments of ``import_files``."""

    profile: str
    source: str | None
    replace: bool
    revive: bool
    allow_mass_retraction: bool
    format: ImportFormat | None
    columns: dict[str, str | None]
    encoding: str | None
    delimiter: str | None
    sheet: str | None
    date_order: DateOrder | None
    header: bool | None


def _columns(_ctx: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> object:
    chosen = {}
    for pair in pairs:
        from community_memory.files.rows.columns import field_named

        field, equals, column = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write FIELD=COLUMN, as in subject=Person, not {pair!r}.")
        if field_named(field) is None and field_named(column) is not None:
            field, column = column, field  # Only one way round makes sense.
        chosen[field] = column or None
    return chosen


def _delimiter(_ctx: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    return "\t" if text in ("tab", r"\t") else text


_OPTIONS = (
    click.option("--profile", default="default", metavar="P", help="Owns rows that name no owner."),
    click.option("--source", metavar="S", help="The origin of rows that name none."),
    click.option(
        "--replace",
        is_flag=True,
        help="Retract the profile's imported relationships that the files no longer hold.",
    ),
    click.option(
        "--revive", is_flag=True, help="Bring back what was retracted, superseded or purged."
    ),
    click.option(
        "--allow-mass-retraction",
        is_flag=True,
        help="Go on even if over half of what came from a file would be retracted.",
    ),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=COLUMN",
        callback=_columns,
        help="Read a field from a column, by name or number. FIELD= or COLUMN= leaves one out.",
    ),
    click.option("--encoding", metavar="NAME", help="The text's encoding, if it isn't Unicode."),
    click.option(
        "--format",
        type=click.Choice(get_args(ImportFormat)),
        help="The format, if neither name nor content shows it.",
    ),
    click.option("--delimiter", metavar="CHAR", callback=_delimiter, help="What parts the cells."),
    click.option("--sheet", metavar="NAME", help="The sheet to read from a workbook."),
    click.option(
        "--date-order", type=click.Choice(get_args(DateOrder)), help="How to read 01/02/2024."
    ),
    click.option("--header/--no-header", default=None, help="Whether a table has a header row."),
)


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which receives them as one argument, ``importing``."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        ours = {f.name: arguments.pop(f.name) for f in dataclasses.fields(ImportOptions)}
        command(importing=ImportOptions(**ours), **arguments)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered


def run_import(
    team: Team,
    files: Sequence[str],
    importing: ImportOptions,
    *,
    dry_run: bool = False,
    retract_missing: bool = False,
) -> ImportReport:
    """Import with a progress bar, and say what was left out."""
    with _progress(files) as advance:
        result = cm.import_files(
            team,
            files,
            dry_run=dry_run,
            retract_missing=retract_missing,
            on_progress=advance,
            **dataclasses.asdict(importing),
        )
    for report in result.files:
        for note in report.notes:
            notice(f"{report.file}: {note}")
    warn_of_ended(result)
    return result


def warn_of_ended(result: ImportResult) -> None:
    if result.held:
        notice(
            f"Left retracted, as they are on hold: {count(result.held, 'relationship')}. "
            "To lift a hold, use retract --no-hold."
        )
    if result.not_revived:
        notice(
            "Left as they were, since they had been retracted, superseded or purged: "
            f"{count(result.not_revived, 'relationship')}. To bring them back, use --revive."
        )


def describe_import(team: Team, result: ImportResult) -> str:
    return f"Imported {count(result.read, 'row')} into team {team.name}: {describe_counts(result)}."


def describe_counts(result: ImportResult) -> str:
    counts = (
        f"{result.created:,} created, {result.updated:,} updated, {result.unchanged:,} unchanged"
    )
    return counts + (f", {result.retracted:,} retracted" if result.retracted else "")


def team_named_by(file: str) -> str:
    """A file's or folder's name without its extensions."""
    if file == STANDARD_INPUT:
        return "stdin"
    path = Path(file)
    name = path.resolve().name if path.name in ("", "..") else path.name
    return name.lstrip(".").partition(".")[0] or DEFAULT_TEAM


@contextmanager
def _progress(files: Sequence[str]) -> Iterator[Callable[[int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        reading = progress.add_task("Reading", total=_total_bytes(files))
        storing = progress.add_task("Storing", total=None, visible=False)

        def advance(size_bytes: int) -> None:
            progress.advance(reading, size_bytes)
            # The database's share of the work has no measure, so its bar only pulses.
            progress.update(storing, visible=progress.tasks[0].finished)

        yield advance


def _total_bytes(files: Sequence[str]) -> int | None:
    try:
        if all(Path(file).is_file() for file in files):
            return sum(Path(file).stat().st_size for file in files)
    except (OSError, ValueError):
        pass  # The import itself will say what is wrong with the name.
    return None
