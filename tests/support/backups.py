"""Take a team's backup and restore it, and see what either team then holds."""

import io
import tempfile

from psycopg import sql
from psycopg.sql import Identifier as Name

import community_memory as cm
from community_memory.files.backup.dump import readable_lines
from community_memory.files.backup.tables import kept_tables


def backup_of(team):
    cm.export(team, "relationships", file := io.BytesIO())
    return file.getvalue()


def load(team, backup, **options):
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.write(backup)
        file.flush()
        return cm.import_files(team, file.name, **options)


def readable(team):
    with team.transaction(snapshot=True) as tx:
        return list(readable_lines(tx))


def rows_of(team):
    """Each kept table's rows, without the count of writes, to which a restore adds its own."""
    with team.transaction(snapshot=True) as tx:
        tables = kept_tables(tx)
        tables["team"].remove("last_write")
        query = sql.SQL("SELECT ROW({})::text FROM {}")
        return {
            table: sorted(
                tx.column(
                    query.format(sql.SQL(", ").join(map(Name, columns)), Name(table)).as_string()
                )
            )
            for table, columns in tables.items()
        }
