"""What stands in the current run where a community of another run stood."""

from collections import Counter
from dataclasses import dataclass

from community_memory.communities.browse.atlas import Atlas
from community_memory.communities.read import Place, read_members
from community_memory.communities.records import Community

_MEMBERS_FOLLOWED = 200
_MOST_HEIRS = 3


@dataclass(frozen=True, slots=True)
class Successors:
    communities: list[Community]
    #: The one community continues its lineage. Otherwise they are where its members went.
    same_lineage: bool


def find_successors(now: Atlas, old: Community, place: Place) -> Successors:
    """``now`` is the current run, and ``place`` is where ``old`` is stored."""
    # An unpublished run numbers its lineages apart, so only a published one can be continued.
    if place.run.generation > 0 and (same := now.describe([place.lineage])):
        return Successors(list(same.values()), same_lineage=True)
    members = read_members(now.tx, place, limit=_MEMBERS_FOLLOWED)
    leaves = now.leaves_of([now.tx.ids.parse("ent", member.entity_id) for member in members])
    heirs: Counter[int] = Counter()
    for leaf, followers in Counter(leaf for leaf, _ in leaves.values()).items():
        descent = now.descent(leaf)
        heirs[descent[min(old.level, len(descent) - 1)]] += followers
    found = now.describe([lineage for lineage, _ in heirs.most_common(_MOST_HEIRS)])
    return Successors(list(found.values()), same_lineage=False)
