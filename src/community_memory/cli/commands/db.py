"""``db``: the database itself."""

import os

import click

from community_memory.cli.options import json_option
from community_memory.cli.output import notice, print_json, say
from community_memory.wording import count


@click.group()
def db() -> None:
    """Find, migrate or stop the database."""


@db.command()
@click.option(
    "--superuser", is_flag=True, help="As the embedded server's superuser, which pg_dump needs."
)
@json_option
def url(superuser: bool, as_json: bool) -> None:
    """Print the database's URL. Starts the embedded server if need be."""
    from community_memory.database.connection import database_url
    from community_memory.database.embedded import server as embedded

    if superuser and os.environ.get("COMMUNITY_MEMORY_DATABASE_URL"):
        raise click.UsageError(
            "--superuser is for the embedded server, and COMMUNITY_MEMORY_DATABASE_URL is set."
        )
    found = embedded.start(embedded.default_home(), superuser=True) if superuser else database_url()
    if as_json:
        print_json({"url": found})
    else:
        say(found)


@db.command()
@click.option("--sql", "only_print", is_flag=True, help="Print the SQL instead of running it.")
@json_option
def migrate(only_print: bool, as_json: bool) -> None:
    """Bring the schema up to date. So does any command that reads or writes teams, but doctor."""
    from community_memory.database import migrate as migrations
    from community_memory.database.connection import database_url, direct_connection

    with direct_connection(database_url()) as connection:
        pending = migrations.pending(connection)
        if not only_print:
            migrations.migrate(connection)
    version = max(migrations.migrations())
    if only_print:
        script = f"BEGIN;\n\n{migrations.script(pending)}\n\nCOMMIT;\n" if pending else ""
        if as_json:
            print_json({"version": version, "pending": pending, "sql": script})
        elif pending:
            click.echo(script, nl=False)
        else:
            notice(f"The schema is at version {version}. There is nothing to run.")
    elif as_json:
        print_json({"version": version, "applied": pending})
    else:
        say(f"Applied {count(len(pending), 'migration')}. The schema is at version {version}.")


@db.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the embedded server. The next command that needs it starts it again."""
    from community_memory.database.embedded import server as embedded

    stopped = embedded.stop(embedded.default_home())
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("Stopped the embedded server." if stopped else "The embedded server isn't running.")
    if os.environ.get("COMMUNITY_MEMORY_DATABASE_URL"):
        notice("The server at COMMUNITY_MEMORY_DATABASE_URL was left alone.")


COMMANDS = [db]
