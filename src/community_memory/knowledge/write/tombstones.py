"""Keep statements out by their hashes: those that an operator holds, and those that were purged.

They are matched before names are resolved, so a statement that is kept out creates no entity.
"""

from collections.abc import Sequence
from typing import NamedTuple

from community_memory.database.statements import load_sql
from community_memory.knowledge.text import value_token
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

_ROWS_PER_BATCH = 2_000


class Barred(NamedTuple):
    """A statement that is kept out, and the relationship that is the cause."""

    position: int
    hold: bool
    relationship_id: int
    #: It states that very relationship as active. One that a purge only rewrote is still stored.
    restates: bool


def bar(write: Write, *, only_holds: bool = False, revive: bool = False) -> list[Barred]:
    """Find the incoming statements that must not be stored, and set aside names only they use."""
    if not write.value(SQL["any"]):
        return []
    if not write.small:
        write.run(SQL["analyse"])
    rules = {"only_holds": only_holds, "revive": revive, "whole_triple": False}
    with write.hashing_joins():
        if barred := write.records(Barred, SQL["barred"], **rules):
            write.run(SQL["set_aside"], positions=[each.position for each in barred])
    return barred


def keep(write: Write, numbers: Sequence[int], *, source: int | None = None) -> None:
    """Call before erasing or rewriting relationships: holds stay, and no file brings them back.

    With ``source``, only rows that cite it are kept out.
    """
    for start in range(0, len(numbers), _ROWS_PER_BATCH):
        batch = numbers[start : start + _ROWS_PER_BATCH]
        write.run(SQL["keep"], source=source, **_with_tokens(write, batch))


def hold(write: Write, numbers: Sequence[int]) -> None:
    """Keep out every statement of these relationships' triples, whoever makes it."""
    write.run(SQL["hold"], **_with_tokens(write, numbers))


def follow_names(write: Write) -> None:
    """Extend the holds to the names that a rename or a merge has given their entities."""
    if numbers := write.column(SQL["holding"]):
        hold(write, numbers)


def holders(write: Write, number: int) -> list[int]:
    """The relationships, purged or not, by which an operator holds this one's triple."""
    return write.column(SQL["holders"], **_with_tokens(write, [number]))


def lift(write: Write, holding: Sequence[int]) -> bool:
    return bool(write.run(SQL["lift"], numbers=list(holding)))


def lift_incoming(write: Write) -> bool:
    """Lift every hold on the incoming statements' triples. Gives whether there was one."""
    held = write.records(Barred, SQL["barred"], only_holds=True, revive=False, whole_triple=True)
    return lift(write, [each.relationship_id for each in held])


def _with_tokens(write: Write, numbers: Sequence[int]) -> dict[str, object]:
    """Only Python can fold a value."""
    values = dict(write.rows(SQL["values"], numbers=list(numbers)))
    return {"numbers": list(values), "tokens": [v and value_token(v) for v in values.values()]}
