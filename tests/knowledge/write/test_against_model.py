"""Random writes, against a plain model of tiers, conflicts and eligibility."""

import itertools
import random
from contextlib import contextmanager

import pytest

import community_memory as cm
from tests.support.knowledge import changes, eligible, stored

YEARS = range(2000, 2006)


def years(r):
    start, end = r.valid_from and r.valid_from.year, r.valid_to and r.valid_to.year
    return frozenset(year for year in YEARS if (start or 0) <= year < (end or 9999))


def position(r):
    target = r.value or r.object.name
    return r.subject.name, r.predicate, target, r.polarity, r.scope, years(r), r.undirected


def readings(r):
    ends = r.subject, r.object or r.value
    return [ends, ends[::-1]] if r.undirected else [ends]


def clash(a, b, single, disputes):
    if (a.predicate, a.scope) != (b.predicate, b.scope) or not years(a) & years(b):
        return False
    if (position(a), position(b)) in disputes:
        return True
    rivals = a.predicate in single and a.polarity == b.polarity == "positive"
    return any(
        a.polarity != b.polarity if ours[1] == theirs[1] else rivals
        for ours, theirs in itertools.product(readings(a), readings(b))
        if ours[0] == theirs[0]
    )


def model(relationships, single, authoritative, replacing):
    """The tier of each accepted relationship, the conflicts, and what is eligible in each year."""
    live = [r for r in relationships if r.status == "active" and r.tier != "candidate"]

    by_id = {r.relationship_id: position(r) for r in live}
    disputes = {(by_id[a], by_id[b]) for a, b in replacing if a in by_id and b in by_id}

    def strong(r):
        sources = {s for e in live if position(e) == position(r) for s in e.sources}
        return len(sources - {"unattributed"}) > 1 or bool(sources & authoritative)

    group = {r: {r} for r in live}
    for a, b in itertools.combinations(live, 2):
        if clash(a, b, single, disputes):
            joined = group[a] | group[b]
            group |= dict.fromkeys(joined, joined)

    def held(r, year):
        wins = {position(e) for e in group[r] if strong(e)} == {position(r)}
        return not wins and any(clash(r, e, single, disputes) and year in years(e) for e in live)

    return (
        {r.relationship_id: "fact" if strong(r) else "validated_claim" for r in live},
        {frozenset(r.relationship_id for r in g) for g in group.values() if len(g) > 1},
        [{r.relationship_id for r in live if y in years(r) and not held(r, y)} for y in YEARS],
    )


def random_statement(rng):
    start, end = sorted(rng.sample(YEARS[1:], 2))
    target = rng.choice("AXYZ")
    return cm.Statement(
        rng.choice("AABX"),
        rng.choice("ppq"),
        **{"value" if target == "Z" else "object": target},
        source=rng.choice([None, "s", "t", "u"]),
        polarity=rng.choice([None, None, None, "negative"]),
        scope=rng.choice([None] * 5 + ["test"]),
        valid_from=rng.choice([None, None, f"{start}-01-01"]),
        valid_to=rng.choice([None, None, f"{end}-01-01"]),
        tier=rng.choice([None] * 6 + ["candidate"]),
        undirected=target != "Z" and rng.random() < 0.3,
        replace=rng.random() < 0.15,
        revive=rng.random() < 0.5,
    )


def disputes(team):
    with team.transaction() as tx:
        rows = tx.rows("SELECT relationship_id, rival_id FROM dispute")
    return [[team.ids.format("rel", number) for number in row] for row in rows]


@contextmanager
def refused_replacements():
    try:
        yield
    except cm.BadInput as error:
        assert "several values" in str(error) or "with revive" in str(error)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_tiers_conflicts_and_eligibility_match_a_plain_model(team, seed):
    rng = random.Random(seed)
    single, authoritative, known, was_eligible, logged = set(), set(), {}, [set()] * 6, 0
    for _ in range(30):
        batch, profile = [random_statement(rng) for _ in range(4)], rng.choice("abc")
        match rng.randrange(8):
            case 0:
                single ^= {name := rng.choice("pq")}
                cm.set_predicate(team, name, cardinality="one" if name in single else "many")
            case 1:
                authoritative ^= {"s"}
                cm.set_source(team, "s", authoritative="s" in authoritative)
            case 2 if known:
                cm.retract(team, rng.choice(list(known)))
            case 3 | 4:
                whole = {"replace": rng.random() < 0.5, "allow_mass_retraction": True}
                with refused_replacements():
                    cm.import_statements(team, batch, profile=profile, **whole)
            case _:
                with refused_replacements():
                    cm.remember(team, batch, profile=profile)

        now = {r.relationship_id: r for r in stored(team)}
        tiers, conflicts, by_year = model(now.values(), single, authoritative, disputes(team))
        assert {key: now[key].tier for key in tiers} == tiers
        assert conflicts == {
            frozenset(r.relationship_id for p in c.positions for r in p.relationships)
            for c in cm.list_conflicts(team)
        }
        assert [eligible(team, f"{year}-01-01") for year in YEARS] == by_year

        # Whatever entered or left a snapshot, or changed in it, is logged once with a new version.
        log = changes(team)[logged:]
        moved = set().union(*(a ^ b for a, b in zip(was_eligible, by_year, strict=True)))
        moved |= {key for key in tiers if now[key] != known.get(key)}
        assert moved <= set(log) and len(log) == len(set(log))
        assert all(
            now[key].version == (known[key].version if key in known else 0) + 1 for key in log
        )
        known, was_eligible, logged = now, by_year, logged + len(log)
