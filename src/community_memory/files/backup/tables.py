"""What a backup holds: every table and column of a team's, except those that are listed here."""

from collections.abc import Iterable

from psycopg import sql

from community_memory.database.scope import Transaction
from community_memory.database.statements import Sql, load_sql

SQL = load_sql(__file__)

FORMAT_VERSION = 2

#: Rebuilt after a restore. A request's reply quotes IDs, which a copy of the team doesn't share.
DERIVED = (
    *("term", "search_state", "text_queue", "text_use", "text_vector"),
    *("team.text_bytes", "team.text_counted_to", "request.reply"),
)
#: The deployment's own, which a file must neither reveal nor set. A migration that adds one isn't
#: compatible, as the last release would put it in backups.
PRIVATE = (
    *("api_key", "sign_in", "ceiling", "audit", "metric", "team.name", "team.key_token"),
    *("due", "lease", "draft_team", "write_stamp", "import_job", "import_piece", "import_queue"),
)


def kept_tables(tx: Transaction) -> dict[str, list[str]]:
    """Each table's columns, from the catalogue, so that a new one can't be forgotten."""
    return dict(tx.rows(SQL["columns"], left_out=[*DERIVED, *PRIVATE]))


def on_table(statement: Sql, table: str, columns: Iterable[str] = ()) -> Sql:
    listed = sql.SQL(", ").join(map(sql.Identifier, columns))
    return Sql(sql.SQL(statement).format(table=sql.Identifier(table), columns=listed).as_string())
