"""Which way round a question asks for a link.

"Who does Leaf manage?", "Who manages Leaf?" and "Who is Leaf managed by?" have one name and one
verb, and only their order and their small words tell them apart.
"""

import re
from enum import Enum
from functools import lru_cache

from community_memory.retrieval.recall.question.grammar import Question
from community_memory.search.words import spaced

_DOER = re.compile(r"(?:er|or|ent|ant)s?$")
_PREPOSITIONS = ("to", "in", "on", "at", "with", "for", "from", "into", "under")


class Way(Enum):
    """Each value is the share of a step's worth that it keeps."""

    RIGHT = 1.0
    #: The predicate may be the question's verb the other way round.
    UNCLEAR = 0.9
    #: Backwards, which is as good as forwards for a predicate such as "spouse".
    BACKWARDS = 0.45
    #: A different verb with the doer at the wrong end.
    WRONG = 0.1

    @property
    def will_do(self) -> bool:
        return self in (Way.RIGHT, Way.UNCLEAR)


def way_of(
    question: Question, name: int, verb: int, predicate: str, *, spelt: bool, outgoing: bool
) -> Way:
    """Judge a link that runs from the entity at the place ``name`` if ``outgoing``, else to it.

    ``verb`` is the place of the word that asks for it, which is the predicate's own if ``spelt``.
    """
    ending = _last_word(predicate)
    if _is_noun(question, name, verb):
        said_of_it = _is_said_of_owner(question.word_at(verb), ending, spelt)
        return Way.RIGHT if said_of_it == outgoing else Way.BACKWARDS
    if not spelt and ending in _PREPOSITIONS and name > verb:
        # "Reports to" is "manages" the other way round, and "works at" is "employs".
        return Way.UNCLEAR if outgoing else Way.BACKWARDS
    is_subject = (name < verb) ^ (question.word_at(verb + 1) == "by") ^ (ending == "by")
    return Way.RIGHT if is_subject == outgoing else Way.BACKWARDS if spelt else Way.WRONG


def _is_noun(question: Question, name: int, verb: int) -> bool:
    """As in "the size of Ledger", "Ledger's size" and "What size is Ledger?"."""
    before, after = question.word_at(verb - 1), question.word_at(verb + 1)
    if before in ("what", "which") and after in ("is", "are", "was", "were"):
        return True
    return after == "of" or (name < verb and question.is_possessive(name))


def _is_said_of_owner(noun: str, ending: str, spelt: bool) -> bool:
    """Whether "Ann's X", or "the X of Ann", is the object of a statement about Ann."""
    if ending == "of":
        return False  # Bob, father of, Ann.
    if not _DOER.search(noun) or _DOER.search(ending):
        return True  # Her wife, her dependencies, and "Ann, father, Bob".
    # Her manager manages her, or maintains her, and she reports to her manager.
    return ending == "by" or not (spelt or ending.endswith("s"))


@lru_cache(maxsize=1_024)
def _last_word(predicate: str) -> str:
    *_, last = ["", *spaced(predicate).lower().split()]
    return last
