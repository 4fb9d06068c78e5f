"""Fetch the relationships that are worth ranking, in work that doesn't grow with the team.

A hub's links can't all be read, so each way to match has an index probe of its own: an entity with
a predicate, two entities together, a text. A sample of each entity's other links makes up the rest.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from community_memory.database.scope import Transaction
from community_memory.database.statements import Sql, load_sql
from community_memory.retrieval.recall.match.words import Hit, Matches

SQL = load_sql(__file__)

#: The planner's settings for a recall. A bitmap reads all of a hub before a LIMIT can stop it.
PROBES_ONLY = {"enable_bitmapscan": "off", "enable_seqscan": "off"}

MENTIONS = 24
REACH = 64
#: Only the first few entities get the whole reach. The others share as much again.
_ENTITIES_IN_FULL = 3
_SMALLEST_REACH = 4
_JOINED_ENTITIES = 12
_HYPOTHESES_SCANNED = 1_000
_LINKS_REREAD = 2 * REACH


class Candidate(NamedTuple):
    """The ``candidate`` type in SQL."""

    number: int
    subject: int
    predicate: int
    object: int
    variant: int
    fact: bool
    held: bool

    @property
    def claim(self) -> tuple[int, int, int, int]:
        """What equivalent relationships share."""
        return self.subject, self.predicate, self.object, self.variant


@dataclass(frozen=True, slots=True)
class Candidates:
    accepted: list[Candidate]
    hypotheses: list[Candidate]
    mentions: dict[int, Hit]
    #: Some probe stopped at its reach, so that more effort may find more.
    cut_short: bool


def fetch_candidates(
    tx: Transaction, matches: Matches, named: Sequence[int], at: datetime, effort: int
) -> Candidates:
    """With ``named`` entities, only what touches them. ``effort`` multiplies every bound."""
    reach = REACH * effort
    mentions, more_mentions = matches.mentions(MENTIONS * effort)
    entities = list(named or mentions)
    reaches = _reaches(entities, reach)
    predicates = list(matches.predicate_names)
    texts = list(matches.texts.best(reach * (8 if named else 1)))
    alone = [] if named else [p for p in predicates if _asked_alone(matches, p, mentions.values())]

    def fetch(sql: Sql, needed: object, **params: object) -> list[Candidate]:
        return [Candidate(*row) for row in tx.rows(sql, at=at, **params)] if needed else []

    touching = fetch(SQL["touching"], entities, entities=entities, reaches=list(reaches.values()))
    by_predicate = fetch(SQL["with_predicate"], alone, predicates=alone, reach=reach)
    accepted = touching + by_predicate + fetch(SQL["numbered"], texts, numbers=texts)

    _reread_links(matches, mentions, named, touching)

    # Where every link of an entity is in hand, there is nothing more to look for.
    all_out = _read_whole((row.subject for row in touching), reaches)
    all_in = _read_whole((row.object for row in touching), reaches)
    hubs = {e: reach for e, reach in reaches.items() if e not in all_out or e not in all_in}
    accepted += fetch(
        SQL["touching_by_predicate"],
        hubs and predicates,
        entities=list(hubs),
        reaches=list(hubs.values()),
        predicates=predicates,
    )
    joined = {*named[:_JOINED_ENTITIES], *list(mentions)[:_JOINED_ENTITIES]}
    subjects, objects = list(joined - all_out), list(joined - all_in)
    pairs = hubs and any(subject != other for subject in subjects for other in objects)
    accepted += fetch(SQL["joining"], pairs, subjects=subjects, objects=objects, reach=reach)

    hypotheses = fetch(
        SQL["hypotheses"],
        entities or texts or alone,
        entities=entities,
        numbers=texts,
        predicates=alone,
        reach=REACH,
        scanned=_HYPOTHESES_SCANNED if alone else 0,
    )
    cut_short = bool(hubs) or max(len(by_predicate), len(texts)) >= reach
    cut_short |= more_mentions and not named
    return Candidates(_within(accepted, named), _within(hypotheses, named), mentions, cut_short)


def _reread_links(
    matches: Matches, mentions: dict[int, Hit], named: Sequence[int], touching: list[Candidate]
) -> None:
    """In "Ledger outage", Ledger's one outage must count however many others there have been."""
    topics = set(named) or {entity for entity, hit in mentions.items() if hit.whole}
    links = [row for row in touching if {row.subject, row.object} & topics][:_LINKS_REREAD]
    for hits in matches.partly_read(mentions.values()) if links else ():
        if hits is matches.texts:
            matches.reread(hits, {row.number for row in links})
        else:
            matches.reread(hits, {end for row in links for end in (row.subject, row.object)})


def _reaches(entities: list[int], reach: int) -> dict[int, int]:
    share = min(max(_ENTITIES_IN_FULL * reach // max(len(entities), 1), _SMALLEST_REACH), reach)
    return {e: reach if place < _ENTITIES_IN_FULL else share for place, e in enumerate(entities)}


def _read_whole(ends: Iterable[int], reaches: dict[int, int]) -> set[int]:
    counts = Counter(ends)
    return {entity for entity, reach in reaches.items() if counts[entity] < reach}


def _asked_alone(matches: Matches, predicate: int, mentions: Iterable[Hit]) -> bool:
    """Whether anyone's will do, as in "Who reports to whom?", because no entity is named."""
    hit = matches.predicates.get(predicate)
    assert hit is not None
    return all(each.points.keys() <= hit.points.keys() for each in mentions if each.names)


def _within(rows: list[Candidate], named: Sequence[int]) -> list[Candidate]:
    ends = set(named)
    return [row for row in set(rows) if not ends or row.subject in ends or row.object in ends]
