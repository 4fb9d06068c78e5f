"""Choose the communities to offer, and the members to show in each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from community_memory.communities.freshness import Current, stale_among
from community_memory.communities.records import StaleReason
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.retrieval.clues.walk import Walk, top
from community_memory.retrieval.records import DEFAULT_LIMIT, Clue, FollowUp

SQL = load_sql(__file__)

#: The clues of one reply hold this many leads between them, or ``clue_members`` if that is more.
LEADS = 10

_WALKED_PER_LEAD = 4
_MEMBERS_SCANNED = 200
# The walk's scores add up to 1. The members of the seeds' own communities share this much more.
_FELLOW_MEMBERS = 0.1
# Of two equally near entities, the better connected is the likelier to matter.
_PROMINENCE = 0.3


class Placed(NamedTuple):
    entity: int
    lineage: int
    score: int


@dataclass(frozen=True, slots=True)
class Offer:
    #: The lineages to offer, in order, each with the members to show.
    members: dict[int, list[int]]
    #: Those that would have been offered if they were fresh.
    withheld: dict[int, StaleReason]


def choose(
    tx: Transaction, current: Current, seeds: Sequence[int], walk: Walk, slots: int, members: int
) -> Offer:
    """The seeds' own communities, then those that hold the best leads.

    A clue shows the leads that it holds, and then the known entities that tie it to the recall. It
    isn't padded with weaker members, which would bury the next clue's better ones.
    """
    wanted = max(LEADS, members)
    generation = current.run.generation
    walked = top(walk.promise, _WALKED_PER_LEAD * wanted)
    known = list(dict.fromkeys([*seeds, *walk.known]))
    rows = tx.rows(SQL["placed"], entities=known + walked, generation=generation)
    placed = {row.entity: Placed(*row) for row in rows}
    own = _distinct(placed[seed].lineage for seed in seeds if seed in placed)

    promise = defaultdict(float, {e: walk.promise[e] for e in walked if e in placed})
    fellows = tx.rows(
        SQL["prominent"],
        lineages=own[:slots],
        each=2 * wanted,
        scanned=_MEMBERS_SCANNED,
        generation=generation,
    )
    total = sum(row.score for row in fellows)
    for row in fellows:
        placed[row.entity] = Placed(*row)
        promise[row.entity] = walk.promise.get(row.entity, 0) + _FELLOW_MEMBERS * row.score / total
    leads = [placed[entity] for entity in promise.keys() - known]
    leads.sort(key=lambda lead: (-promise[lead.entity] * lead.score**_PROMINENCE, lead.entity))

    stale = stale_among(tx, current, {*own, *(lead.lineage for lead in leads)})
    withheld = {c: stale[c] for c in _lineages(own, leads[:wanted], slots) if c in stale}
    leads = [lead for lead in leads if lead.lineage not in stale]
    offered = _lineages([c for c in own if c not in stale], leads[:wanted], slots)
    best = [lead for lead in leads if lead.lineage in offered][:wanted]
    shown = _by_lineage(best + [placed[entity] for entity in known if entity in placed])
    # With many seeds, some get no share of the best leads. Their clues must still say something.
    for lineage, others in _by_lineage(leads).items():
        if set(shown[lineage]) <= set(seeds):
            shown[lineage] = others + shown[lineage]
    return Offer({lineage: shown[lineage][:members] for lineage in offered}, withheld)


def read_clues(tx: Transaction, current: Current, offer: Offer) -> tuple[Clue, ...]:
    if not offer.members:
        return ()
    run = current.run
    rows = tx.rows(SQL["described"], lineages=list(offer.members), generation=run.generation)
    described = {row.lineage_id: row for row in rows}
    entities = read_entities(tx, [entity for shown in offer.members.values() for entity in shown])
    clues = []
    for lineage, shown in offer.members.items():
        community_id = tx.ids.format("com", described[lineage].community_id)
        members = tuple(entities[entity] for entity in shown)
        body = {"entities": [member.entity_id for member in members], "limit": DEFAULT_LIMIT}
        clues.append(
            Clue(
                kind="community_clue",
                community_id=community_id,
                title=described[lineage].title,
                summary=described[lineage].summary,
                members=members,
                run_id=tx.ids.format("run", run.number),
                source_change_sequence=run.sequence,
                freshness=current.freshness,
                follow_up=FollowUp(recall=body, trace=community_id),
                label=described[lineage].label,
            )
        )
    return tuple(clues)


def _lineages(own: list[int], leads: list[Placed], slots: int) -> list[int]:
    return _distinct([*own, *(lead.lineage for lead in leads)])[:slots]


def _by_lineage(members: list[Placed]) -> defaultdict[int, list[int]]:
    grouped = defaultdict(list)
    for member in members:
        grouped[member.lineage].append(member.entity)
    return grouped


def _distinct(numbers: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(numbers))
