"""Writes read a bounded number of rows for each that they change. Counted, never timed."""

import re
from contextlib import contextmanager

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.knowledge.entities.upkeep import absorb
from community_memory.knowledge.erase import erase, identify
from community_memory.knowledge.read import find_entity
from community_memory.knowledge.write import inputs, tombstones
from community_memory.knowledge.write.intake import take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.store import store

pytestmark = pytest.mark.slow

SPOKES = 400
ROWS_READ = """
    SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'relationship'
"""


def hubs(source):
    for n in range(SPOKES):
        yield S("Hub", "has", f"N{n}", source=source, evidence=f"Seen {n}.")
        yield S(f"M{n}", f"verb {n}", "Sink", source=source)


@contextmanager
def linear_write(team, statements=()):
    with team.transaction() as tx:
        take_in(tx, statements, profile="default")
        before = tx.value(ROWS_READ)
        with writing(tx) as write:
            yield write
        assert SPOKES <= tx.value(ROWS_READ) - before < 60 * SPOKES


@pytest.fixture
def hub(team):
    cm.import_statements(team, hubs("first"))


def test_restating_a_hub(team, hub):
    with linear_write(team, hubs("second")) as write:
        before = inputs.imported(write, None)
        store(write, "imported", revive=True)
        holding = inputs.stated(write, [(1, 0)]).values()
        inputs.retract(write, [before.members], sparing=holding, by="import")


def test_merging_a_hub(team, hub):
    with linear_write(team) as write:
        absorb(write, [find_entity(write, "Hub")], find_entity(write, "Sink"))


def test_erasing_a_source_of_many_predicates(team, hub):
    cm.import_statements(team, (S(f"A{n}", "uses", "B") for n in range(SPOKES)))
    with linear_write(team) as write:
        erase(write, *identify(write, "first", "source"))


def test_importing_after_a_dry_run_has_misled_the_planner(team):
    cm.import_statements(team, hubs("first"), dry_run=True)
    with team.transaction() as tx:
        tx.run("ANALYZE entity, relationship")
    with linear_write(team, hubs("first")) as write:
        store(write, "imported", revive=False)


def test_the_planner_expects_one_row_for_each_statement_that_meets_tombstones(team, hub):
    """Where it expected each join to multiply them, it chose quadratic nested loops."""
    cm.purge(team, "Hub")
    with team.transaction() as tx:
        rows = take_in(tx, hubs("first"), profile="default").statements
        with writing(tx) as write:
            assert len(tombstones.bar(write)) == SPOKES
            rules = dict.fromkeys(("only_holds", "revive", "whole_triple"), False)
            plan = "\n".join(write.column(f"EXPLAIN {tombstones.SQL['barred']}", **rules))
    assert max(map(int, re.findall(r"rows=(\d+)", plan))) <= 5 * rows
