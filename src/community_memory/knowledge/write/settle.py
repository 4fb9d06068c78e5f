"""Bring tiers and conflicts up to date around the relationships that a write touched."""

from collections.abc import Iterable
from typing import Any

from community_memory.database.statements import load_sql
from community_memory.knowledge.conflicts.clashes import (
    DAWN,
    DOOM,
    Position,
    Side,
    Span,
    find_conflicts,
)
from community_memory.knowledge.conflicts.verdicts import judge, positions_digest
from community_memory.knowledge.write import crowds
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

#: A subject and a predicate, with the object unless the predicate is single-valued.
Question = tuple[int, int, int | None]

_QUESTIONS_PER_PAGE = 2_000


def settle(write: Write) -> None:
    if not write.value(SQL["any_touched"]):
        return
    if not write.small:
        write.run(SQL["analyse_touched"])
    write.run(SQL["retier"])
    for page in write.pages(SQL["contested"], _QUESTIONS_PER_PAGE, many=crowds.MANY_ANSWERS):
        left = {row[:3] for row in page if not (row.crowded and _settle_in_crowd(write, *row[:2]))}
        if left:
            _rejudge(write, _gather(write, left))


def _settle_in_crowd(write: Write, subject: int, predicate: int) -> bool:
    """Whether the touched sides could be placed without reading their many rivals."""
    touched = crowds.touched_objects(write, subject, predicate)
    if touched is None:
        return False
    rows = _sides(write, [(subject, predicate, target) for target in touched.objects])
    placed = crowds.place_in_crowd(write, touched, [Side(*row) for row in rows])
    if placed is not None:
        _place(write, placed)
    return placed is not None


def _sides(write: Write, questions: Iterable[Question]) -> list[Any]:
    subjects, predicates, objects = map(list, zip(*questions, strict=True))
    return write.rows(SQL["sides"], subjects=subjects, predicates=predicates, objects=objects)


def _gather(write: Write, questions: set[Question]) -> dict[int, Side]:
    """The relationships that answer the questions, and all that share a conflict with them."""
    sides: dict[int, Side] = {}
    asked: set[Question] = set()
    while questions:
        asked |= questions
        rows = _sides(write, questions)
        sides |= {row.relationship_id: Side(*row) for row in rows}
        tied = write.rows(
            SQL["tied"],
            conflicts=list({row.conflict_id for row in rows} - {None}),
            host_keys=list({row.host_conflict_key for row in rows} - {None}),
            rivals=list({rival for row in rows for rival in row.disputes}),
        )
        questions = {tuple(row) for row in tied} - asked
    return sides


def _rejudge(write: Write, sides: dict[int, Side]) -> None:
    numbers = list({side.conflict_id for side in sides.values()} - {None})
    former = {row.conflict_id: row for row in write.rows(SQL["conflicts"], numbers=numbers)}
    conflicts: list[tuple[object, ...]] = []
    placed: crowds.Placements = dict.fromkeys(sides, (None, ()))
    for conflict in find_conflicts(sides.values()):
        old = _take_predecessor(conflict, former)
        write.last.conflict += old is None
        number = write.last.conflict if old is None else old.conflict_id
        positions = positions_digest(position.key for position in conflict)
        stands = old and old.decided_by == "operator" and old.positions_digest in (positions, 0)
        chosen = sides.get(old.preferred_id) if stands else None
        winner, decided_by = judge(conflict, chosen.position if chosen else None)
        preferred = winner.sides[0].relationship_id if winner else None
        conflicts.append((number, positions, preferred, decided_by))
        for position in conflict:
            held = () if position is winner else position.contested
            placed |= {side.relationship_id: (number, held) for side in position.sides}

    write.run(SQL["delete_conflicts"], numbers=list(former))
    if conflicts:
        names = "numbers", "digests", "preferred", "judges"
        columns = map(list, zip(*conflicts, strict=True))
        write.run(SQL["save_conflicts"], **dict(zip(names, columns, strict=True)))
    _place(write, placed)


def _place(write: Write, placed: crowds.Placements) -> None:
    write.run(
        SQL["place_sides"],
        numbers=list(placed),
        conflicts=[number for number, _ in placed.values()],
        held=[_multirange(held) for _, held in placed.values()],
    )


def _take_predecessor(conflict: list[Position], former: dict[int, Any]) -> Any:
    """The oldest stored conflict that shared a side with this one, which then keeps its ID."""
    numbers = {side.conflict_id for position in conflict for side in position.sides}
    available = [number for number in numbers if number in former]
    return former.pop(min(available)) if available else None


def _multirange(spans: Iterable[Span]) -> str | None:
    ranges = ",".join(
        f"[{'' if start == DAWN else start.isoformat()},{'' if end == DOOM else end.isoformat()})"
        for start, end in spans
    )
    return f"{{{ranges}}}" if ranges else None
