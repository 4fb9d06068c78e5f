import psycopg

import community_memory as cm
from tests.release.stored_data import FOLDER
from tests.support.knowledge import stored
from tests.support.postgres import migrated


def test_released_data_is_dated_from_what_it_recorded(postgres):
    with postgres.temporary_database() as url:
        with psycopg.connect(url) as connection:
            connection.execute((FOLDER / "0.1.0.sql").read_text(encoding="utf-8"))
        with cm.connect(migrated(url)) as database:
            relationships = stored(database.team("Équipe"))
    assert all(r.changed_at == r.stated_at is not None for r in relationships if r.version == 1)
    ended = [r for r in relationships if r.status != "active" and r.version > 1]
    # The change log never had candidates, so nothing says when that one was superseded.
    later = {(r.tier, r.changed_at and r.changed_at > r.stated_at) for r in ended}
    assert later == {("validated_claim", True), ("candidate", None)}


def test_a_released_hold_covers_its_triple_and_a_kept_reply_is_still_given(postgres):
    with postgres.temporary_database() as url:
        with psycopg.connect(url) as connection:
            connection.execute((FOLDER / "0.2.0.sql").read_text(encoding="utf-8"))
        with cm.connect(migrated(url)) as database:
            team = database.team("Équipe")
            note = cm.Statement(note="Pin the compiler")
            assert cm.remember(team, note, profile="another")[0].hold
            pair = cm.Statement("A1", "pairs with", "A2", undirected=True)
            first = cm.remember(team, [note, pair], request_id="kept")
            assert (first[0].status, first.replaced) == ("active", [])
