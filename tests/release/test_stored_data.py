import json
from contextlib import contextmanager

import psycopg
import pytest

import community_memory as cm
from tests.release.stored_data import FOLDER, checksums, contents, write
from tests.support.backups import load, readable, rows_of
from tests.support.postgres import migrated

pytestmark = pytest.mark.slow

DUMPS = sorted(FOLDER.glob("*.sql"))
FRAME = ("community_memory_backup", "end")


def within(old, new):
    """``new`` cut down to the fields of ``old``, as a later release may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


@contextmanager
def opened(dump, postgres):
    with postgres.temporary_database() as url:
        with psycopg.connect(url) as connection:
            connection.execute(dump.read_text(encoding="utf-8"))
        with cm.connect(migrated(url)) as database:
            yield database


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def restored(request, postgres):
    with opened(request.param, postgres) as database:
        yield database, json.loads(request.param.with_suffix(".json").read_bytes())


def test_a_released_database_opens_whole_and_goes_on_working(restored):
    database, expected = restored
    for stored in expected.values():
        stored["knowledge"] = [line for line in stored["knowledge"] if line["kind"] not in FRAME]
    assert within(expected, contents(database)) == expected

    team = database.team("Équipe")
    assert cm.recall(team, "東京").results[0].object.key == "db-1"
    again = cm.Statement("Old ledger", "uses", "Queue", polarity="negative")
    assert cm.import_statements(team, [again], profile="planner").unchanged == 1
    cm.remember(team, [cm.Statement("Ledger", "uses", "Something new")])
    assert cm.detect(team).status == "completed"


IDENTITY = (
    "profile", "subject", "subject_id", "predicate", "object", "object_id", "value",
    "polarity", "scope", "valid_from", "valid_to", "undirected",
)  # fmt: skip
ID_FIELDS = {"relationship_id", "prefer", "superseded", "by"}


def by_identity(lines):
    """A backup's lines, with each ID replaced by the identity of the relationship that it names.

    A restore numbers relationships afresh, in an order of its own, and lines come by number.
    """
    relationships = [line for line in lines if line["kind"] == "relationship"]
    identities = {
        line["relationship_id"]: repr([line.get(field) for field in IDENTITY])
        for line in relationships
    }
    assert len(set(identities.values())) == len(relationships)
    mapped = [
        {field: identities[value] if field in ID_FIELDS else value for field, value in line.items()}
        for line in lines
    ]
    return sorted(mapped, key=lambda line: [line[f] for f in line if f in {"kind", *ID_FIELDS}])


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_backup_of_version_1_opens_whole(release, postgres, database, tmp_path):
    released = json.loads((FOLDER / f"{release}.json").read_bytes())
    assert {"decision", "succession"} <= {line["kind"] for line in released["Équipe"]["knowledge"]}
    for name, stored in released.items():
        lines, backup = stored["knowledge"], tmp_path / "backup.jsonl"
        backup.write_text("".join(f"{json.dumps(line)}\n" for line in lines), encoding="utf-8")
        team = database.team(name, create=True)
        cm.import_files(team, [backup])

        expected = by_identity(lines[1:-1])
        assert within(expected, by_identity(readable(team))) == expected

    with opened(FOLDER / f"{release}.sql", postgres) as upgraded:
        ours, theirs = (rows_of(each.team("Équipe")) for each in (database, upgraded))
    for table in "input", "tombstone":  # Which a migration has filled since.
        assert len(ours[table]) == len(theirs[table])


@pytest.mark.parametrize("release", [*(x.stem for x in sorted(FOLDER.glob("*.backups"))), "next"])
def test_a_released_backup_restores_to_what_migrating_its_database_gives(
    release, postgres, database, tmp_path
):
    """If a migration renames, drops or fills a column, the restore must do so for older schemas."""
    dump = FOLDER / f"{release}.sql"
    if release == "next":
        write(dump := tmp_path / dump.name)
    with opened(dump, postgres) as upgraded:
        for name, backup in json.loads(dump.with_suffix(".backups").read_bytes()).items():
            load(team := database.team(name, create=True), backup.encode())
            assert rows_of(team) == rows_of(upgraded.team(name))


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
