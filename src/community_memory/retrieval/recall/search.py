"""From a question to the relationships that answer it, in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from community_memory.retrieval.recall.candidates import fetch_candidates
from community_memory.retrieval.recall.chains.conditions import meet_conditions
from community_memory.retrieval.recall.chains.steps import Chain, find_chains
from community_memory.retrieval.recall.match.hits import Hit
from community_memory.retrieval.recall.match.meaning import Meaning
from community_memory.retrieval.recall.match.relations import Relations
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.rank import Ranked, Ranker
from community_memory.retrieval.recall.relevance import Relevance
from community_memory.retrieval.recall.slots import allot
from community_memory.retrieval.recall.view import Candidate, View

MAX_HYPOTHESES = 10

# A probe reads a fixed number of rows, and repeats or retractions can be all that it meets. So a
# short result is tried again with these multiples of the rows, before a slot goes to a clue.
_EFFORTS = (1, 8, 64)
# A chain that scores less than this share of the best is only another way to read the question.
_NEARLY_AS_GOOD = 0.85


@dataclass(frozen=True, slots=True)
class Found:
    results: Sequence[Candidate] = ()
    #: Each is a chain of results, in order.
    paths: Sequence[Sequence[Candidate]] = ()
    hypotheses: Sequence[Candidate] = ()
    #: What would have been a result, but for a conflict.
    held: Sequence[Candidate] = ()
    #: The entities that matched, best first.
    entities: Sequence[int] = ()
    unknown_words: tuple[str, ...] = ()
    #: Reading further into the index of a common word may find more.
    starved: bool = False


def search(
    view: View, matches: Matches, meaning: Meaning, named: Sequence[int], limit: int
) -> Found:
    meaning.search(1)
    relations = Relations(view, matches, meaning)
    for effort in _EFFORTS:
        if effort > 1 and meaning.cut_short:
            meaning.search(effort)
        found = fetch_candidates(view, matches, meaning, relations, named, effort)
        ranker = Ranker(matches, meaning, relations, found.mentions, named)
        ranked = ranker.rank(found.accepted)
        if sum(not each.candidate.held for each in ranked) >= limit or not found.cut_short:
            break
    guesses = ranker.rank(found.hypotheses)
    mentions = found.mentions
    relevance = Relevance(matches, meaning, mentions)
    if not named:
        ranked, guesses = relevance.sift(ranked), relevance.sift(guesses)
        if not ranked and not relevance.named:
            mentions = {}  # So that an unrelated question gets no clues either.
    singles = [each for each in ranked if not each.candidate.held]
    chains = (
        []
        if named or not singles
        else _chains(view, relations, relevance, mentions, found.accepted)
    )
    results, paths = allot(singles, chains, limit)
    explained = {place for chain in chains[:1] for place in chain.places}
    lowest = singles[limit - 1].score if len(singles) >= limit else 0
    held = [each for each in ranked if each.candidate.held and each.score >= lowest]
    names = [] if named else list((relevance.named or mentions).values())
    return Found(
        results,
        paths,
        [each.candidate for each in guesses[: min(limit, MAX_HYPOTHESES)]],
        [each.candidate for each in held if _is_asked_about(each, ranked[0], names)],
        named or _matched_entities(ranked, mentions),
        relevance.unknown_words(singles[:limit], explained),
        starved=not named
        and len(found.accepted) < limit
        and bool(matches.partly_read(found.mentions.values())),
    )


def _is_asked_about(ranked: Ranked, best: Ranked, names: list[Hit]) -> bool:
    """It has a name that the question has, and is nearly the best match or answers another part."""
    if names and not any(name.points.keys() <= ranked.points.keys() for name in names):
        return False
    has_another_word = bool(names and ranked.points.keys() - best.points.keys())
    return has_another_word or ranked.score >= _NEARLY_AS_GOOD * best.score


def _chains(
    view: View,
    relations: Relations,
    relevance: Relevance,
    mentions: dict[int, Hit],
    at_hand: list[Candidate],
) -> list[Chain]:
    names = {e: hit for e, hit in mentions.items() if not hit.points.keys() <= relations.verbs}
    whole = {entity: hit for entity, hit in names.items() if hit.whole}
    starts = whole or relevance.named
    chains = meet_conditions(view, relations, mentions, at_hand) if starts else []
    chains += find_chains(view, relations, starts, at_hand)
    chains.sort(key=lambda chain: -round(chain.score, 6))
    return [chain for chain in chains if chain.score >= _NEARLY_AS_GOOD * chains[0].score]


def _matched_entities(ranked: list[Ranked], mentions: dict[int, Hit]) -> list[int]:
    """Those that the question names, or failing that, the ends of what it matched."""
    matched = [entity for each in ranked for entity in each.topics]
    matched += [entity for entity, hit in mentions.items() if hit.whole]
    for each in ranked:
        if not each.topics and not each.candidate.held:
            matched += [each.candidate.subject, each.candidate.object]
    return [entity for entity in dict.fromkeys(matched) if entity > 0]
