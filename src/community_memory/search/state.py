"""How far a team's search indexes have got."""

from dataclasses import dataclass
from typing import Literal

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

Kind = Literal["entity", "predicate", "relationship"]
#: By the initial under which each is stored.
KINDS: dict[str, Kind] = {"e": "entity", "p": "predicate", "r": "relationship"}

#: Raise it when a text would get other terms than before. Workers then rebuild every team's.
WORDS_VERSION = 2


@dataclass(frozen=True, slots=True)
class State:
    words_version: int
    behind: bool
    model: str | None
    epoch: int
    last_vector: int
    #: The deployment's count of erasures, or None on a replica.
    erasures: int | None


def read_state(tx: Transaction) -> State:
    return State(*tx.row(SQL["read"], version=WORDS_VERSION))


def note_new_text(tx: Transaction) -> None:
    """Have a worker look for texts to embed."""
    tx.run(SQL["note_new_text"], version=WORDS_VERSION)


def note_words_rebuilt(tx: Transaction) -> None:
    tx.run(SQL["note_words_rebuilt"], version=WORDS_VERSION)
