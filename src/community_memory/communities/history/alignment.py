"""Two kept runs' communities and members, lined up so that they can be compared."""

from dataclasses import dataclass

import numpy as np

from community_memory.clustering.graph import NONE, Ints
from community_memory.communities.history.overlap import Side, find
from community_memory.database.arrays import Rows, execute, read_rows
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.records import Entity

SQL = load_sql(__file__)

_COMMUNITY = np.dtype(
    [(name, "i8") for name in ("lineage_id", "community_id", "parent_lineage_id")]
    + [("level", "i4"), ("size", "i4")]
)
_MEMBER = np.dtype([("entity_id", "i8"), ("lineage_id", "i8"), ("score", "i4")])


@dataclass(frozen=True, slots=True)
class Group:
    """A community in brief, as one run had it."""

    community_id: str
    lineage_id: str
    level: int
    size: int
    title: str


@dataclass(frozen=True, slots=True)
class Move:
    """Where an entity was and is. None means in no community."""

    entity: Entity
    before: Group | None
    after: Group | None


@dataclass(frozen=True, slots=True)
class Result:
    """One run's communities, by level and then the largest first."""

    generation: int
    communities: Rows
    side: Side

    def top_of(self) -> Ints:
        """Each node's level-0 community, or ``NONE``."""
        parent, top = np.append(self.side.parent, NONE), self.side.leaf_of
        while (nested := parent[top] != NONE).any():
            top = np.where(nested, parent[top], top)
        return top

    def groups(self, tx: Transaction, index: Ints) -> list[Group | None]:
        wanted = np.unique(index[index != NONE])
        rows = self.communities[wanted]
        found = execute(tx, SQL["titles"], lineages=rows["lineage_id"], generation=self.generation)
        titles = dict(found.fetchall())
        groups = {
            place: Group(
                tx.ids.format("com", number),
                tx.ids.format("lin", lineage),
                level,
                size,
                titles[lineage],
            )
            for place, (lineage, number, _, level, size) in zip(
                wanted.tolist(), rows.tolist(), strict=True
            )
        }
        return [groups.get(place) for place in index.tolist()]


@dataclass(frozen=True, slots=True)
class Pair:
    #: The nodes: every member of either run, the best connected first.
    entities: Ints
    old: Result
    new: Result

    def moves(self, tx: Transaction, nodes: Ints, old: Ints, new: Ints) -> tuple[Move, ...]:
        """``old`` and ``new`` give every node's community."""
        numbers = self.entities[nodes].tolist()
        entities = read_entities(tx, numbers)
        places = zip(self.old.groups(tx, old[nodes]), self.new.groups(tx, new[nodes]), strict=True)
        return tuple(Move(entities[n], *place) for n, place in zip(numbers, places, strict=True))


def read_pair(tx: Transaction, old: int, new: int) -> Pair:
    """From their generations. Generation 0 has no communities."""
    members = [read_rows(tx, SQL["members"], _MEMBER, generation=g) for g in (old, new)]
    both = np.concatenate(members)
    ranked = both["entity_id"][np.lexsort([both["entity_id"], -both["score"]])]
    entities = ranked[np.sort(np.unique(ranked, return_index=True)[1])]
    return Pair(
        entities, _result(tx, old, members[0], entities), _result(tx, new, members[1], entities)
    )


def _result(tx: Transaction, generation: int, members: Rows, entities: Ints) -> Result:
    communities = read_rows(tx, SQL["communities"], _COMMUNITY, generation=generation)
    lineages = communities["lineage_id"]
    leaf_of = np.full(len(entities), NONE, np.int64)
    leaf_of[find(entities, members["entity_id"])] = find(lineages, members["lineage_id"])
    parent = find(lineages, communities["parent_lineage_id"])
    return Result(generation, communities, Side(parent, communities["size"], leaf_of))
