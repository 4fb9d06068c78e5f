import json

import psycopg
import pytest

import community_memory as cm
from tests.release.stored_data import FOLDER, checksums, contents

DUMPS = sorted(FOLDER.glob("*.sql"))


def within(old, new):
    """``new`` cut down to the fields of ``old``, as a later release may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def restored(request, postgres):
    with postgres.temporary_database() as url:
        with psycopg.connect(url) as connection:
            connection.execute(request.param.read_text(encoding="utf-8"))
        with cm.connect(url) as database:
            yield database, json.loads(request.param.with_suffix(".json").read_bytes())


def test_a_released_database_opens_whole_and_goes_on_working(restored):
    database, expected = restored
    assert within(expected, contents(database)) == expected

    team = database.team("Équipe")
    assert cm.recall(team, "東京").results[0].object.key == "db-1"
    again = cm.Statement("Old ledger", "uses", "Queue", polarity="negative")
    assert cm.import_statements(team, [again], profile="planner").unchanged == 1
    cm.remember(team, [cm.Statement("Ledger", "uses", "Something new")])
    assert cm.detect(team).status == "completed"


def schema(database):
    with database.begin() as connection:
        return connection.execute("""
            SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default)
            FROM information_schema.columns WHERE table_schema = 'community_memory'
            UNION ALL
            SELECT indexdef FROM pg_indexes WHERE schemaname = 'community_memory'
            UNION ALL
            SELECT oid::regprocedure::text FROM pg_proc
            WHERE pronamespace = 'community_memory'::regnamespace
            ORDER BY 1
        """).fetchall()


def test_migrating_a_released_database_gives_the_schema_of_a_new_one(restored, database):
    assert schema(restored[0]) == schema(database)


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_a_released_migration_is_never_edited(dump):
    released = dump.with_suffix(".sha256").read_text(encoding="utf-8").splitlines()
    assert checksums()[: len(released)] == released, "Add a migration instead."
