"""Find the chains of statements that a question spells out, such as "Ann's manager's office".

A beam search goes from each entity that is named. Every step must account for a word that no
earlier step has, so a chain is only as long as the question asks for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from community_memory.retrieval.recall.candidates import links_of
from community_memory.retrieval.recall.match.hits import Hit
from community_memory.retrieval.recall.match.relations import Relations
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.recall.view import Candidate, View

MAX_STEPS = 3

_STARTS = 3
_BEAM = 16
_REACH = 24
_MOST_WORDS = 8

# A step's worth is a share of its word's weight: how well the word fits, changed by these.
_GRAMMAR = 0.3
_STEP_COST = 0.15
_OUT_OF_ORDER = 0.6


@dataclass(frozen=True, slots=True)
class Chain:
    steps: tuple[Candidate, ...]
    score: float
    #: The steps all meet at one entity, instead of leading one to the next.
    star: bool = False
    #: The places of the question's words that its steps account for.
    places: frozenset[int] = frozenset()

    @property
    def paths(self) -> list[tuple[Candidate, ...]]:
        if self.star:
            return [(self.steps[0], other) for other in self.steps[1:]]
        return [self.steps] if len(self.steps) > 1 else []


class _Trail(NamedTuple):
    steps: tuple[Candidate, ...]
    score: float
    #: The entity that it has reached, and the place of the word that stands for it.
    entity: int
    place: int
    #: The places of the words still to account for, in the order that English would have them.
    left: tuple[int, ...]
    used: frozenset[int] = frozenset()


class _Move(NamedTuple):
    """One way in which a link can account for some of a trail's words."""

    worth: float
    place: int
    left: tuple[int, ...]
    used: set[int]


def find_chains(
    view: View, relations: Relations, topics: dict[int, Hit], at_hand: list[Candidate]
) -> list[Chain]:
    """Those that account for more of the question than any one step does, the best first."""
    question = relations.question
    names = {
        e: hit for e, hit in topics.items() if not hit.points.keys() <= relations.verbs
    } or topics
    taken = {term for hit in names.values() for term in hit.points}
    trails = [_start(question, e, hit, taken) for e, hit in list(names.items())[:_STARTS]]
    trails = [trail for trail in trails if len(trail.left) > 1]
    links = _by_entity(at_hand, {trail.entity for trail in trails})
    found: list[_Trail] = []
    moves = _Moves(relations)
    for length in range(1, MAX_STEPS + 1):
        if unread := list({trail.entity for trail in trails} - links.keys()):
            asked = relations.asked({place for trail in trails for place in trail.left})
            read = links_of(view, dict.fromkeys(unread, _REACH), asked)
            relations.meet(link.predicate for link in read)
            links |= _by_entity(read, set(unread))
        longer = [each for t in trails for each in moves.extend(t, links[t.entity])]
        longer.sort(key=_order)
        found += longer
        going_on = (t for t in longer if t.entity > 0 and _can_go_on(relations, t))
        trails = list(islice(going_on, _BEAM)) if length < MAX_STEPS else []
    one_step = max((trail.score for trail in found if len(trail.steps) == 1), default=0)
    chains: dict[tuple[object, ...], Chain] = {}
    for trail in sorted((each for each in found if each.score > one_step), key=_order):
        claims = tuple(step.claim for step in trail.steps)
        chains.setdefault(claims, Chain(trail.steps, trail.score, places=trail.used))
    return list(chains.values())


def _start(question: Question, entity: int, hit: Hit, names: set[str]) -> _Trail:
    """Steps are read outwards from the name: "the C of the B of Ann's A"."""
    name = question.place_of(hit.points)
    free = [p for p in question.telling if question.words[p].term not in names]
    after, before = [p for p in free if p > name], [p for p in reversed(free) if p < name]
    owned = [p for p in after if question.is_possessive(p - 1) or question.word_at(p + 1) == "of"]
    close = [p for p in after if owned and p <= owned[-1]]
    of = [p for p in before if question.word_at(p + 1) == "of"]
    left = dict.fromkeys([*close, *of, *after, *before])
    return _Trail((), hit.score, entity, name, tuple(left)[:_MOST_WORDS])


