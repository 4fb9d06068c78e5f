"""Find what meets several conditions at once: "services that use Postgres and belong to Payments".

Each named entity is one condition. An answer is an entity with a link to every one of them.
"""

from collections import defaultdict
from dataclasses import dataclass

from community_memory.database.statements import load_sql
from community_memory.retrieval.recall.candidates import REACH
from community_memory.retrieval.recall.chains.steps import Chain
from community_memory.retrieval.recall.match.hits import Hit
from community_memory.retrieval.recall.match.relations import Relations
from community_memory.retrieval.recall.view import Candidate, View

SQL = load_sql(__file__)

MAX_CONDITIONS = 4
#: The most links that are read of one condition, in each direction.
WIDE_REACH = 2_000

_NAMESAKES = 3
_ENOUGH = 5
_WRONG_DIRECTION = 0.5
# One statement that joins two names says more than two that only share an entity.
_INDIRECT = 0.95


@dataclass(frozen=True, slots=True)
class _Condition:
    #: Those that have the name.
    entities: list[int]
    hit: Hit
    place: int
    #: The places of the words that may say how an answer is linked to it.
    verbs: list[int]


#: For each entity that meets a condition, its best link and what that scores.
_Meeting = dict[int, tuple[float, Candidate]]


def meet_conditions(
    view: View, relations: Relations, topics: dict[int, Hit], at_hand: list[Candidate]
) -> list[Chain]:
    """For each answer, its links. Those that meet the most conditions best come first."""
    conditions = _conditions(relations, topics)
    if len(conditions) < 2:
        return []
    links = list(at_hand)
    found = _answers(relations, conditions, links)
    hubs = [each for each in conditions if _is_hub(each, at_hand)]
    if hubs and not _is_enough(relations, conditions, found):
        links += _read_widely(view, relations, conditions, hubs, at_hand)
        relations.meet(link.predicate for link in links)
        found = _answers(relations, conditions, links)
    return found


def _conditions(relations: Relations, topics: dict[int, Hit]) -> list[_Condition]:
    question = relations.question
    named: dict[frozenset[str], list[int]] = {}
    # Whole names first. Half of one will do, as "Payments" does for the Payments team.
    for entity, hit in sorted(topics.items(), key=lambda topic: not topic[1].whole):
        terms = frozenset(hit.points)
        if hit.share >= 1 / 2 and not terms <= relations.verbs:
            rivals = named.get(terms)
            if rivals is None and all(map(terms.isdisjoint, named)):
                named[terms] = [entity]
            elif rivals and topics[rivals[0]].share == hit.share:
                rivals.append(entity)
    conditions = [
        _Condition(entities[:_NAMESAKES], topics[entities[0]], question.place_of(terms), [])
        for terms, entities in list(named.items())[:MAX_CONDITIONS]
    ]
    conditions.sort(key=lambda condition: condition.place)
    taken = {term for condition in conditions for term in condition.hit.points}
    for place in question.telling if conditions else ():
        if question.words[place].term not in taken:
            _owner(relations, conditions, place).verbs.append(place)
    return conditions


def _owner(relations: Relations, conditions: list[_Condition], verb: int) -> _Condition:
    """A verb goes with the next name, unless an "and" comes first: "that Ann owns and Bo runs"."""
    earlier = [each for each in conditions if each.place < verb]
    later = conditions[len(earlier) :]
    between = map(relations.question.word_at, range(verb, later[0].place)) if later else ()
    return earlier[-1] if earlier and (not later or "and" in between) else later[0]


def _answers(
    relations: Relations, conditions: list[_Condition], links: list[Candidate]
) -> list[Chain]:
    named = {entity for condition in conditions for entity in condition.entities}
    met: dict[int, list[tuple[float, Candidate]]] = defaultdict(list)
    for condition in conditions:
        for entity, link in _meeting(relations, condition, links).items():
            if entity > 0 and entity not in named:
                met[entity].append(link)
    answers = [
        Chain(
            tuple(link for _, link in each), _INDIRECT * sum(score for score, _ in each), star=True
        )
        for each in met.values()
        if len(each) > 1
    ]
    return sorted(answers, key=lambda c: (-round(c.score, 6), [s.number for s in c.steps]))


