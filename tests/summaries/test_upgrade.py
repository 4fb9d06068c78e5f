"""What the first release stored still reads, and the next run brings it up to date."""

import psycopg
import pytest

import community_memory as cm
from community_memory.summaries.deterministic.generator import GENERATOR
from tests.release.stored_data import FOLDER
from tests.support.postgres import migrated

pytestmark = pytest.mark.slow

REJECTIONS = """
    SET row_security = on;
    SET community_memory.team = '1';
    INSERT INTO community_memory.provider_reply
        (team_id, digest, anchor_entity_id, entity_ids, relationship_ids, rejection, faults)
    SELECT 1, reason, 1, '{}', '{}', reason, 0
    FROM unnest(ARRAY['not_json', 'empty', 'refusal']) AS reason
"""


@pytest.fixture(scope="module")
def released(postgres):
    with postgres.temporary_database() as url:
        with psycopg.connect(url) as connection:
            connection.execute((FOLDER / "0.1.0.sql").read_text(encoding="utf-8"))
            connection.execute(REJECTIONS)
        with cm.connect(migrated(url)) as database:
            yield database.team("Équipe")


def test_the_next_run_replaces_the_first_generators_texts(released):
    before = cm.list_communities(released)
    assert {community.summary_generator["version"] for community in before} == {1}
    cm.detect(released)
    assert all(c.summary_generator == GENERATOR for c in cm.list_communities(released))
    kept = cm.list_communities(released, run_id=before[0].run_id)
    assert [c.summary for c in kept] == [c.summary for c in before]


def test_rejections_that_may_have_been_wrong_are_forgotten(released):
    with released.transaction() as tx:
        assert tx.column("SELECT rejection FROM provider_reply") == ["refusal"]
