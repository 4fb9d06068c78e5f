"""Whether the team knows anything of what is asked. If not, the best of a bad lot is no result.

A *stranger* is a word of the question that the team doesn't hold. Most are harmless, as people ask
in their own words. Some say that the subject itself is unknown: Zorblax, or "the payroll service"
in a team that has other services.
"""

from collections import Counter
from collections.abc import Sequence

from community_memory.retrieval.recall.match.hits import Hit
from community_memory.retrieval.recall.match.meaning import Meaning
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.rank import Ranked
from community_memory.search.words import is_spaced_script

_BEST_JUDGED = 10
# Where the question names no entity, one of the best results must answer it. By words, it has more
# than half of them. With no model to give a second opinion, fewer will do.
_MOST = 1 / 2
_SOME = 1 / 3
# By meaning, it is this alike as a sentence: less if it also has a rare word of the question, and
# more if the question has a name that the team has never met.
_ALIKE = 0.72
_WITH_A_RARE_WORD = -0.14
_WITH_A_STRANGE_NAME = 0.3
#: A word that more entities' names have, such as "service" or "John", picks out none of them.
_BEARERS = 5

# In "Which services depend on Ledger?", the team need know nothing of services.
_BEFORE_THE_ANSWERS_KIND = ("which", "what", "many", "any", "all", "how")


