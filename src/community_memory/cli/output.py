"""Printing. Users' text is shown as text: never as markup, never as terminal control codes."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

import click

# Control characters, bidirectional overrides, and lone surrogates from undecodable arguments.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_WHEN_PIPED = 1_000
_WIDEST_TEXT = 100


def printable(text: str, *, keep_lines: bool = False) -> str:
    """``text`` with anything that a terminal would obey spelled out as an escape."""
    if keep_lines:
        return "\n".join(printable(line) for line in text.split("\n"))
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", *, bold: bool = False, dim: bool = False) -> None:
    """One line of the result, on standard output."""
    click.secho(printable(text), bold=bold or None, dim=dim or None)


def notice(text: str) -> None:
    """One line of progress or advice, on standard error."""
    click.echo(printable(text), err=True)


def to_json(document: object, *, indent: int | None = None) -> bytes:
    """Records, and lists and dictionaries of them, as UTF-8 JSON with RFC 3339 times."""
    import pydantic_core

    return pydantic_core.to_json(document, indent=indent)


def print_json(document: object) -> None:
    click.echo(to_json(document, indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Numbers align right, and a column headed ``ID`` is never wrapped."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    body = list(rows)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        numeric = any(type(row[index]) in (int, float) for row in body)
        table.add_column(
            header,
            justify="right" if numeric else "left",
            no_wrap=numeric or header == "ID",
            overflow="fold",
        )
    for row in body:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED)
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        click.echo(line.rstrip())


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:,}" if type(value) is int else printable(str(value))


def print_next(commands: Iterable[tuple[str, str]]) -> None:
    """Command lines, each with what it does. Each stays on one line, so that it can be pasted."""
    rows = [(printable(command), purpose) for command, purpose in commands]
    if not rows:
        return
    say()
    say("Next", bold=True)
    width = max(len(command) for command, _ in rows)
    beside = width + max(len(purpose) for _, purpose in rows) + 6 <= _columns()
    for command, purpose in rows:
        comment = click.style(f"# {purpose}", dim=True)
        click.echo(f"  {command:{width}}  {comment}" if beside else f"  {comment}\n  {command}")


def print_wrapped(text: str, *, indent: int = 0, dim: bool = False) -> None:
    """Prose. In a pipe it stays on one line, for ``grep``."""
    margin = " " * indent
    if not sys.stdout.isatty():
        say(margin + text)
        return
    width = max(20, min(_columns(), _WIDEST_TEXT) - indent - 1)
    for line in textwrap.wrap(printable(text), width, break_on_hyphens=False):
        say(margin + line, dim=dim)


def _columns() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
