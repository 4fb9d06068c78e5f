"""What has become of the communities since a run, and of one lineage over time."""

from datetime import date
from itertools import islice

import numpy as np

from community_memory.clustering.graph import NONE, Ints, Mask
from community_memory.communities.freshness import read_freshness
from community_memory.communities.history.alignment import Pair, read_pair
from community_memory.communities.history.baseline import choose_baseline
from community_memory.communities.history.causes import Causes, read_causes
from community_memory.communities.history.overlap import destinations, find, origins, overlap
from community_memory.communities.history.records import (
    Change,
    ChangeKind,
    Changes,
    LineageEvent,
    LineageStep,
)
from community_memory.communities.read import no_communities
from community_memory.communities.runs import check_bounds, choose_run
from community_memory.database.replicas import replica_read
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)


@replica_read
def list_changes(
    team: Team, *, since: str | date | None = None, limit: int | None = 100, statements: int = 20
) -> Changes:
    """How the current communities differ from those of an earlier published run, and why.

    ``since`` is a run's ID, or a time that stands for the run that was current then. By default it
    is the run before the last one that clustered, or the next that is still kept.
    ``limit`` bounds each list, and not the counts. Beginnings and ends come first, and then the
    best connected entities. Each change gives up to ``statements`` of those behind it.
    """
    check_bounds(limit=limit, statements=statements)
    with team.transaction(snapshot=True) as tx:
        current = choose_run(tx, None)
        if current is None:
            raise no_communities()
        earlier = choose_baseline(tx, since)
        pair = read_pair(tx, earlier, current)
        causes = read_causes(tx, pair)
        forebear = find(pair.old.communities["lineage_id"], pair.new.communities["lineage_id"])
        kinds = _changes(pair, forebear)
        counts = {str(kind): len(old) for kind, (old, _) in kinds.items()}
        counts["unchanged"] = int((forebear != NONE).sum()) - counts["changed"]
        was, now = pair.old.side.leaf_of, pair.new.side.leaf_of
        movers = {"moved": _moved(pair, forebear), "left": now == NONE, "joined": was == NONE}
        nodes = np.concatenate([np.flatnonzero(chosen) for chosen in movers.values()])
        return Changes(
            since_run_id=None if earlier is None else tx.ids.format("run", earlier.number),
            run_id=tx.ids.format("run", current.number),
            community_counts=counts,
            entity_counts={name: int(chosen.sum()) for name, chosen in movers.items()},
            communities=_described(tx, pair, causes, _first(kinds, limit), statements),
            moves=pair.moves(tx, nodes[:limit], was, now),
            since_at=None if earlier is None else earlier.completed_at,
            freshness=read_freshness(tx, current),
            statements_complete=causes.complete,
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
                row.label,
                row.other_label,
            )
            for row in tx.rows(SQL["events"], lineage=lineage, run=step.run_id, limit=limit)
        )
        community_id = step.community_id and tx.ids.format("com", step.community_id)
        run_id = tx.ids.format("run", step.run_id)
        steps.append(LineageStep(run_id, step.completed_at, community_id, step.size, events))
    return steps


def _changes(pair: Pair, forebear: Ints) -> dict[ChangeKind, tuple[Ints, Ints]]:
    """For each kind of change, the communities before and after.

    ``forebear`` gives, for each new community, the old one of the same lineage, or ``NONE``.
    """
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


def _first(
    kinds: dict[ChangeKind, tuple[Ints, Ints]], limit: int | None
) -> list[tuple[ChangeKind, int, int]]:
    each = (
        (kind, before, after)
        for kind, (old, new) in kinds.items()
        for before, after in zip(old.tolist(), new.tolist(), strict=True)
    )
    return list(islice(each, limit))


def _described(
    tx: Transaction,
    pair: Pair,
    causes: Causes,
    changes: list[tuple[ChangeKind, int, int]],
    statements: int,
) -> tuple[Change, ...]:
    befores = pair.old.groups(tx, np.array([old for _, old, _ in changes], np.int64))
    afters = pair.new.groups(tx, np.array([new for _, _, new in changes], np.int64))
    # A split or a merge is about the part that left or joined, and not all of the larger whole.
    behind = [
        causes.touching(NONE if kind == "split" else old, NONE if kind == "merged" else new)
        for kind, old, new in changes
    ]
    shown = causes.describe(tx, behind, statements)
    return tuple(
        Change(kind, before, after, statements=first, statement_counts=causes.counts(all_of))
        for (kind, _, _), before, after, all_of, first in zip(
            changes, befores, afters, behind, shown, strict=True
        )
    )


def _moved(pair: Pair, forebear: Ints) -> Mask:
    """Which entities changed leaf, other than by a split of their leaf or a merge of its parts.

    So an entity has stayed if either run's leaf is, in the other run, its leaf or an ancestor.
    """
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
