"""Apply the numbered SQL migrations that a database lacks."""

from pathlib import Path
from typing import Any

import psycopg

from community_memory.database.statements import load_sql
from community_memory.errors import Unavailable

SQL = load_sql(__file__)

OLDEST_SERVER = 15


def migrations() -> dict[int, Path]:
    files = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
    return {int(file.name.partition("_")[0]): file for file in files}


def migrate(connection: psycopg.Connection[Any]) -> None:
    """Bring the schema up to date in one transaction. Safe when several processes start at once."""
    if connection.info.server_version < OLDEST_SERVER * 10_000:
        raise Unavailable(f"The server is older than PostgreSQL {OLDEST_SERVER}. Upgrade it.")
    try:
        if not pending(connection):
            return
        connection.execute(SQL["lock"])
        if numbers := pending(connection):
            connection.execute(script(numbers))
    except psycopg.errors.InsufficientPrivilege as error:
        raise Unavailable(
            f"The database refused this role: {error.diag.message_primary}. The role must own the "
            "schema community_memory, or be allowed to create it."
        ) from error


def pending(connection: psycopg.Connection[Any]) -> list[int]:
    """The migrations that the database lacks. Refuses a schema from a newer release."""
    known = migrations().keys()
    applied: set[int] = set()
    if connection.execute(SQL["find_ledger"]).fetchone():
        applied = {number for (number,) in connection.execute(SQL["applied"])}
    if unknown := applied - known:
        raise Unavailable(
            f"The database has schema version {max(unknown)}, and this release of Community Memory "
            f"knows versions up to {max(known)}. Upgrade Community Memory."
        )
    return sorted(known - applied)


def script(numbers: list[int]) -> str:
    """The SQL that applies those migrations, to be run in one transaction."""
    files = migrations()
    parts: list[str] = [SQL["prepare"]]
    for number in numbers:
        parts += [files[number].read_text(encoding="utf-8"), SQL["record"] % {"number": number}]
    return "\n\n".join(parts)
