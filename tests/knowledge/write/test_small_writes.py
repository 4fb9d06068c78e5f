"""A small write takes shorter paths than a large one, to the same end."""

import dataclasses
import random
import re
from contextlib import contextmanager

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.knowledge.statements import remember
from community_memory.knowledge.write import shortcut
from community_memory.knowledge.write.brief import write_briefly
from tests.support.knowledge import one, triples

pytestmark = pytest.mark.slow

# With the columns that only the clock or chance decides.
TABLES = {
    "team": ["name", "token", "created_at"],
    "relationship": ["stated_at", "revised_at"],
    "change": ["changed_at"],
    "conflict": ["opened_at"],
    "search_state": ["epoch", "next_turn_at"],
    **{name: [] for name in ("profile", "predicate", "source", "entity", "evidence", "term")},
    **{name: [] for name in ("dispute", "tombstone")},
}
CATALOGUE_WRITES = """
    SELECT sum(n_tup_ins + n_tup_upd) FROM pg_stat_xact_sys_tables WHERE schemaname = 'pg_catalog'
"""


def contents(team):
    """Every row that the team's writes have left, and whether they left it due."""
    with team.transaction() as tx:
        found = {
            table: tx.column(
                f"SELECT to_jsonb(t) - %(varying)s::text[] FROM {table} AS t ORDER BY 1",  # noqa: S608
                varying=["team_id", *varying],
            )
            for table, varying in TABLES.items()
        }
        found["due"] = tx.column("SELECT check_at IS NULL FROM due")
        tx.run("UPDATE search_state SET behind = false")
        tx.run("UPDATE due SET check_at = NULL")
    return found


def random_statement(rng, earlier):
    if earlier and rng.random() < 0.3:
        changes = [{}, {}, {}, {"source": "t"}, {"evidence": "Seen again."}, {"tier": None}]
        return rng.choice(earlier)._replace(**rng.choice(changes))

    def rarely(*choices):
        return rng.choice(choices) if rng.random() < 0.15 else None

    def name():
        return rng.choice(["Ada", "ADA", "Billing", 'B"o\\b,(x)', f"Billing-{rng.randrange(40)}"])

    is_value = rng.random() < 0.2
    return S(
        name(),
        rng.choice(["uses", "Owner", f"verb {rng.randrange(9)}"]),
        **{"value" if is_value else "object": name()},
        subject_id=rarely("k1", "k2", f"k{rng.random()}"),
        object_id=None if is_value else rarely("k1", f"k{rng.random()}"),
        subject_type=rarely("person", "team"),
        source=rng.choice([None, "s", "t", "Handbook", f"s{rng.randrange(9)}"]),
        evidence=rarely("Ada said so.", "Billing\nlogs"),
        polarity=rarely("negative"),
        scope=rarely("test"),
        valid_from=rarely("2020-01-01"),
        tier=rarely("candidate", "hypothesis"),
        undirected=None if is_value else rarely(True),
        replace=rarely(True, None, None),
        revive=rarely(True),
    )


def reply_to(team, batch, profile):
    try:
        reply = cm.remember(team, batch, profile=profile)
    except cm.BadInput as error:
        return re.sub(r"\b(ent|rel)_[a-z0-9]+_", r"\1_", str(error))
    undated = [dataclasses.replace(r, stated_at=None, changed_at=bool(r.changed_at)) for r in reply]
    return re.sub(r"\b(ent|rel)_[a-z0-9]+_", r"\1_", repr((undated, reply.notices)))


@pytest.mark.parametrize("seed", range(2))
def test_small_writes_match_large_ones(team, other_team, seed, monkeypatch):
    taken = []

    def spy(*arguments, real=shortcut.remember_alone):
        taken.append(outcome := real(*arguments))
        return outcome

    monkeypatch.setattr(shortcut, "remember_alone", spy)
    for each in (team, other_team):
        cm.set_predicate(each, "owner", cardinality="one")
        cm.set_source(each, "handbook", authoritative=True)
        cm.import_statements(each, S("Ada", "uses", "Billing"), profile="a")
    rng, earlier = random.Random(seed), [S("Ada", "uses", "Billing")]
    for step in range(50):
        batch = [random_statement(rng, earlier) for _ in range(rng.choice([1] * 7 + [3]))]
        profile = rng.choice("aaab")
        earlier += batch
        small = reply_to(team, batch, profile)
        with monkeypatch.context() as patch:
            patch.setattr(remember, "_MOST_IN_SMALL_WRITE", 0)
            assert small == reply_to(other_team, batch, profile), batch
        assert contents(team) == contents(other_team), batch
        for each in (team, other_team):
            if step % 10 == 9:
                cm.retract(each, each.ids.format("rel", step // 5), hold=step == 19)
            if step == 30:
                cm.update_settings(each, require_source=True)
    assert taken.count(None) >= 10 and len(taken) - taken.count(None) >= 10


def test_small_writes_leave_the_catalogues_alone(team, monkeypatch):
    written = []

    @contextmanager
    def counting(self, real=cm.Team.transaction, **options):
        with real(self, **options) as tx:
            before = tx.value(CATALOGUE_WRITES)
            yield tx
            written.append(tx.value(CATALOGUE_WRITES) - before)

    cm.set_predicate(team, "owner", cardinality="one")
    monkeypatch.setattr(cm.Team, "transaction", counting)
    first = one(team, "Billing", "owner", "Ada", evidence="She said so.")
    one(team, "Billing", "owner", "Ada", source="wiki")
    rival = one(team, "Billing", "owner", "Bo", profile="other")
    one(team, "Billing", "owner", "Cy", supersedes=first.relationship_id)
    one(team, "Billing", "owner", "Di", replace=True)
    cm.remember(team, [S("A", "uses", "B"), S("A", "uses", "B", source="s")], request_id="r")
    cm.retract(team, rival.relationship_id)
    assert written == [0] * 7
    cm.remember(team, [S("A", "uses", f"N{n}") for n in range(100)])
    assert written[-1] > 0


def test_a_small_write_that_touches_much_starts_again_as_a_large_one(team):
    cm.import_statements(team, (S("Hub", "has", f"N{n}") for n in range(1_500)))
    cm.set_predicate(team, "has", cardinality="one")
    one(team, "Hub", "has", "Last", replace=True)
    assert triples(team) == {("Hub", "has", "Last")}


def test_a_candidate_lends_no_evidence(team):
    one(team, "A", "uses", "B", source="wiki")
    one(team, "A", "uses", "B", tier="candidate", evidence="A rumour.")
    cm.remember(team, [S("C", "p", "D"), S("C", "p", "D", tier="candidate", evidence="A rumour.")])
    one(team, "E", "uses", "F", tier="candidate", evidence="Its own.")
    with team.transaction() as tx:
        assert tx.column("SELECT text FROM evidence") == ["Its own."]


@pytest.mark.parametrize("small", [True, False])
@pytest.mark.parametrize(("lease", "limit"), [({}, "1min"), ({"lease_seconds": 7}, "7s")])
def test_a_frozen_writer_keeps_the_lock_no_longer_than_a_lease(team, small, lease, limit):
    if lease:
        cm.update_settings(team, **lease)
    show = "SHOW idle_in_transaction_session_timeout"
    assert write_briefly(team, lambda attempt: attempt.tx.value(show), small=small) == limit
