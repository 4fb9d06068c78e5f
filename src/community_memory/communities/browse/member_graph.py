"""A community's graph: all of a small one, and a connected selection from a large one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from community_memory.communities.read import Place
from community_memory.communities.records import Member
from community_memory.communities.runs import read_run
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.records import Entity
from community_memory.portal.drawing.layout import Link
from community_memory.portal.drawing.pictures import WIDE, Picture, draw_graph
from community_memory.summaries.deterministic.sentences import clip

SQL = load_sql(__file__)

_ACQUAINTANCES = 20
_FACTS_PER_ENTITY = 5
_CHARS_PER_NAME = 40


@dataclass(frozen=True, slots=True)
class MemberGraph:
    members: list[Entity]
    #: For each member, a few of the relationships that are drawn, in words.
    facts: list[list[str]]
    pictures: list[Picture]
    #: The time that the run was asked about, if any. Otherwise the relationships are today's.
    valid_at: datetime | None


def read_graph(
    tx: Transaction, place: Place, ranked: Sequence[Member], *, whole: bool
) -> MemberGraph | None:
    """The graph of some ranked members. ``whole`` says that the community has no others."""
    if not ranked:
        return None
    run = read_run(tx, place.run.number)
    at = run.valid_at if run.purpose == "valid_at" else None
    scores = {tx.ids.parse("ent", member.entity_id): member.score for member in ranked}
    if not whole:
        scores = _with_go_betweens(tx, place, scores, at)
    entities = read_entities(tx, list(scores))
    members = [entities[number] for number in scores]
    position = {number: index for index, number in enumerate(scores)}
    facts: list[list[str]] = [[] for _ in members]
    links = set()
    rows = tx.rows(SQL["edges"], entities=list(scores), at=at)
    for a, b, predicate in sorted((position[s], position[o], p) for s, o, p in rows):
        links.add(Link(min(a, b), max(a, b), 1))
        fact = " ".join(
            clip(part, _CHARS_PER_NAME) for part in (members[a].name, predicate, members[b].name)
        )
        facts[a].append(fact)
        facts[b].append(fact)
    pictures = draw_graph([each.name for each in members], list(scores.values()), sorted(links))
    return MemberGraph(members, [each[:_FACTS_PER_ENTITY] for each in facts], pictures, at)


def _with_go_betweens(
    tx: Transaction, place: Place, ranked: dict[int, int], at: datetime | None
) -> dict[int, int]:
    """Hubs are seldom related to each other, so each brings a member that ties it to the rest."""
    scores = dict(ranked)
    related: defaultdict[int, set[int]] = defaultdict(set)
    for entity, other, score in tx.rows(
        SQL["acquaintances"],
        entities=list(ranked),
        at=at,
        limit=_ACQUAINTANCES,
        **place.parameters,
    ):
        scores[other] = score
        related[entity].add(other)
        related[other].add(entity)
    shown: dict[int, int] = {}
    for entity in ranked:
        if len(shown) + 2 > WIDE.entities:
            break
        if related[entity] and related[entity].isdisjoint(shown):
            best = max(related[entity], key=lambda n: (len(related[n] & set(shown)), scores[n], n))
            shown[best] = scores[best]
        shown[entity] = scores[entity]
    return shown
