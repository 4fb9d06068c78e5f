"""The overview, and one community."""

from starlette.responses import Response

from community_memory.communities.browse.atlas import Atlas
from community_memory.communities.browse.samples import page_of_sources, sample_evidence
from community_memory.communities.freshness import read_current
from community_memory.communities.history.changes import lineage_history
from community_memory.communities.read import locate
from community_memory.communities.runs import open_run, read_runs
from community_memory.portal.views import (
    COMMUNITIES_PER_PAGE,
    MEMBERS_PER_PAGE,
    read_overview,
    read_view,
)
from community_memory.portal.visits import SignedIn
from community_memory.settings.team import read_settings

_SOURCES_PER_PAGE = 10
_PASSAGES = 3
_LINEAGE_STEPS = 8


def overview(visit: SignedIn) -> Response:
    with visit.team.transaction(snapshot=True) as tx:
        current = read_current(tx, read_settings(tx))
        latest = next(iter(read_runs(tx, limit=1)), None)
        if run_id := visit.query("run"):
            run = open_run(tx, tx.ids.parse("run", run_id))
        elif current is not None:
            run = current.run
        else:
            return visit.page("no_run.html", latest=latest)
        offset = visit.offset("communities", COMMUNITIES_PER_PAGE)
        view = read_overview(Atlas(tx, run, current), offset=offset)
    return visit.page(
        "overview.html",
        view=view,
        latest=latest,
        current=current,
        page=visit.pager("communities", COMMUNITIES_PER_PAGE, view.top_count),
    )


def show(visit: SignedIn) -> Response:
    with visit.team.transaction(snapshot=True) as tx:
        place = locate(tx, visit.request.path_params["id"], visit.query("run") or None)
        atlas = Atlas(tx, place.run, read_current(tx, read_settings(tx)))
        community = atlas.describe([place.lineage])[place.lineage]
        view = read_view(
            atlas,
            community,
            parts_offset=visit.offset("parts", COMMUNITIES_PER_PAGE),
            members_offset=visit.offset("members", MEMBERS_PER_PAGE),
        )
        offset = visit.offset("sources", _SOURCES_PER_PAGE)
        sources = page_of_sources(tx, place, limit=_SOURCES_PER_PAGE, offset=offset)
        evidence = sample_evidence(tx, place, limit=_PASSAGES)
        history = lineage_history(tx, place.lineage, limit=_LINEAGE_STEPS)
    return visit.page(
        "community.html",
        view=view,
        sources=sources,
        evidence=evidence,
        history=history,
        max_steps=_LINEAGE_STEPS,
        top=f"/?run={community.run_id}" if visit.query("run") else "/",
        parts_page=visit.pager("parts", COMMUNITIES_PER_PAGE, view.part_count),
        members_page=visit.pager("members", MEMBERS_PER_PAGE, community.size),
        sources_page=visit.pager("sources", _SOURCES_PER_PAGE, community.source_count),
    )