def _meeting(relations: Relations, condition: _Condition, links: list[Candidate]) -> _Meeting:
    best: _Meeting = {}
    scores: dict[tuple[int, bool, bool], float] = {}
    for entity in condition.entities:
        for link in _steps_from(entity, links):
            kind = (link.predicate, link.subject == entity, link.undirected)
            if kind not in scores:
                scores[kind] = condition.hit.score + _asked_for(relations, condition, link, entity)
            far, score = link.beyond(entity), scores[kind]
            if far not in best or (score, -link.number) > (best[far][0], -best[far][1].number):
                best[far] = score, link
    return best


def _steps_from(entity: int, links: list[Candidate]) -> list[Candidate]:
    return [c for c in links if (c.subject == entity or c.object == entity) and c.may_be_step]


def _asked_for(relations: Relations, condition: _Condition, link: Candidate, entity: int) -> float:
    """What the link's predicate scores: all of its own words, or else the likest other one."""
    fits = {verb: relations.fit(verb, link.predicate) for verb in condition.verbs}
    points = {verb: fit.strength * relations.weight(verb) for verb, fit in fits.items()}
    if spelt := [verb for verb, fit in fits.items() if fit.spelt]:
        right = relations.way(link, entity, condition.place, spelt[-1]).will_do
        return sum(points[verb] for verb in spelt) * (1 if right else _WRONG_DIRECTION)
    return max(points.values(), default=0)


def _is_hub(condition: _Condition, links: list[Candidate]) -> bool:
    """Whether it may have more links than the sample at hand."""
    ends = set(condition.entities)
    return sum(link.subject in ends or link.object in ends for link in links) >= REACH // 2


def _is_enough(relations: Relations, conditions: list[_Condition], found: list[Chain]) -> bool:
    """Several answers that meet every condition, by the very predicates that were asked for."""
    spelt = [
        {p for p in relations.spelt for verb in each.verbs if relations.fit(verb, p).spelt}
        for each in conditions
    ]
    whole = [
        chain
        for chain in found
        if len(chain.steps) == len(conditions)
        and all(
            not asked or s.predicate in asked for s, asked in zip(chain.steps, spelt, strict=True)
        )
    ]
    return len(whole) >= _ENOUGH


def _read_widely(
    view: View,
    relations: Relations,
    conditions: list[_Condition],
    hubs: list[_Condition],
    at_hand: list[Candidate],
) -> list[Candidate]:
    """Read the narrowest condition's links, and probe from each of their ends to the other hubs."""
    predicates = {each.place: _likely_predicates(relations, each, at_hand) for each in conditions}

    def size(condition: _Condition) -> int:
        count: int = view.rows(
            SQL["count"],
            entities=condition.entities,
            predicates=predicates[condition.place],
            reach=WIDE_REACH,
        )[0][0]
        return count

    narrowest = next((each for each in conditions if each not in hubs), None) or min(hubs, key=size)
    links = at_hand
    if narrowest in hubs:
        links = view.candidates(
            SQL["links"],
            entities=narrowest.entities,
            predicates=predicates[narrowest.place],
            reach=WIDE_REACH,
        )
    ends = [end for end in _meeting(relations, narrowest, links) if end > 0][:WIDE_REACH]
    for hub in (each for each in hubs if each is not narrowest):
        links = links + view.candidates(
            SQL["between"], ends=ends, entities=hub.entities, predicates=predicates[hub.place]
        )
    return links


def _likely_predicates(
    relations: Relations, condition: _Condition, at_hand: list[Candidate]
) -> list[int]:
    """Of those seen at the entity, the ones that the question asks for, or else the commonest."""
    seen: dict[int, int] = defaultdict(int)
    for link in at_hand:
        if link.subject in condition.entities or link.object in condition.entities:
            seen[link.predicate] += 1
    spelt = [p for p in seen if any(relations.fit(verb, p).spelt for verb in condition.verbs)]
    asked = [p for p in relations.asked(condition.verbs) if p in seen]
    commonest = sorted(seen, key=lambda predicate: (-seen[predicate], predicate))
    return spelt[:MAX_CONDITIONS] or list(dict.fromkeys([*asked[:2], *commonest[:2]]))
