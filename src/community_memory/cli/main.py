"""The ``community-memory`` command: finds its subcommands and reports their errors."""

import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import click

from community_memory.cli import commands
from community_memory.cli.output import print_json, printable
from community_memory.errors import CommunityMemoryError


class _Application(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Wrong usage can end the parsing before it reaches the flag.
        ctx.meta["json_typed"] = "--json" in takewhile(lambda word: word != "--", args)
        with _reporting_errors(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _reporting_errors(ctx):
            return super().invoke(ctx)


@contextmanager
def _reporting_errors(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except CommunityMemoryError as error:
        if ctx.meta.get("json"):
            _print_error(error.code, str(error))
        raise click.ClickException(printable(str(error), keep_lines=True)) from error
    except click.UsageError as error:
        if ctx.meta["json_typed"]:
            _print_error("wrong_usage", error.format_message())
        raise
    except click.Abort:
        if ctx.meta.get("json"):
            _print_error("aborted", "Not confirmed, so nothing was changed.")
        raise


def _print_error(code: str, message: str) -> None:
    # It may quote an argument that isn't valid Unicode.
    message = message.encode(errors="backslashreplace").decode()
    print_json({"error": {"code": code, "message": message}})


@click.group(cls=_Application, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="community-memory")
def main() -> None:
    """Keep a team's knowledge in PostgreSQL, and find the communities in it.

    Start with: community-memory detect FILE
    """


for _found in pkgutil.iter_modules(commands.__path__):
    for _command in importlib.import_module(f"{commands.__name__}.{_found.name}").COMMANDS:
        main.add_command(_command)
