"""Find the entities that are most likely to matter to some seeds, by a short walk.

Attention spreads three steps from the seeds over eligible relationships. It favours *peers*:
entities that are linked to a seed's neighbour just as the seed is, such as two services that use
one database. What a peer is linked to, the seed may well be too. Each step reads a fixed number of
links, so a hub costs no more than any other entity.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.search.words import terms

SQL = load_sql(__file__)

MAX_SEEDS = 8

# The bounds on work. A fan is the most links that are read from one entity, in each direction.
_FIRST_FAN = 50
_NEIGHBOURS = 40
_SECOND_LINKS = 320
_SECOND_FAN = (8, 40)
_PEERS = 32
_THIRD_FAN = 24
_NAME_TERMS = 16
_NAMESAKES = 20

# An entity two steps away is a lead itself, and passes attention on. A peer mostly does the latter.
_AS_LEAD = {True: 0.2, False: 0.4}
_AS_PEER = {True: 1.0, False: 0.3}
# Sharing a rare word, as "billing API" and "billing database" do, is a link of a weaker kind.
_NAMESAKE_AS_LEAD = 0.3
_NAMESAKE_AS_PEER = 0.3
# A well-linked entity divides its attention, but not quite in proportion.
_DILUTION = 0.75

#: An entity's neighbours, each with the roles that link to it.
Links = dict[int, set[int]]


@dataclass(frozen=True, slots=True)
class Walk:
    #: The seeds and their neighbours, which the caller knows of already.
    known: list[int]
    #: The share of attention that each other entity got.
    promise: dict[int, float]


def walk(tx: Transaction, seeds: Sequence[int], at: datetime) -> Walk:
    """Walk from the first few seeds."""
    seeds = list(seeds[:MAX_SEEDS])
    first = _step(tx, at, seeds, _FIRST_FAN)
    attention: dict[int, float] = defaultdict(float)
    roles: Links = defaultdict(set)
    for links in first.values():
        for neighbour, linked_by in links.items():
            attention[neighbour] += 1 / len(links) / len(first)
            roles[neighbour] |= linked_by

    neighbours = top(attention, _NEIGHBOURS)
    fewest, most = _SECOND_FAN
    fan = min(max(_SECOND_LINKS // max(len(neighbours), 1), fewest), most)
    # Of a hub's many links, those that are like the seed's own lead to peers.
    ours = [max(roles[neighbour]) for neighbour in neighbours]
    second = _step(tx, at, neighbours, fan, preferred=ours)
    promise: dict[int, float] = defaultdict(float)
    likeness: dict[int, float] = defaultdict(float)
    passed = {n: attention[n] / len(links) ** _DILUTION for n, links in second.items()}
    for neighbour, links in second.items():
        back = {-role for role in roles[neighbour]}
        for entity, linked_by in links.items():
            is_peer = not back.isdisjoint(linked_by)
            promise[entity] += passed[neighbour] * _AS_LEAD[is_peer]
            likeness[entity] += passed[neighbour] * _AS_PEER[is_peer]
    namesakes = _namesakes(tx, seeds)
    for entity, share in namesakes.items():
        likeness[entity] += share * _NAMESAKE_AS_PEER

    peers = top(_without(likeness, seeds), _PEERS)
    third = _step(tx, at, peers, _THIRD_FAN)
    for peer, links in third.items():
        # A hub's sample can miss a peer, but the peer's own links show all that it shares.
        shared = sum(
            passed[n] * _AS_PEER[not roles[n].isdisjoint(links[n])] for n in links if n in passed
        )
        share = max(likeness[peer], shared) / len(links) ** _DILUTION
        for entity in links:
            promise[entity] += share

    total = sum(promise.values())
    promise = {entity: value / total for entity, value in promise.items()}
    # A namesake counts only if it is in the graph: a candidate's names are indexed too.
    for entity in namesakes.keys() & third.keys():
        promise[entity] = promise.get(entity, 0.0) + namesakes[entity] * _NAMESAKE_AS_LEAD
    known = list(dict.fromkeys([*seeds, *top(attention, len(attention))]))
    return Walk(known, _without(promise, known))


def _namesakes(tx: Transaction, seeds: list[int]) -> dict[int, float]:
    names = [seed.name for seed in read_entities(tx, seeds).values()]
    asked = sorted({term for name in names for term in terms(name)})[:_NAME_TERMS]
    shares: dict[int, float] = defaultdict(float)
    for row in tx.rows(SQL["namesakes"], terms=asked, most=_NAMESAKES):
        for entity, length in zip(row.records, row.lengths, strict=True):
            shares[entity] += 1 / len(asked) / len(row.records) / length
    return shares


def _step(
    tx: Transaction, at: datetime, entities: list[int], fan: int, preferred: list[int] | None = None
) -> dict[int, Links]:
    rows = tx.rows(SQL["links"], at=at, entities=entities, preferred=preferred, fan=fan)
    found: dict[int, Links] = {}
    for entity, others, roles in rows:
        links = found[entity] = {}
        for other, role in zip(others, roles, strict=True):
            links.setdefault(other, set()).add(role)
    return found


def top(scores: dict[int, float], count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def _without(scores: dict[int, float], entities: Iterable[int]) -> dict[int, float]:
    unwanted = set(entities)
    return {entity: score for entity, score in scores.items() if entity not in unwanted}
