"""What a team says of a community's leading members. It is read each time, and never stored."""

from community_memory.communities.read import Place, locate, read_members
from community_memory.communities.runs import check_bounds
from community_memory.database.replicas import replica_read
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import Relationship

SQL = load_sql(__file__)

_MEMBERS_SEARCHED = 200


@replica_read
def list_descriptions(team: Team, community_id: str, *, limit: int = 5) -> list[Relationship]:
    """One eligible ``description`` value for each of the best connected members that has one."""
    with team.transaction(snapshot=True) as tx:
        return read_descriptions(tx, locate(tx, community_id), limit=limit)


def read_descriptions(tx: Transaction, place: Place, *, limit: int = 5) -> list[Relationship]:
    check_bounds(limit=limit)
    predicate = tx.value(SQL["predicate"])
    if predicate is None:
        return []
    members = read_members(tx, place, limit=max(limit, _MEMBERS_SEARCHED))
    ranked = [tx.ids.parse("ent", member.entity_id) for member in members]
    numbers = tx.column(SQL["descriptions"], members=ranked, predicate=predicate, limit=limit)
    found = read_relationships(tx, numbers)
    return [found[number] for number in numbers]
