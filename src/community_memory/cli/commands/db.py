"""``db``: the database itself."""

import click

from community_memory.cli.options import json_option, open_database
from community_memory.cli.output import notice, print_json, say
from community_memory.wording import count


@click.group()
def db() -> None:
    """Find, migrate or stop the database, or allow backups of it."""


@db.command()
@click.option(
    "--superuser", is_flag=True, help="As the embedded server's superuser, which pg_dump needs."
)
@json_option
def url(superuser: bool, as_json: bool) -> None:
    """Print the database's URL. Starts the embedded server if need be."""
    from community_memory.database.connection import locate
    from community_memory.database.embedded import server as embedded

    place = locate()
    if superuser and isinstance(place, str):
        raise click.UsageError(
            "--superuser is for the embedded server, and COMMUNITY_MEMORY_DATABASE_URL is set."
        )
    found = place if isinstance(place, str) else embedded.start(place, superuser=superuser)
    if as_json:
        print_json({"url": found})
    else:
        say(found)


@db.command()
@click.option("--sql", "only_print", is_flag=True, help="Print the SQL instead of running it.")
@json_option
def migrate(only_print: bool, as_json: bool) -> None:
    """Bring the schema up to date.

    On an external database, nothing else applies a migration that older releases can't run on.
    """
    from community_memory.database import migrate as migrations
    from community_memory.database.connection import database_url
    from community_memory.database.connections.session import direct_transaction

    with direct_transaction(database_url()) as connection:
        pending = migrations.pending(connection)
        if not only_print:
            migrations.migrate(connection)
        version = max([*migrations.migrations(), *migrations.applied(connection)])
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


@db.command("allow-backups")
@click.argument("role")
@json_option
def allow_backups(role: str, as_json: bool) -> None:
    """Let a PostgreSQL role read every team, for pg_dump --enable-row-security."""
    from community_memory.database import backups

    with open_database().begin() as connection:
        backups.allow_backups(connection, role)
    if as_json:
        print_json({"role": role})
    else:
        say(f"{role} can now read every team. Give pg_dump the flag --enable-row-security.")


@db.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the embedded server. The next command that needs it starts it again."""
    from community_memory.database.connection import external_url
    from community_memory.database.embedded import server as embedded

    stopped = embedded.stop(embedded.default_home())
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("Stopped the embedded server." if stopped else "The embedded server isn't running.")
    if external_url():
        notice("The server at COMMUNITY_MEMORY_DATABASE_URL was left alone.")


COMMANDS = [db]
