"""Settle a few sides of a very large conflict, without reading the others.

Suppose that two untouched rivals disagree throughout the validity of the touched sides. Then those
times are in dispute with or without the touched sides, so no other side's conflict or holding back
can change, unless the winner does. Whatever falls outside this argument is judged in full.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from community_memory.database.statements import load_sql
from community_memory.knowledge.conflicts.clashes import Position, Side, Span
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

#: A question with no more answers than this is quick enough to judge in full.
MANY_ANSWERS = 200

#: For each side, its conflict and the times at which that holds it back.
Placements = dict[int, tuple[int | None, Sequence[Span]]]


class Touched(NamedTuple):
    """The objects that a write touched, for one subject and a single-valued predicate."""

    subject: int
    predicate: int
    objects: list[int]


def touched_objects(write: Write, subject: int, predicate: int) -> Touched | None:
    """None if some change can't be seen from those objects' relationships."""
    objects = write.column(SQL["touched_objects"], subject=subject, predicate=predicate)
    return None if not objects or None in objects else Touched(subject, predicate, objects)


def place_in_crowd(write: Write, touched: Touched, sides: list[Side]) -> Placements | None:
    """None if placing these sides takes a full judgement."""
    if not sides or not all(_is_plain(side) and side.scope == sides[0].scope for side in sides):
        return None
    validities = [Position([side]).validity for side in sides]
    number = write.value(
        SQL["rivals_throughout"],
        scope=sides[0].scope,
        start=min(start for start, _ in validities),
        end=max(end for _, end in validities),
        **touched._asdict(),
    )
    if number is None or any(side.conflict_id not in (None, number) for side in sides):
        return None
    conflict = write.row(SQL["standing"], conflict=number, sides=_accepted(sides))
    if not _keeps_its_verdict(conflict):
        return None
    if any(side.accepted != (side.conflict_id is not None) for side in sides):
        write.run(SQL["change_digest"], conflict=number)
    winner = next((s.position for s in sides if s.relationship_id == conflict.preferred_id), None)
    return {
        side.relationship_id: (number, [] if side.position == winner else [validity])
        if side.accepted
        else (None, [])
        for side, validity in zip(sides, validities, strict=True)
    }


def _is_plain(side: Side) -> bool:
    """It clashes only by giving another answer to its own question."""
    return side.positive and not (side.undirected or side.host_conflict_key or side.disputes)


def _accepted(sides: list[Side]) -> list[int]:
    return [side.relationship_id for side in sides if side.accepted]


def _keeps_its_verdict(conflict: Any) -> bool:
    if conflict.decided_by not in (None, "policy") or conflict.hosted:
        return False
    winner = conflict.supported[0] if len(conflict.supported) == 1 else None
    return bool(winner == conflict.preferred_id)