class Relevance:
    def __init__(self, matches: Matches, meaning: Meaning, mentions: dict[int, Hit]) -> None:
        self._matches, self._meaning, self._mentions = matches, meaning, mentions
        question = self._question = matches.question
        self._verbs = set(matches.predicates.postings)
        self._strangers = [place for place in matches.unheld() if not self._is_filler(place)]
        self._strange_names = [place for place in self._strangers if self._is_strange_name(place)]
        self._bearers = Counter(term for hit in mentions.values() for term in hit.points)
        whole = {term for hit in mentions.values() if hit.whole for term in hit.points}
        #: The terms that match a name only by chance, as "John" does in "John Zorblax".
        self._void = {
            question.words[place].term
            for place in question.telling
            if question.words[place].term in self._bearers.keys() - whole and self._is_void(place)
        }
        #: The entities that the question surely means.
        self.named = {entity: hit for entity, hit in mentions.items() if self._names(hit)}

    def sift(self, ranked: Sequence[Ranked]) -> list[Ranked]:
        """Those that are worth giving. None is, unless one of the best answers the question."""
        named = self.named.keys()
        kept = [r for r in ranked if not named.isdisjoint(r.topics) or not self._is_anyones(r)]
        return kept if self.named or self._is_answered(kept[:_BEST_JUDGED]) else []

    def unknown_words(self, results: Sequence[Ranked], in_chain: set[int]) -> tuple[str, ...]:
        """The words that no record has, and that no result answers by meaning."""
        question = self._question
        synonyms = {each.synonym[0] for each in results if each.synonym}
        alike = any(each.likeness >= self._meaning.floor for each in results)
        places = [
            place
            for place in self._matches.unheld()
            if not question.is_small(place)
            if place in self._strange_names
            or not (alike or place in in_chain or question.words[place].term in synonyms)
        ]
        # A script without spaces is cut into pairs, most of which are no words.
        places = [p for p in places if is_spaced_script(question.words[p]) or not results]
        return tuple(dict.fromkeys(map(question.spelling, places)))

    def _names(self, hit: Hit) -> bool:
        """A whole name that isn't only the question's verb, most of one, or a surname."""
        question, terms = self._question, hit.points.keys()
        if hit.whole:
            return not terms <= self._verbs or not self._strangers
        if not hit.names or terms & self._void:
            return False
        if len(terms) > 1:
            return hit.share > _MOST
        places = [p for p in question.telling if question.words[p].term in terms]
        is_surname = all(question.is_capitalised(p) or question.is_possessive(p) for p in places)
        is_rare = all(self._bearers[term] <= _BEARERS for term in terms)
        return bool(places) and is_surname and is_rare and not self._strange_names

    def _is_anyones(self, ranked: Ranked) -> bool:
        """Only its predicate matches, and "What does Zorblax depend on?" isn't about everyone."""
        predicate = self._matches.predicates.get(ranked.candidate.predicate)
        verbs = set(predicate.points if predicate else ())
        if self._strangers and self._verbs >= self._matches.held:
            verbs = self._verbs  # A text that only has the verb too is no better.
        if ranked.points.keys() - self._void - verbs:
            return False
        synonym = ranked.synonym and ranked.synonym[0]
        unmet = [p for p in self._strangers if self._question.words[p].term != synonym]
        return bool(
            self._strange_names or self._void or (unmet and ranked.likeness < self._meaning.floor)
        )

    def _is_answered(self, best: Sequence[Ranked]) -> bool:
        question = self._question
        if not best or not all(is_spaced_script(question.words[p]) for p in question.telling):
            return bool(best)  # Most pairs of characters are no words, so a share says nothing.
        share = max(map(self._share, best))
        if share > _MOST:
            return True
        if self._meaning.is_odd is None:
            return share >= _SOME and not self._strange_names
        bars = [self._bar(each) for each in best]
        lower = _ALIKE - self._meaning.floor  # In a small team, less is needed to rule out chance.
        if any(
            each.likeness >= max(bar - lower, self._meaning.floor)
            for each, bar in zip(best, bars, strict=True)
        ):
            return True
        as_sentences = self._meaning.as_sentences([each.candidate for each in best])
        return any(likeness >= bar for likeness, bar in zip(as_sentences, bars, strict=False))

    def _share(self, ranked: Ranked) -> float:
        """Of the question's words, the share that it accounts for."""
        question = self._question
        met = dict.fromkeys(ranked.points.keys() - self._void, 1.0)
        met |= [ranked.synonym] if ranked.synonym else []
        asked = {question.words[p].term for p in question.telling if not self._is_filler(p)}
        asked |= question.terms & met.keys()
        return sum(met.get(term, 0) for term in asked) / max(len(asked), 1)

    def _bar(self, ranked: Ranked) -> float:
        is_rare = self._question.may_be_english and any(
            0 < self._bearers[term] <= _BEARERS for term in ranked.points.keys() - self._void
        )
        return (
            _ALIKE + _WITH_A_RARE_WORD * is_rare + _WITH_A_STRANGE_NAME * bool(self._strange_names)
        )

    def _is_strange_name(self, place: int) -> bool:
        """An acronym, such as SLA, is more often the asker's jargon than the subject."""
        typed, is_odd = self._question.spelling(place), self._meaning.is_odd
        if typed.isupper() or not typed.isalpha() or not self._question.may_be_english:
            return False
        return self._question.is_capitalised(place) or bool(is_odd and is_odd(typed))

    def _is_void(self, place: int) -> bool:
        """Whether this part of a name stands in another name, which the team doesn't have."""
        question = self._question
        term = question.words[place].term
        for beside in question.beside(place):
            other = question.words[beside].term
            if any({term, other} <= hit.points.keys() for hit in self._mentions.values()):
                return False
        if place - 1 in self._strangers and place - 1 in question.beside(place):
            opens_a_noun = question.word_at(place - 2) in ("the", "our", "my")
            if self._bearers[term] > 1 and (opens_a_noun or place - 1 in self._strange_names):
                return True
        if question.text.istitle() or not (
            question.may_be_english and question.is_capitalised(place)
        ):
            return False
        others = (p for p in question.beside(place) if not question.spelling(p).isupper())
        return any(map(question.is_capitalised, others))

    def _is_filler(self, place: int) -> bool:
        """Whether the question can be answered by a statement that says nothing of this word."""
        question = self._question
        if question.is_capitalised(place) or len(question.telling) == 1:
            return False
        before = question.word_at(place - 2), question.word_at(place - 1)
        # As "default" does in "What is the default port?".
        qualifies = before in (("is", "the"), ("are", "the")) and question.telling[-2] == place
        qualifies &= question.telling[-1] == place + 1 == len(question.words) - 1
        return qualifies or before[1] in _BEFORE_THE_ANSWERS_KIND or question.is_small(place)
