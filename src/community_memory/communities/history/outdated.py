"""What made a community stale: the very statements and members that changed."""

from dataclasses import dataclass

from community_memory.communities.browse.samples import UsedSource
from community_memory.communities.read import Place
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities, read_relationships
from community_memory.knowledge.records import Entity

SQL = load_sql(__file__)


@dataclass(frozen=True, slots=True)
class Outdated:
    #: Sources, and values that its summary quotes, that no longer hold as the run read them.
    sources: list[UsedSource]
    #: Members that have been renamed or merged, as they are called now.
    members: list[Entity]
    #: Whether there are more than these.
    more: bool


def read_outdated(tx: Transaction, place: Place, *, limit: int) -> Outdated:
    """Up to ``limit`` of each kind. A purge leaves nothing to show."""
    rows = tx.rows(SQL["sources"], **place.parameters, limit=limit + 1)
    renamed = tx.column(
        SQL["members"], **place.parameters, sequence=place.run.sequence, limit=limit + 1
    )
    found = read_relationships(tx, [row.relationship_id for row in rows])
    return Outdated(
        sources=[UsedSource(found[n], version) for n, version in rows[:limit] if n in found],
        members=list(read_entities(tx, renamed[:limit]).values()),
        more=max(len(rows), len(renamed)) > limit,
    )
