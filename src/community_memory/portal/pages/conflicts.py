"""What conflicts keep out of the graph, and deciding them."""

from starlette.responses import Response

import community_memory as cm
from community_memory.portal.visits import SignedIn

_PAGE_SIZE = 20
_MAX_POSITIONS = 12


def show(visit: SignedIn) -> Response:
    before = visit.query("before") or None
    found = cm.list_conflicts(visit.team, limit=_PAGE_SIZE + 1, before=before)
    return visit.page(
        "conflicts.html",
        conflicts=found[:_PAGE_SIZE],
        max_positions=_MAX_POSITIONS,
        decided=bool(visit.query("decided")),
        page=visit.newest_first([conflict.conflict_id for conflict in found], _PAGE_SIZE),
    )


def decide(visit: SignedIn) -> Response:
    conflict_id = visit.request.path_params["id"]
    cm.decide_conflict(visit.team, conflict_id, prefer=visit.form.get("prefer", ""))
    return visit.redirect("/conflicts?decided=1")