class _Moves:
    """Most links are alike but for their far ends, so the ways to take each kind are kept."""

    def __init__(self, relations: Relations) -> None:
        self._relations = relations
        self._known: dict[object, list[_Move]] = {}

    def extend(self, trail: _Trail, links: list[Candidate]) -> Iterator[_Trail]:
        taken = {step.claim for step in trail.steps}
        so_far = trail.place, trail.left, trail.steps and trail.steps[-1].predicate
        for link in links:
            kind = so_far, link.predicate, link.subject == trail.entity, link.undirected
            if (moves := self._known.get(kind)) is None:
                moves = self._known[kind] = list(_moves(self._relations, trail, link))
            if moves and link.claim not in taken:
                steps, far = (*trail.steps, link), link.beyond(trail.entity)
                for worth, place, left, used in moves:
                    yield _Trail(steps, trail.score + worth, far, place, left, trail.used | used)


def _moves(relations: Relations, trail: _Trail, link: Candidate) -> Iterator[_Move]:
    question = relations.question
    waiting = [place for place in trail.left if _is_a_step(question, place)]
    fits = {place: relations.fit(place, link.predicate) for place in trail.left}
    for place, fit in fits.items():
        strength = fit.strength + _GRAMMAR * (place in waiting and relations.by_meaning)
        if strength <= _STEP_COST:
            continue
        # One step accounts for every word of "place of birth", but only once for each.
        terms = {question.words[place].term: place}
        for other in (p for p in trail.left if fit.spelt and fits[p].spelt):
            terms.setdefault(question.words[other].term, other)
        used = set(terms.values())
        worth = strength * relations.weight(place)
        worth += sum(fits[p].strength * relations.weight(p) for p in used - {place})
        worth *= relations.way(link, trail.entity, trail.place, place).value
        # In "her manager's manager", one word can't mean two predicates.
        repeated = trail.steps and question.words[trail.place].term in terms
        if repeated and trail.steps[-1].predicate != link.predicate:
            continue
        if waiting and waiting[0] not in used:
            worth *= _OUT_OF_ORDER
        worth -= _STEP_COST * relations.weight(place) * bool(trail.steps)
        if worth > 0:
            used |= _noun_phrase(question, place, trail.left)
            yield _Move(worth, place, tuple(p for p in trail.left if p not in used), used)


def _is_a_step(question: Question, place: int) -> bool:
    """Grammar says that "chum" is a relation in "Ann's chum", whatever the word means."""
    owned = question.is_possessive(place - 1)
    owns = question.is_possessive(place) or question.word_at(place + 1) == "of"
    return (owned or owns) and not question.is_small(place)


def _noun_phrase(question: Question, place: int, left: tuple[int, ...]) -> set[int]:
    """The words that make one noun with this one, as in "Ann's line manager's desk"."""
    first = last = place
    while first - 1 in left and not question.is_possessive(first - 1):
        first -= 1
    while last + 1 in left and not question.is_possessive(last):
        last += 1
    closed = question.is_possessive(last) or question.word_at(last + 1) == "of"
    opened = question.word_at(first - 1) in ("the", "of") or question.is_possessive(first - 1)
    return set(range(first, last + 1)) if opened and closed else set()


def _can_go_on(relations: Relations, trail: _Trail) -> bool:
    """Saves reading an entity's links when no word that is left could ask for one."""
    return relations.could_ask(trail.left, _STEP_COST) or (
        relations.by_meaning and any(_is_a_step(relations.question, p) for p in trail.left)
    )


def _by_entity(links: list[Candidate], entities: set[int]) -> dict[int, list[Candidate]]:
    grouped: dict[int, list[Candidate]] = {entity: [] for entity in entities}
    touching = (link for link in links if link.subject in entities or link.object in entities)
    for link in {link.claim: link for link in sorted(touching) if link.may_be_step}.values():
        for end in link.subject, link.object:
            if end in entities:
                grouped[end].append(link)
    return grouped


def _order(trail: _Trail) -> tuple[object, ...]:
    return -round(trail.score, 6), [step.number for step in trail.steps]
