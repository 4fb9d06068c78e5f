"""End the relationships that a write's statements take the place of, without being given their IDs.

These read the table ``stated``, which ``store`` fills.
"""

from community_memory.database.statements import load_sql
from community_memory.knowledge.text import fold
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)


def replaced(write: Write) -> int:
    """Carry out ``replace``, as if the statements had come one by one. Gives the number ended."""
    # Only Python can fold a scope, so it is asked which stored spellings mean which.
    scopes = write.column(SQL["scopes_at_stake"])
    with write.hashing_joins():
        pairs = write.rows(SQL["replaced"], scopes=scopes, folded=[fold(s) for s in scopes])
    return supersede(write, dict(pairs))


def directed_forms(write: Write) -> int:
    """Supersede what the same source gave with a direction before. Gives the number ended."""
    with write.hashing_joins():
        pairs = write.rows(SQL["directed_forms"])
    return supersede(write, dict(pairs))


def keep_directed_endings(write: Write, *, revive: bool) -> int:
    """What was retracted in its directed form stays so without one. Gives the number on hold."""
    with write.hashing_joins():
        return int(write.value(SQL["keep_directed_endings"], revive=revive))


def supersede(write: Write, successors: dict[int, int]) -> int:
    """Supersede each relationship that is active with its successor, and count them."""
    return write.run(SQL["supersede"], numbers=list(successors), successors=[*successors.values()])
