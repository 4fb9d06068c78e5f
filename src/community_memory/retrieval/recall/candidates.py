"""Fetch the relationships that are worth ranking, in work that doesn't grow with the team.

A hub's links can't all be read, so each way to match has an index probe of its own: an entity with
a predicate, two entities together, a text. A sample of each entity's other links makes up the rest.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from community_memory.database.statements import Sql, load_sql
from community_memory.retrieval.recall.match.hits import Hit
from community_memory.retrieval.recall.match.meaning import FLOOR, Meaning
from community_memory.retrieval.recall.match.notes import notes_naming
from community_memory.retrieval.recall.match.relations import Relations
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.view import Candidate, View

SQL = load_sql(__file__)

#: The most rows that one index probe reads.
REACH = 64
# Only the first few entities get the whole reach. The others share as much again.
_ENTITIES_IN_FULL = 3
_SMALLEST_REACH = 4
_JOINED_ENTITIES = 12
_ALIKE_ENTITIES = 4
_HYPOTHESES_SCANNED = 1_000
_LINKS_REREAD = 2 * REACH
# A predicate that no entity narrows is listed only for a word that means much the same.
_SYNONYM_ALONE = 0.7


@dataclass(frozen=True, slots=True)
class Candidates:
    accepted: list[Candidate]
    hypotheses: list[Candidate]
    mentions: dict[int, Hit]
    #: Some probe stopped at its reach, so that more effort may find more.
    cut_short: bool


def fetch_candidates(
    view: View,
    matches: Matches,
    meaning: Meaning,
    relations: Relations,
    named: Sequence[int],
    effort: int,
) -> Candidates:
    """With ``named`` entities, only what touches them. ``effort`` multiplies every bound."""
    reach = REACH * effort
    mentions, more_mentions = matches.mentions(effort)
    nearest = meaning.best("entity", _ALIKE_ENTITIES, beside_name=True)
    alike = [e for e, by in nearest.items() if by >= FLOOR and not matches.entities.get(e)]
    entities = list(named or dict.fromkeys([*mentions, *alike]))
    reaches = _reaches(entities, reach)
    in_words = list(matches.texts.best(reach * (8 if named else 1)))
    texts = {*in_words, *meaning.best("relationship", reach // 2)}
    texts.update(meaning.best("relationship", reach, beside_name=True))
    free = free_words(matches, mentions)
    alone = [] if named else _asked_alone(matches, relations, mentions.values())

    def fetch(sql: Sql, needed: object, **params: object) -> list[Candidate]:
        return view.candidates(sql, **params) if needed else []

    touching = _touching(view, reaches)
    by_predicate = fetch(SQL["with_predicate"], alone, predicates=alone, reach=reach)
    accepted = touching + by_predicate + read_candidates(view, sorted(texts))
    _reread_links(matches, mentions, named, touching)

    # Where every link of an entity is in hand, there is nothing more to look for.
    all_out = _read_whole((row.subject for row in touching), reaches)
    all_in = _read_whole((row.object for row in touching), reaches)
    hubs = {e: reach for e, reach in reaches.items() if e not in all_out or e not in all_in}
    accepted += _touching_by_predicate(view, hubs, relations.asked(free) if hubs else [])
    joined = {*named[:_JOINED_ENTITIES], *list(mentions)[:_JOINED_ENTITIES]}
    subjects, objects = list(joined - all_out), list(joined - all_in)
    pairs = hubs and any(subject != other for subject in subjects for other in objects)
    accepted += fetch(SQL["joining"], pairs, subjects=subjects, objects=objects, reach=reach)

    hypotheses = fetch(
        SQL["hypotheses"],
        view.has_hypotheses and (entities or texts or alone),
        entities=entities,
        numbers=sorted(texts),
        predicates=alone,
        reach=REACH,
        scanned=_HYPOTHESES_SCANNED if alone else 0,
    )
    accepted, hypotheses = _within(accepted, named), _within(hypotheses, named)
    accepted = list({*accepted, *notes_naming(view, named if view.has_texts else ())})
    relations.meet(row.predicate for row in (*accepted, *hypotheses))
    meaning.read("relationship", (row.number for row in accepted if row.object < 0))
    topics = set(named) or {e for e, hit in mentions.items() if hit.whole} or set(entities)
    cut_short = not topics.isdisjoint(hubs) or max(len(by_predicate), len(in_words)) >= reach
    cut_short |= (more_mentions and not named) or meaning.cut_short
    return Candidates(accepted, hypotheses, mentions, cut_short)


def links_of(view: View, reaches: dict[int, int], predicates: list[int]) -> list[Candidate]:
    """Each entity's links. Of one that has more than its reach, also those with the predicates."""
    links = _touching(view, reaches)
    whole = _read_whole((row.subject for row in links), reaches)
    whole &= _read_whole((row.object for row in links), reaches)
    hubs = {entity: reach for entity, reach in reaches.items() if entity not in whole}
    return links + _touching_by_predicate(view, hubs, predicates)


def free_words(matches: Matches, mentions: dict[int, Hit]) -> list[int]:
    """The places of the question's words that aren't small, or part of a name."""
    question = matches.question
    names = {term for hit in mentions.values() if hit.whole for term in hit.points}
    free = (place for place in question.telling if question.words[place].term not in names)
    return [place for place in free if not question.is_small(place)]


def read_candidates(view: View, numbers: list[int]) -> list[Candidate]:
    """In the order given."""
    return view.candidates(SQL["numbered"], numbers=numbers) if numbers else []


def _touching(view: View, reaches: dict[int, int]) -> list[Candidate]:
    if not reaches:
        return []
    return view.candidates(SQL["touching"], entities=list(reaches), reaches=list(reaches.values()))


def _touching_by_predicate(
    view: View, reaches: dict[int, int], predicates: list[int]
) -> list[Candidate]:
    if not reaches or not predicates:
        return []
    return view.candidates(
        SQL["touching_by_predicate"],
        entities=list(reaches),
        reaches=list(reaches.values()),
        predicates=predicates,
    )


def _reread_links(
    matches: Matches, mentions: dict[int, Hit], named: Sequence[int], touching: list[Candidate]
) -> None:
    """Look for the question's common words in the links of the entities that it names.

    The index gives only the first texts of a common word. Without this, "Ledger outage" would miss
    Ledger's one outage in a team that has had a thousand others.
    """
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


def _asked_alone(matches: Matches, relations: Relations, mentions: Iterable[Hit]) -> list[int]:
    """The predicates of which anyone's will do, as in "Who reports to whom?"."""
    names = [hit.points.keys() for hit in mentions if hit.names]
    question = matches.question
    found = []
    for predicate in relations.asked(() if names else question.telling):
        fits = {question.words[p].term: relations.fit(p, predicate) for p in question.telling}
        verbs = {t for t, fit in fits.items() if fit.spelt or fit.strength >= _SYNONYM_ALONE}
        if verbs and all(name <= verbs | question.parts for name in names):
            found.append(predicate)
    return found


def _within(rows: list[Candidate], named: Sequence[int]) -> list[Candidate]:
    ends = set(named)
    return [row for row in set(rows) if not ends or row.subject in ends or row.object in ends]
