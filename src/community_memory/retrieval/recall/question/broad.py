"""Tell a question about the team's knowledge as a whole, such as "What are the main themes?".

It must ask for a view of the whole, by its words or by its meaning, and have no subject of its own.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from community_memory.retrieval.recall.match.words import Matches
from community_memory.search.words import stems

if TYPE_CHECKING:
    from community_memory.search.meaning.encoder import Vectors
    from community_memory.search.meaning.models import Model

# Each of these asks for a view of the whole.
_WHOLE = stems("""
    theme topic overview summary summarise summarize gist recap rundown outline landscape digest
    takeaway tldr nutshell synopsis panorama
""")
_IDIOMS = re.compile(
    r"\b(?:big(?:ger)? picture|birds? eye|lay of the land|at a glance|up to speed|tl dr|zoom out"
    r"|sum (?:\w+ ){0,2}up|(?:foot|feet|ft|helicopter) view|catch me up|orient me|in here)\b"
)
# These do too, unless the team has its own use for the word.
_PARTS = stems("""
    subject area cluster community group category domain pattern trend picture idea thread strand
    concept map tour field shape highlight
""")
_SCOPE = stems("""
    main major key big biggest large largest high level overall general generally broad broadly
    whole entire top central core dominant common recurring important principal primary prominent
    overarching mostly mainly everything
""")
#: What people call the memory, and its having something.
STORE = stems("""
    know knowledge memory remember store data dataset corpus graph collection base information
    content contain hold cover note record document learn
""")
#: The words of a request, as against those of what is requested.
ASKING = stems("""
    give get show tell list describe see find need want like let quick quickly brief briefly short
    up out over across through here far most kind sort type thing stuff come appear emerge exist
    available got just really currently right now whats go deal different view sense help understand
    team talk discuss speak walk explain provide offer identify few often again span include
    sentence paragraph word bullet line table executive break down structure organise organize fact
    ask start please detail catch
""")
VOCABULARY = _WHOLE | _PARTS | _SCOPE | STORE | ASKING

# What follows one of these narrows a question to one subject.
_NARROWING = (
    "about",
    "around",
    "regarding",
    "concerning",
    "involving",
    "of",
    "in",
    "for",
    "on",
    "with",
)
_ARTICLES = ("the", "a", "an", "our", "my", "this", "these")
_ASKS_FOR_ONE_THING = re.compile(
    r"(?:who|whose|when|why|how (?:many|much|big|long|old|often)|where (?!should|do i))"
)

_EXAMPLES = (
    "What are the main themes?",
    "Give me an overview of what we know.",
    "What is all this information about?",
    "Summarise everything in this knowledge base.",
    "What is the big picture?",
    "Which topics come up the most?",
    "What kinds of things are stored here?",
    "How is our knowledge organised?",
    "I am new here. Where should I start?",
    "Show me the view from above.",
    "What are the major clusters in the data?",
    "What does the team mostly work on?",
    "Bring me up to speed.",
    "What can I ask you about?",
    "Sum it all up for me.",
)
_LIKE_AN_EXAMPLE = 0.8


def is_broad(matches: Matches, model: Model | None) -> bool:
    question = matches.question
    text = " ".join(word.plain for word in question.words)
    idiom = _IDIOMS.search(text)
    terms = (
        question.terms - stems(idiom[0] if idiom else "") if _has_telling_words(matches) else set()
    )
    others = terms - VOCABULARY
    if _ASKS_FOR_ONE_THING.match(text) or _has_a_subject(matches, terms):
        return False
    parts = terms & _PARTS
    if idiom or terms & _WHOLE or (parts and terms & (_SCOPE | STORE) and len(others) <= 1):
        return True
    if not others and (parts or terms & STORE):
        # One word that the team holds, with no question around it, is a search for that word.
        is_keyword = len(question.words) == len(terms) and terms <= matches.held
        return not is_keyword and not _finds_its_own(matches, parts)
    if model is None or len(question.words) < 3 or others & matches.predicates.postings.keys():
        return False
    if question.word_at(1) == "is" and len(others) == 1 and question.words[-1].term in others:
        return False  # "What is the main database?" asks for one thing.
    likeness = _examples(model) @ model.embed_queries([question.text])[0] / model.alike
    return bool(likeness.max() >= _LIKE_AN_EXAMPLE)


def _has_telling_words(matches: Matches) -> bool:
    return not all(word.common for word in matches.question.words)


def _finds_its_own(matches: Matches, terms: set[str]) -> bool:
    """ "Which groups exist?" asks for the team's own groups, if it has a predicate for them."""
    return not terms.isdisjoint(matches.predicates.postings)


def _has_a_subject(matches: Matches, terms: set[str]) -> bool:
    question = matches.question
    for hit in matches.mentions()[0].values():
        name = hit.points.keys()
        # An entity may be called Overview or Memory, and is meant if nothing else is asked.
        alone = len(question.words) <= len(name) or (name >= terms - ASKING and not name <= _WHOLE)
        if hit.whole and name & terms and (alone or not name <= VOCABULARY):
            return True
    return any(_narrows(matches, p) for p in question.telling if question.words[p].term in terms)


def _narrows(matches: Matches, place: int) -> bool:
    """Whether the word is a name, or stands where a subject would."""
    question = matches.question
    term = question.words[place].term
    if (
        question.is_capitalised(place)
        and not question.text.istitle()
        and not question.text.isupper()
    ):
        return term not in VOCABULARY or term in matches.held
    if term in VOCABULARY:
        return False
    before = place - 1 - (question.word_at(place - 1) in _ARTICLES)
    if question.word_at(before) in (*_NARROWING, "which", "summarise", "summarize", "outline"):
        return True
    # As in "security topics".
    return term in matches.held and not stems(question.word_at(place + 1)).isdisjoint(
        _WHOLE | _PARTS
    )


@lru_cache(maxsize=2)
def _examples(model: Model) -> Vectors:
    return model.embed_queries(_EXAMPLES)
