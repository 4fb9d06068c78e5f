"""Put candidate relationships in the order that a person would expect, and drop the noise.

A score is the sum of the signals below. Each is in points, and a word of the question is worth
about its weight.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from community_memory.retrieval.recall.candidates import free_words
from community_memory.retrieval.recall.match.hits import Hit, keep_most
from community_memory.retrieval.recall.match.meaning import FLOOR, Meaning
from community_memory.retrieval.recall.match.relations import Relations
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.question.direction import Way
from community_memory.retrieval.recall.view import Candidate

_RIGHT_DIRECTION = 1.1
#: What a like predicate keeps if it runs the wrong way. It may have no direction, as "spouse".
_BACKWARDS = 0.5
_BRIDGE = 0.25
#: What a text of the same meaning is worth, as a share of the weight of the words outside names.
_SAME_MEANING = 0.6
#: What a name of the same meaning is worth, in words. It is less than a name that has the word.
_LIKE_NAME = 0.45
_WORDS_IN_A_NAME = 1.5
#: The share of its worth that a like predicate keeps where no word matches at all.
_SYNONYM_ALONE = 0.4
#: A text that says nothing beyond the best match stays if it scores this share of it.
_WORTH_KEEPING = 0.3


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    #: What each of the query's terms scores in it, by its spelling.
    points: dict[str, float]
    #: Those of its ends that the caller named, or that the question is about.
    topics: tuple[int, ...]
    in_text: bool
    #: How near its text, or the name of an end that the question doesn't name, is in meaning.
    likeness: float
    #: The word that asks for its predicate by meaning, and how well.
    synonym: tuple[str, float] | None
    #: The end whose name is like the question in meaning, if one is.
    like_name: int | None

    @property
    def far_end(self) -> int | None:
        """The entity that it links a topic to."""
        return self.candidate.beyond(self.topics[0]) if len(self.topics) == 1 else None


class Ranker:
    def __init__(
        self,
        matches: Matches,
        meaning: Meaning,
        relations: Relations,
        mentions: dict[int, Hit],
        named: Collection[int],
    ) -> None:
        self._matches, self._meaning, self._relations = matches, meaning, relations
        self._mentions, self._named = mentions, named
        self._topics = {*named, *mentions}
        self._whole = {*named, *(entity for entity, hit in mentions.items() if hit.whole)}
        self._free = free_words(matches, mentions)
        self._free_weight = sum(map(relations.weight, self._free))
        self._word_weight = self._free_weight / max(len(self._free), 1)
        self._name_terms = {t for hit in mentions.values() if hit.whole for t in hit.points}

    def rank(self, candidates: Collection[Candidate]) -> list[Ranked]:
        """The best first, with one for each set of equivalent relationships."""
        scored = list(self._matching(candidates))
        scored = sorted(_with_bridges(scored) if len(self._topics) > 1 else scored, key=_order)
        claims: dict[object, Ranked] = {}
        for ranked in scored:
            claims.setdefault((ranked.candidate.claim, ranked.candidate.held), ranked)
        distinct = list(claims.values())
        return _taking_turns(distinct if self._named else _without_noise(distinct, self._whole))

    def _matching(self, candidates: Collection[Candidate]) -> Iterator[Ranked]:
        """Most of a hub's links differ only in an end that nothing in the question bears on. One
        score serves for all that are alike in that way.
        """
        matches, meaning = self._matches, self._meaning
        ends = matches.entities.among({end for c in candidates for end in (c.subject, c.object)})
        ends.update(self._topics, meaning.compared("entity"))
        texts = matches.texts.among({each.number for each in candidates})
        texts.update(meaning.compared("relationship"))
        kinds: dict[object, list[Candidate]] = defaultdict(list)
        for c in candidates:
            subject, target = c.subject in ends and c.subject, c.object in ends and c.object
            text = c.number in texts and c.number
            kinds[subject, c.predicate, target, c.undirected, text].append(c)
        for alike in kinds.values():
            if self._is_a_match(first := self._score(alike[0])):
                signals = first[1:]
                yield from (Ranked(candidate, *signals) for candidate in alike)

    def _score(self, candidate: Candidate) -> Ranked:
        points = self._words(candidate)
        of_text = self._text_likeness(candidate, points)
        of_name, like_name = self._likest_name(candidate)
        for_text = _SAME_MEANING * self._free_weight * of_text
        score = sum(points.values()) + for_text + _LIKE_NAME * self._word_weight * min(of_name, 1)
        verb, synonym = self._verb(candidate, points), None
        if verb is not None:
            fit, way = self._relations.fit(verb, candidate.predicate), self._way(candidate, verb)
            # A text that is like the question has already been paid for that word.
            gain = 0 if fit.spelt else fit.strength * self._relations.weight(verb) - for_text
            backwards = way is not None and not way.will_do
            if gain > 0:
                score += gain * (1 if points else _SYNONYM_ALONE) * (_BACKWARDS if backwards else 1)
                synonym = self._matches.question.words[verb].term, fit.strength
            if way and way.will_do and (fit.spelt or gain > 0):
                score *= _RIGHT_DIRECTION
        ends = tuple(end for end in (candidate.subject, candidate.object) if end in self._topics)
        in_text = self._matches.texts.get(candidate.number) is not None
        # A name accounts for only a word or so of a long question.
        likeness = max(of_text, of_name * min(_WORDS_IN_A_NAME / max(len(self._free), 1), 1))
        return Ranked(
            candidate, round(score, 6), points, ends, in_text, likeness, synonym, like_name
        )

    def _words(self, candidate: Candidate) -> dict[str, float]:
        matches = self._matches
        points: dict[str, float] = {}
        for hit in (
            matches.entities.get(candidate.subject),
            matches.entities.get(candidate.object),
            matches.predicates.get(candidate.predicate),
            matches.texts.get(candidate.number),
        ):
            if hit:
                keep_most(points, hit.points)
        return points

    def _text_likeness(self, candidate: Candidate, points: dict[str, float]) -> float:
        """A text that has a name of the question, or is about it, is compared with the rest."""
        beside_name = not self._whole.isdisjoint((candidate.subject, candidate.object))
        beside_name |= not self._name_terms.isdisjoint(points)
        return self._meaning.likeness("relationship", candidate.number, beside_name=beside_name)

    def _likest_name(self, candidate: Candidate) -> tuple[float, int | None]:
        """Of the ends with no word of the question. A name is often a little alike by chance."""
        for end in (candidate.object, candidate.subject):
            likeness = self._meaning.likeness("entity", end, beside_name=True)
            if likeness >= FLOOR and self._matches.entities.get(end) is None:
                return likeness, end
        return 0, None

    def _verb(self, candidate: Candidate, points: dict[str, float]) -> int | None:
        """The place of the word that asks for its predicate: its own word, or else the likest."""
        question = self._matches.question
        if hit := self._matches.predicates.get(candidate.predicate):
            places = [p for p in question.telling if question.words[p].term in hit.points]
            return places[-1] if places else None
        if not self._relations.by_meaning:
            return None
        left = (place for place in self._free if question.words[place].term not in points)
        fits = [(self._relations.fit(p, candidate.predicate).strength, p) for p in left]
        strength, place = max(fits, default=(0, None))
        return place if strength else None

    def _way(self, candidate: Candidate, verb: int) -> Way | None:
        """Whether it runs as the question has it, from an end that the question names."""
        question = self._matches.question
        predicate = self._matches.predicates.get(candidate.predicate)
        ways = []
        for end in (candidate.subject, candidate.object):
            hit = self._matches.entities.get(end)
            if hit and (name := hit.points.keys() - (predicate.points if predicate else ())):
                ways.append(self._relations.way(candidate, end, question.place_of(name), verb))
        return max(ways, key=lambda way: way.value, default=None)

    def _is_a_match(self, ranked: Ranked) -> bool:
        """The shortlist of nearest texts always holds something, however unlike it is."""
        if ranked.points or ranked.topics or self._named or ranked.like_name:
            return True
        is_synonym = ranked.synonym is not None and ranked.synonym[1] >= FLOOR
        return is_synonym or ranked.likeness >= min(self._meaning.floor, FLOOR)


def _with_bridges(scored: list[Ranked]) -> Iterator[Ranked]:
    """Raise the links of an entity that ties the question's parts together.

    No one relationship answers "German physicists", but two that share a person do.
    """
    by_far_end: dict[int | None, list[Ranked]] = defaultdict(list)
    for ranked in scored:
        by_far_end[ranked.far_end].append(ranked)
    for far_end, links in by_far_end.items():
        if far_end is None or len(links) == 1:
            yield from links
            continue
        reached: dict[str, float] = {}
        for ranked in links:
            keep_most(reached, {} if ranked.candidate.held else ranked.points)
        for ranked in links:
            beyond = sum(value for term, value in reached.items() if term not in ranked.points)
            yield ranked._replace(score=round(ranked.score + _BRIDGE * beyond, 6))


def _standing(ranked: Ranked) -> tuple[float, bool]:
    """With no words to score, a link between two named entities comes first."""
    return -ranked.score, bool(ranked.score) or len(set(ranked.topics)) < 2


def _order(ranked: Ranked) -> tuple[object, ...]:
    """At an equal score: facts, then what is said of the entity, then what was stated first."""
    candidate = ranked.candidate
    incoming = candidate.subject not in ranked.topics
    return _standing(ranked), not candidate.fact, incoming, candidate.number


def _without_noise(ordered: list[Ranked], about: set[int]) -> list[Ranked]:
    """Drop what merely shares a word with the best match, which leaves room for clues.

    Given "Leaf reports to Ann", the rest of what is known of Leaf stays, and other people's
    reporting lines go.
    """
    if not ordered:
        return []
    best = ordered[0]
    names_one, about = bool(about), about.union(best.topics)

    def says_more(ranked: Ranked) -> bool:
        if ranked.like_name and not names_one:
            return True
        if ranked.points.keys() < best.points.keys():
            return False
        return bool(ranked.points) or ranked.score >= 2 * _WORTH_KEEPING * best.score

    def is_a_text(ranked: Ranked) -> bool:
        return ranked.in_text or (ranked.candidate.object < 0 and ranked.likeness >= FLOOR)

    return [
        ranked
        for ranked in ordered
        if says_more(ranked)
        or not about.isdisjoint(ranked.topics)
        or (is_a_text(ranked) and ranked.score >= _WORTH_KEEPING * best.score)
    ]


def _taking_turns(ordered: list[Ranked]) -> list[Ranked]:
    """Among equal scores, entities take turns, so that a hub doesn't crowd out the others."""
    turns: dict[object, Iterator[int]] = defaultdict(count)
    return sorted(ordered, key=lambda r: (_standing(r), next(turns[r.score, r.topics])))
