"""End relationships that others take the place of, and give a copy what its original had."""

from collections.abc import Iterable, Sequence

from community_memory.database.statements import load_sql
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)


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


def parts(write: Write, revived: Iterable[int]) -> int:
    """A revived relationship takes the place of what dated replacements had left of it."""
    return supersede(write, dict(write.rows(SQL["parts"], numbers=list(revived))))


def inherit(write: Write, pairs: Sequence[tuple[int, int]]) -> None:
    """Give the second of each pair the disputes and the files of the first."""
    if pairs:
        numbers, copies = map(list, zip(*pairs, strict=True))
        write.run(SQL["inherit"], numbers=numbers, copies=copies, newest=write.before.relationship)
