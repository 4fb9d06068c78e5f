"""Put candidate relationships in the order that a person would expect, and drop the noise."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from community_memory.retrieval.recall.candidates import Candidate
from community_memory.retrieval.recall.match.words import Hit, Matches

_RIGHT_DIRECTION = 1.1
_BRIDGE = 0.25
#: A text that says nothing beyond the best match stays if it scores this share of it.
_WORTH_KEEPING = 0.3


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    score: float
    #: What each of the query's terms scores in it.
    points: dict[str, float]
    #: Those of its ends that the caller named, or that the question is about.
    topics: tuple[int, ...]
    in_text: bool

    @property
    def far_end(self) -> int | None:
        """The entity that it links a topic to."""
        if len(self.topics) != 1:
            return None
        subject, object_ = self.candidate.subject, self.candidate.object
        return object_ if subject in self.topics else subject


def rank(
    candidates: Iterable[Candidate],
    matches: Matches,
    mentions: dict[int, Hit],
    named: Collection[int],
) -> list[Ranked]:
    """The best first, with one for each set of equivalent relationships."""
    topics = {*named, *mentions}
    scored = [_score(candidate, matches, topics) for candidate in candidates]
    scored = sorted(_with_bridges(scored) if len(topics) > 1 else scored, key=_order)
    claims: dict[object, Ranked] = {}
    for ranked in scored:
        claims.setdefault((ranked.candidate.claim, ranked.candidate.held), ranked)
    distinct = list(claims.values())
    return _taking_turns(distinct if named else _without_noise(distinct, mentions))


def _score(candidate: Candidate, matches: Matches, topics: set[int]) -> Ranked:
    """Each of the query's terms counts once, where it scores most."""
    subject = matches.entities.get(candidate.subject)
    object_ = matches.entities.get(candidate.object)
    predicate = matches.predicates.get(candidate.predicate)
    text = matches.texts.get(candidate.number)
    points: dict[str, float] = {}
    for hit in filter(None, (subject, object_, predicate, text)):
        _keep_most(points, hit.points)
    score = sum(points.values())
    if predicate and (name := matches.predicate_names.get(candidate.predicate)):
        verb = set(predicate.points)
        for end, is_subject in ((subject, True), (object_, False)):
            terms = end.points.keys() - verb if end else set()
            if terms and matches.question.names_subject(terms, name, verb) == is_subject:
                score *= _RIGHT_DIRECTION
    ends = tuple(end for end in (candidate.subject, candidate.object) if end in topics)
    return Ranked(candidate, round(score, 6), points, ends, text is not None)


def _with_bridges(scored: list[Ranked]) -> Iterator[Ranked]:
    """Raise the links of an entity that ties the question's parts together.

    No one relationship answers "German physicists", but two that share a person do.
    """
    reached: dict[int | None, dict[str, float]] = defaultdict(dict)
    for ranked in scored:
        if ranked.far_end and not ranked.candidate.held:
            _keep_most(reached[ranked.far_end], ranked.points)
    for ranked in scored:
        beyond = sum(v for term, v in reached[ranked.far_end].items() if term not in ranked.points)
        yield replace(ranked, score=round(ranked.score + _BRIDGE * beyond, 6)) if beyond else ranked


def _keep_most(points: dict[str, float], more: dict[str, float]) -> None:
    for term, value in more.items():
        points[term] = max(points.get(term, 0.0), value)


def _standing(ranked: Ranked) -> tuple[float, bool]:
    """With no words to score, a link between two named entities comes first."""
    return -ranked.score, bool(ranked.points) or len(set(ranked.topics)) < 2


def _order(ranked: Ranked) -> tuple[object, ...]:
    """At an equal score: facts, then what is said of the entity, then what was stated first."""
    candidate = ranked.candidate
    incoming = candidate.subject not in ranked.topics
    return _standing(ranked), not candidate.fact, incoming, candidate.number


def _without_noise(ordered: list[Ranked], mentions: dict[int, Hit]) -> list[Ranked]:
    """Drop what merely shares a word with the best match, which leaves room for clues.

    Given "Leaf reports to Ann", the rest of what is known of Leaf stays, and other people's
    reporting lines go.
    """
    if not ordered:
        return []
    best = ordered[0]
    about = {*best.topics, *(entity for entity, hit in mentions.items() if hit.whole)}
    return [
        ranked
        for ranked in ordered
        if not ranked.points.keys() < best.points.keys()
        or not about.isdisjoint(ranked.topics)
        or (ranked.in_text and ranked.score >= _WORTH_KEEPING * best.score)
    ]


def _taking_turns(ordered: list[Ranked]) -> list[Ranked]:
    """Among equal scores, entities take turns, so that a hub doesn't crowd out the others."""
    taken: Counter[object] = Counter()
    turns: list[tuple[tuple[float, bool], int, int]] = []
    for ranked in ordered:
        taken[ranked.score, ranked.topics] += 1
        turns.append((_standing(ranked), taken[ranked.score, ranked.topics], len(turns)))
    return [ordered[place] for *_, place in sorted(turns)]
