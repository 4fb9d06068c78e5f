"""The ``community-memory`` command: finds its subcommands and reports their errors."""

import importlib
import pkgutil
from typing import Any

import click

from community_memory.cli import commands
from community_memory.cli.output import print_json, printable
from community_memory.errors import CommunityMemoryError


class _Application(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CommunityMemoryError as error:
            if ctx.meta.get("json"):
                print_json({"error": {"code": error.code, "message": str(error)}})
            raise click.ClickException(printable(str(error), keep_lines=True)) from error


@click.group(cls=_Application, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="community-memory")
def main() -> None:
    """Keep a team's knowledge in PostgreSQL, and find the communities in it.

    Start with: community-memory detect FILE
    """


for _found in pkgutil.iter_modules(commands.__path__):
    for _command in importlib.import_module(f"{commands.__name__}.{_found.name}").COMMANDS:
        main.add_command(_command)
