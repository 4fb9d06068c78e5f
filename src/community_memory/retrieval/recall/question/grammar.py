"""What can be told from a query's text alone: its terms, its possible names, and its direction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from community_memory.search.words import Word, words

MAX_NAME_WORDS = 6

_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_ASKING = re.compile(
    r"(?:please |can you )*(?:list|show|find|(?:give|tell) (?:me|us))\s"
    r"|what (?:do \w+ (?:know|remember)|is known) about\s",
    re.IGNORECASE,
)
_DOER = re.compile(r"(?:er|or|ent|ant)s?$")
_PUNCTUATION = "?!.,;:()[]\"'“”‘’"
# What turns "own" into "owner", and "citizen" into "citizenship". A stemmer leaves these on.
_NOUN_ENDINGS = ("er", "or", "ship", "ership", "ment", "ion")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A stretch of the query that may be an entity's name or key."""

    text: str
    words: tuple[Word, ...]
    may_be_key: bool = False

    @property
    def terms(self) -> set[str]:
        telling = [word for word in self.words if not word.common] or self.words
        return {term for word in telling for term in (word.term, *word.parts)} or {self.text}


class Question:
    def __init__(self, text: str) -> None:
        self.text = text.strip()
        asking = _ASKING.match(self.text)
        subject_starts = asking.end() if asking else 0
        self.words = [
            word._replace(common=True) if word.end <= subject_starts else word
            for word in words(self.text)
            if word.term
        ]
        telling = [word for word in self.words if not word.common] or self.words
        #: The terms of whole words.
        self.terms = {word.term for word in telling}
        #: The terms that are only pieces of words.
        self.parts = {part for word in telling for part in word.parts} - self.terms
        self._places = {
            term: place
            for place, word in reversed(list(enumerate(self.words)))
            for term in (word.term, *word.parts)
        }

    def phrases(self) -> Iterator[Phrase]:
        yield Phrase(self.text, tuple(self.words), may_be_key=True)
        for piece in self.text.split():
            bare = _POSSESSIVE.sub("", piece.strip(_PUNCTUATION))
            # A plain word or number in a sentence equals a key only by chance.
            if bare and not bare.isalpha() and not bare.isdigit():
                yield Phrase(bare, tuple(words(bare)), may_be_key=True)
        for first, opening in enumerate(self.words):
            for last in range(first, min(first + MAX_NAME_WORDS, len(self.words))):
                within = tuple(self.words[first : last + 1])
                text = _POSSESSIVE.sub("", self.text[opening.start : within[-1].end])
                # Only a capital that no sentence needs tells "Will" from "will".
                if any(not word.common or self._capitalised(word) for word in within):
                    yield Phrase(text, within)

    def predicate_terms(self) -> dict[str, str]:
        """The terms that a predicate may have, each with the query's term that it answers."""
        related = {
            other: term for term in sorted(self.terms) for other in _with_other_endings(term)
        }
        return related | {term: term for term in self.terms | self.parts}

    def names_subject(self, name_terms: set[str], predicate: str, verb_terms: set[str]) -> bool:
        """Whether the name is in the subject's place for that predicate, and not the object's.

        "Who does Leaf manage?", "Who manages Leaf?" and "Who is Leaf managed by?" have one name and
        one verb, and only their order and their small words tell them apart.
        """
        name = max(self._places.get(term, 0) for term in name_terms)
        verb = max(self._places[term] for term in verb_terms)
        link = self.words[verb + 1].term if verb + 1 < len(self.words) else ""
        first = name < verb
        if first and _POSSESSIVE.search(self._spelling(self.words[name])):
            first, link = False, "of"  # Leaf's manager is the manager of Leaf.
        stated = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", predicate)
        *_, stated_link = [""] + [word.lower() for word in stated]
        noun = self._spelling(self.words[verb]).lower()
        if link == "of" and stated_link in (noun, noun.removesuffix("s")):
            return not first  # The father of Ann is stated as "Ann, father, Bob".
        if link == "of" and stated_link in ("on", "in", "at") and not _DOER.search(noun):
            return not first  # Its dependencies are what it depends on; its dependents aren't.
        return first ^ (link == "by") ^ (stated_link == "by")

    def _spelling(self, word: Word) -> str:
        return self.text[word.start : word.end]

    def _capitalised(self, word: Word) -> bool:
        return word.start > 0 and self.text[word.start].isupper()


def _with_other_endings(term: str) -> Iterator[str]:
    if term.isascii() and term.isalpha():
        for ending in _NOUN_ENDINGS:
            yield term + ending
            if term.endswith(ending) and len(term) - len(ending) > 2:
                yield term.removesuffix(ending)
