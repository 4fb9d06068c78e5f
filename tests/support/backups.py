"""Take a team's backup and restore it, and see what either team then holds."""

import io
import tempfile

import community_memory as cm
from community_memory.files.backup.dump import readable_lines
from community_memory.files.backup.tables import kept_tables, on_table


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
        query = "SELECT ROW({columns})::text FROM {table}"
        return {name: sorted(tx.column(on_table(query, name, tables[name]))) for name in tables}
