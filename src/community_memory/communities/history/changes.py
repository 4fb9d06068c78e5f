"""What has become of the communities since a run, and of one lineage over time."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from community_memory.clustering.graph import NONE, Ints, Mask
from community_memory.communities.history.alignment import Group, Move, Pair, read_pair
from community_memory.communities.history.overlap import destinations, find, origins, overlap
from community_memory.communities.runs import check_bounds, open_run
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, NotFound

SQL = load_sql(__file__)

EventKind = Literal["born", "split", "merged", "died"]
ChangeKind = EventKind | Literal["changed"]


@dataclass(frozen=True, slots=True)
class Change:
    """``after`` was born, or split from ``before``; ``before`` died, or merged into ``after``; or
    they are one lineage, whose members or sources changed.
    """

    kind: ChangeKind
    before: Group | None
    after: Group | None


@dataclass(frozen=True, slots=True)
class Changes:
    #: None if the current communities are the team's first.
    since_run_id: str | None
    run_id: str
    #: How many communities there are of each kind of change, and how many are ``unchanged``.
    community_counts: dict[str, int]
    #: How many entities ``joined`` the communities, ``left`` them, or ``moved`` between leaves.
    entity_counts: dict[str, int]
    communities: tuple[Change, ...]
    moves: tuple[Move, ...]


@dataclass(frozen=True, slots=True)
class LineageEvent:
    """A lineage began or ended. It split from, or merged into, the other."""

    kind: EventKind
    lineage_id: str
    title: str | None
    other_lineage_id: str | None
    other_title: str | None


@dataclass(frozen=True, slots=True)
class LineageStep:
    """A run that touched a lineage, and what it left. There is no community if it ended it."""

    run_id: str
    completed_at: datetime
    community_id: str | None
    size: int | None
    events: tuple[LineageEvent, ...]


def list_changes(team: Team, *, since: str | None = None, limit: int | None = 100) -> Changes:
    """How the current communities differ from those of an earlier published run.

    By default that is the run before the last one that clustered, or the next that is still kept.
    ``limit`` bounds each list, and not the counts. Beginnings and ends come first, and then the
    best connected entities.
    """
    check_bounds(limit=limit)
    with team.transaction(snapshot=True) as tx:
        current, previous = tx.row(SQL["current_and_previous"])
        if current is None:
            raise NotFound("The team has no communities yet. Run: community-memory detect")
        earlier = previous if since is None else tx.ids.parse("run", since)
        if earlier is not None and open_run(tx, earlier).generation < 0:
            raise BadInput("That run was never published, so it has no lineages. Use compare.")
        pair = read_pair(tx, earlier or 0, current)
        forebear = find(pair.old.communities["lineage_id"], pair.new.communities["lineage_id"])
        kinds = _changes(pair, forebear)
        counts = {str(kind): len(old) for kind, (old, _) in kinds.items()}
        counts["unchanged"] = int((forebear != NONE).sum()) - counts["changed"]
        was, now = pair.old.side.leaf_of, pair.new.side.leaf_of
        movers = {"moved": _moved(pair, forebear), "left": now == NONE, "joined": was == NONE}
        nodes = np.concatenate([np.flatnonzero(chosen) for chosen in movers.values()])
        return Changes(
            since_run_id=None if earlier is None else tx.ids.format("run", earlier),
            run_id=tx.ids.format("run", current),
            community_counts=counts,
            entity_counts={name: int(chosen.sum()) for name, chosen in movers.items()},
            communities=_described(tx, pair, kinds, limit),
            moves=pair.moves(tx, nodes[:limit], was, now),
        )


def lineage_history(tx: Transaction, lineage: int, *, limit: int) -> list[LineageStep]:
    """The kept runs in which a lineage changed, or another split from it or merged into it.

    The newest come first, each with at most ``limit`` events.
    """
    steps = []
    for step in tx.rows(SQL["steps"], lineage=lineage, limit=limit):
        events = tuple(
            LineageEvent(
                row.kind,
                tx.ids.format("lin", row.lineage_id),
                row.title,
                row.other_lineage_id and tx.ids.format("lin", row.other_lineage_id),
                row.other_title,
            )
            for row in tx.rows(SQL["events"], lineage=lineage, run=step.run_id, limit=limit)
        )
        community_id = step.community_id and tx.ids.format("com", step.community_id)
        run_id = tx.ids.format("run", step.run_id)
        steps.append(LineageStep(run_id, step.completed_at, community_id, step.size, events))
    return steps


def _changes(pair: Pair, forebear: Ints) -> dict[ChangeKind, tuple[Ints, Ints]]:
    """For each kind of change, the communities before and after."""
    old, new = pair.old, pair.new
    pairs = overlap(old.side, new.side)
    began, kept = np.flatnonzero(forebear == NONE), np.flatnonzero(forebear != NONE)
    ended = np.setdiff1d(np.arange(len(old.communities)), forebear)
    origin = origins(pairs, old.side, new.side)[began]
    destination = destinations(pairs, old.side, new.side)[ended]
    changed = kept[
        old.communities["community_id"][forebear[kept]] != new.communities["community_id"][kept]
    ]
    split, merged = origin != NONE, destination != NONE
    return {
        "born": (origin[~split], began[~split]),
        "split": (origin[split], began[split]),
        "merged": (ended[merged], destination[merged]),
        "died": (ended[~merged], destination[~merged]),
        "changed": (forebear[changed], changed),
    }


def _described(
    tx: Transaction, pair: Pair, kinds: dict[ChangeKind, tuple[Ints, Ints]], limit: int | None
) -> tuple[Change, ...]:
    changes: list[Change] = []
    for kind, (old, new) in kinds.items():
        room = None if limit is None else limit - len(changes)
        groups = zip(pair.old.groups(tx, old[:room]), pair.new.groups(tx, new[:room]), strict=True)
        changes += [Change(kind, before, after) for before, after in groups]
    return tuple(changes)


def _moved(pair: Pair, forebear: Ints) -> Mask:
    """An entity hasn't moved if its leaf was only split, or folded into an ancestor."""
    old, new = pair.old.side, pair.new.side
    heir = find(forebear, np.arange(len(old.parent)))
    moved: Mask = (old.leaf_of != NONE) & (new.leaf_of != NONE)
    for side, leaf in (
        (old, np.append(forebear, NONE)[new.leaf_of]),
        (new, np.append(heir, NONE)[old.leaf_of]),
    ):
        above, parent = side.leaf_of, np.append(side.parent, NONE)
        while (above != NONE).any():
            moved &= (above != leaf) | (leaf == NONE)
            above = parent[above]
    return moved
