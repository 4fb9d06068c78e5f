"""Which positions clash and when, and how clashes join into conflicts. No database here."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from community_memory.knowledge.text import fold

DAWN = datetime.min.replace(tzinfo=UTC)
DOOM = datetime.max.replace(tzinfo=UTC)

Span = tuple[datetime, datetime]
StanceKey = tuple[int, int, int, int]


class Side(NamedTuple):
    """A stored relationship, as far as conflicts care."""

    relationship_id: int
    subject_id: int
    predicate_id: int
    object_id: int
    variant: int
    accepted: bool
    single_valued: bool
    positive: bool
    scope: str | None
    valid_from: datetime | None
    valid_to: datetime | None
    source_ids: list[int]
    authoritative: bool
    conflict_id: int | None
    host_conflict_key: str | None
    host_conflict_resolved: bool | None
    host_preferred: bool | None

    @property
    def stance(self) -> StanceKey:
        return self.subject_id, self.predicate_id, self.object_id, self.variant


@dataclass(eq=False, slots=True)
class Stance:
    """A position: accepted relationships that are equivalent."""

    sides: list[Side]
    #: The times at which a rival is valid too. They may overlap.
    contested: list[Span] = field(default_factory=list)

    @property
    def key(self) -> StanceKey:
        return self.sides[0].stance

    @property
    def validity(self) -> Span:
        return self.sides[0].valid_from or DAWN, self.sides[0].valid_to or DOOM


def find_conflicts(sides: Iterable[Side]) -> list[list[Stance]]:
    """The connected sets of clashing positions, in time near linear in the number of sides."""
    equivalent: dict[StanceKey, list[Side]] = defaultdict(list)
    for side in sorted(sides):
        if side.accepted:
            equivalent[side.stance].append(side)
    stances = [Stance(group) for group in equivalent.values()]

    # In each arena, positions clash while their answers differ.
    arenas: dict[Hashable, list[tuple[Stance, Hashable]]] = defaultdict(list)
    judged: dict[str, dict[Stance, None]] = defaultdict(dict)
    for stance in stances:
        side = stance.sides[0]
        question = side.subject_id, side.predicate_id, side.scope and fold(side.scope)
        arenas[question, side.object_id].append((stance, side.positive))
        if side.single_valued and side.positive:
            arenas[question].append((stance, side.object_id))
        for side in stance.sides:
            if side.host_conflict_key:
                judged[side.host_conflict_key][stance] = None

    links = [link for arena in arenas.values() for link in _contest(arena)]
    links += [link for group in judged.values() if (link := _host_conflict(list(group)))]
    return _connected(links)


def _contest(arena: Sequence[tuple[Stance, Hashable]]) -> list[list[Stance]]:
    """Note when each position is contested, and give those that meet in each such stretch."""
    spans = list(_disputed_spans(arena))
    starts, ends = [span[0] for span in spans], [span[1] for span in spans]
    meetings: list[list[Stance]] = [[] for _ in spans]
    for stance, _ in arena:
        start, end = stance.validity
        for index in range(bisect_right(ends, start), bisect_left(starts, end)):
            stance.contested.append((max(start, starts[index]), min(end, ends[index])))
            meetings[index].append(stance)
    return meetings


def _disputed_spans(arena: Sequence[tuple[Stance, Hashable]]) -> Iterator[Span]:
    """The stretches of time in which more than one answer is valid."""
    events = [
        (time, step, answer)
        for stance, answer in arena
        for time, step in zip(stance.validity, (1, -1), strict=True)
    ]
    valid: Counter[Hashable] = Counter()
    since = None
    # Ends sort before starts, as validity excludes its end.
    for time, step, answer in sorted(events, key=lambda event: event[:2]):
        valid[answer] += step
        if not valid[answer]:
            del valid[answer]
        if since is None and len(valid) > 1:
            since = time
        elif since is not None and len(valid) <= 1:
            yield since, time
            since = None


def _host_conflict(stances: list[Stance]) -> list[Stance]:
    """Positions that a host put in one conflict, whether or not our own rules see a clash."""
    if len(stances) > 1:
        _contest([(stance, stance) for stance in stances])
        return stances
    # The host shows us one side only. Unless that side won, its word keeps it out.
    (stance,) = stances
    if any(s.host_preferred and s.host_conflict_resolved is not False for s in stance.sides):
        return []
    stance.contested.append(stance.validity)
    return stances


def _connected(links: list[list[Stance]]) -> list[list[Stance]]:
    links_of: dict[Stance, list[list[Stance]]] = defaultdict(list)
    for link in links:
        for stance in link:
            links_of[stance].append(link)
    conflicts = []
    while links_of:
        first = next(reversed(links_of))
        conflict, waiting = [first], links_of.pop(first)
        while waiting:
            link = waiting.pop()
            while link:
                if (stance := link.pop()) in links_of:
                    conflict.append(stance)
                    waiting += links_of.pop(stance)
        conflicts.append(sorted(conflict, key=lambda stance: stance.sides[0].relationship_id))
    return conflicts[::-1]
