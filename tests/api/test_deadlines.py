"""A request that runs out of time is told where the time went."""

import time

import pytest

import community_memory as cm
from community_memory.api.problems import explain
from community_memory.database.deadlines import deadline


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda tx: tx.run("SELECT pg_sleep(200)"), "The database didn't finish"),
        # Long enough for the watchdog to cut the connection.
        (lambda _: time.sleep(2), "This request is too large, or the server too busy"),
    ],
    ids=["in the database", "in our own code"],
)
@pytest.mark.slow
def test_the_database_is_blamed_only_if_it_took_the_time(team, work, cause):
    with pytest.raises(cm.Unavailable) as raised, deadline(0.5), team.transaction() as tx:
        work(tx)

    assert explain(raised.value).error.message.startswith(cause)
