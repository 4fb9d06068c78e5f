"""What the overview and a community's page show, in the portal and in the report."""

from dataclasses import dataclass

from community_memory.communities.browse.atlas import (
    Atlas,
    CommunityMap,
    Neighbours,
    Sizes,
    Staleness,
)
from community_memory.communities.browse.member_graph import MemberGraph, read_graph
from community_memory.communities.read import read_communities, read_members
from community_memory.communities.records import Community, Member, Run
from community_memory.communities.runs import read_run
from community_memory.portal.drawing.pictures import WIDE

COMMUNITIES_PER_PAGE = WIDE.communities
MEMBERS_PER_PAGE = WIDE.entities

_NEIGHBOURS = 6


@dataclass(frozen=True, slots=True)
class Overview:
    run: Run
    sizes: Sizes
    staleness: Staleness | None
    map: CommunityMap | None

    @property
    def top_count(self) -> int:
        return self.sizes.levels[0] if self.sizes.levels else 0


@dataclass(frozen=True, slots=True)
class CommunityView:
    community: Community
    ancestors: list[Community]
    part_count: int
    map: CommunityMap | None
    members: list[Member]
    graph: MemberGraph | None
    neighbours: Neighbours


def read_overview(atlas: Atlas, *, offset: int = 0) -> Overview:
    run = read_run(atlas.tx, atlas.run.number)
    top = read_communities(
        atlas.tx, level=0, run_id=run.run_id, limit=COMMUNITIES_PER_PAGE, offset=offset
    )
    return Overview(run, atlas.sizes(), atlas.staleness(), atlas.map(top))


def read_view(
    atlas: Atlas,
    community: Community,
    *,
    parts_offset: int = 0,
    members_offset: int = 0,
    with_graph: bool = True,
) -> CommunityView:
    tx, place = atlas.tx, atlas.place(community)
    parts = []
    if not community.leaf:
        parts = read_communities(
            tx,
            run_id=community.run_id,
            parent_id=community.community_id,
            limit=COMMUNITIES_PER_PAGE,
            offset=parts_offset,
        )
    members = read_members(tx, place, limit=MEMBERS_PER_PAGE, offset=members_offset)
    whole = len(members) == community.size
    ancestors = atlas.ancestors(community)
    return CommunityView(
        community=community,
        ancestors=ancestors,
        part_count=0 if community.leaf else atlas.child_count(community),
        map=atlas.map(parts),
        members=members,
        graph=read_graph(tx, place, members, whole=whole) if with_graph else None,
        neighbours=atlas.neighbours(community, ancestors[-1] if ancestors else None, _NEIGHBOURS),
    )
