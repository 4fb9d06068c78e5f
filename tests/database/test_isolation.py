"""Row-level security, on every table that the catalogue lists, so that none can be forgotten."""

import psycopg
import pytest
from psycopg import sql

OPEN_TO_SYSTEM_MODE = {
    "team",
    "due",
    "lease",
    "audit",
    "metric",
    "search_state",
    "draft_team",
    "import_queue",
}

TABLES = """
    SELECT relname FROM pg_class
    WHERE relnamespace = 'community_memory'::regnamespace AND relkind IN ('r', 'p', 'm')
      AND relname <> 'migration'
"""
CHECKS = """
    SELECT conrelid::regclass::text, conname FROM pg_constraint
    WHERE connamespace = 'community_memory'::regnamespace AND contype IN ('c', 'f')
"""
REQUIRED_COLUMNS = """
    SELECT attname, coalesce(
        (SELECT min(enumlabel::text) FROM pg_enum WHERE enumtypid = atttypid),
        CASE WHEN typcategory = 'A' OR typtype = 'm' THEN '{}' WHEN typcategory = 'D' THEN 'now'
             WHEN typname = 'uuid' THEN gen_random_uuid()::text ELSE '1' END)
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = %s::regclass AND attnum > 0 AND attnotnull AND NOT atthasdef
      AND attname <> 'team_id'
"""


@pytest.fixture
def tables(postgres, database, team, other_team):
    """Every table's name. Each holds a row of the other team's, and ``team`` has only its own."""
    name = psycopg.conninfo.conninfo_to_dict(database.url)["dbname"]
    with postgres.superuser(name) as admin:
        admin.execute("SET search_path = community_memory")
        for table, constraint in admin.execute(CHECKS).fetchall():
            admin.execute(f'ALTER TABLE {table} DROP CONSTRAINT "{constraint}"')
        names = [name for (name,) in admin.execute(TABLES)]
        for table in set(names) - {"team", "due"}:
            row = {"team_id": other_team.id, **dict(admin.execute(REQUIRED_COLUMNS, [table]))}
            insert = sql.SQL("INSERT INTO {} ({}) VALUES ({})").format(
                sql.Identifier(table),
                sql.SQL(", ").join(map(sql.Identifier, row)),
                sql.SQL(", ").join(map(sql.Literal, row.values())),
            )
            admin.execute(insert)
    return names


def visible(connection, tables, team):
    """The tables in which a query with no team predicate finds that team's rows."""
    everything = sql.SQL("SELECT team_id FROM {}")
    return {
        table
        for table in tables
        if (team.id,) in connection.execute(everything.format(sql.Identifier(table))).fetchall()
    }


def test_a_query_without_its_team_predicate_sees_nothing_foreign(tables, team, other_team):
    with other_team.transaction() as tx:
        assert visible(tx.connection, tables, other_team) == set(tables)
    with team.transaction() as tx:
        assert visible(tx.connection, tables, other_team) == set()


def test_a_write_without_its_team_predicate_touches_nothing_foreign(tables, team, other_team):
    with team.transaction() as tx:
        for table in tables:
            tx.connection.execute(sql.SQL("DELETE FROM {}").format(sql.Identifier(table)))
    with other_team.transaction() as tx:
        assert visible(tx.connection, tables, other_team) == set(tables)


def test_a_team_cant_write_rows_for_another(team, other_team):
    with pytest.raises(psycopg.errors.InsufficientPrivilege), team.transaction() as tx:
        tx.run("INSERT INTO profile VALUES (%(other)s, 1, 'intruder')", other=other_team.id)


def test_no_team_means_no_rows_even_on_a_connection_that_had_one(tables, database, other_team):
    with database.begin(team=other_team.id) as connection:
        connection.commit()
        connection.execute("SET LOCAL search_path = community_memory")
        assert visible(connection, tables, other_team) == set()


def test_system_mode_opens_no_knowledge_and_is_audited(tables, database, other_team):
    with database.system("look around") as queries:
        assert visible(queries.connection, tables, other_team) == OPEN_TO_SYSTEM_MODE
    with database.begin(system=True) as connection:
        uses = connection.execute("SELECT uses FROM audit WHERE action = 'look around'")
        assert uses.fetchall() == [(1,)]


def test_nothing_runs_with_its_owners_rights(database):
    """An administrator may have made these, and would then lend them rights above the policies."""
    with database.begin() as connection:
        found = connection.execute("""
            SELECT relname FROM pg_class
            WHERE relnamespace = 'community_memory'::regnamespace AND relkind = 'v'
              AND NOT coalesce(reloptions::text ~ 'security_invoker=(true|on)', false)
            UNION ALL
            SELECT proname FROM pg_proc
            WHERE pronamespace = 'community_memory'::regnamespace AND prosecdef
        """)
        assert found.fetchall() == []
