"""The plans that recalls keep stay bounded and right, whatever they were first made for."""

import pytest

import community_memory as cm
from community_memory.database.connections import plans
from community_memory.database.scope import Database, Queries
from tests.support.plans import uses_of_kept_plans
from tests.support.recall import ask, groups, state

SPOKES = 2_000
RECALLS = [
    {"query": "Who founded Hub?"},
    {"query": "Hub and Depot"},
    {"query": "Who founded what Depot sponsors?"},
    {"query": "ribbon"},
    {"query": "What changed recently?"},
    {"query": "Depot", "predicate": "sponsors"},
    {"entities": ["Hub"]},
    {"entities": ["Ada"]},
]
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'community_memory'::regnamespace
"""


@pytest.fixture
def team(database_url):
    """With one connection, so that every transaction meets the same kept plans."""
    with Database(database_url, pool_size=1) as database:
        yield database.team("default", create=True)


@pytest.mark.slow
def test_kept_plans_serve_each_team_its_own_and_outlast_a_new_column(team):
    other = team.database.team("other", create=True)
    groups(team)
    cm.detect(team)
    state(other, ("Ledger", "calls", "Nobody"))
    first = ask(team, "Ledger", limit=20)
    for _ in range(2):
        assert ask(team, "Ledger", limit=20) == first
        assert ask(other, "Ledger") == ["Ledger calls Nobody"]
    assert uses_of_kept_plans(team) > 20

    # As a compatible migration may, under a running fleet.
    with team.transaction() as tx:
        for table in tx.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema"):
            # In a block, or psycopg would see the ALTER and forget its statements.
            tx.run(f"DO $$ BEGIN ALTER TABLE {table} ADD novelty integer; END $$")
    assert uses_of_kept_plans(team) > 20
    reply = cm.recall(team, "Ledger", limit=20)
    assert len(reply.results) == len(first)
    assert not reply.degradations


@pytest.mark.slow
def test_kept_plans_stay_bounded_as_a_team_grows(team, monkeypatch):
    def replies():
        return [
            (
                [match.relationship_id for match in reply.results],
                [clue.community_id for clue in reply.clues],
            )
            for reply in (cm.recall(team, **arguments) for arguments in RECALLS)
        ]

    def bounded(self, sql, params):
        before = execute(self, ROWS_READ, {}).fetchone()[0]
        cursor = execute(self, sql, params)
        assert execute(self, ROWS_READ, {}).fetchone()[0] - before < SPOKES / 2, sql
        return cursor

    monkeypatch.setattr(plans, "PLAN_SECONDS", 600)
    monkeypatch.setattr("community_memory.retrieval.clues.fill.TIMEOUT_SECONDS", 60)
    state(team, ("Ada", "founded", "Hub"), ("Depot", "sponsors", "Hub"), evidence="A ribbon cut.")
    state(team, ("Ada", "knows", "Bea"))
    cm.detect(team)
    replies(), replies()  # Plans for tables of a few rows.
    with cm.connect(team.database.url) as elsewhere:
        grown = elsewhere.team()
        state(grown, *[(f"spoke {n}", "visits", "Hub") for n in range(SPOKES)])
        state(grown, *[("Depot", "supplies", f"spoke {n}") for n in range(SPOKES)])
        cm.detect(grown)

    execute, before = Queries._execute, uses_of_kept_plans(team)
    with monkeypatch.context() as patch:
        patch.setattr(Queries, "_execute", bounded)
        kept = replies()
    assert uses_of_kept_plans(team) > before
    monkeypatch.setattr(plans.PlanningConnection, "_reaches_server_directly", lambda _: False)
    assert replies() == kept
    assert all(results for results, _ in kept)
