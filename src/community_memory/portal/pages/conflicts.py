"""What conflicts keep out of the graph, and deciding them."""

from starlette.responses import Response

import community_memory as cm
from community_memory.database.statements import load_sql
from community_memory.knowledge.conflicts.decisions import read_abridged
from community_memory.portal.visits import SignedIn

SQL = load_sql(__file__)

_PAGE_SIZE = 10
_MAX_POSITIONS = 12
_MAX_PER_POSITION = 20


def show(visit: SignedIn) -> Response:
    decided = visit.team.ids.match("con", visit.query("decided"))
    with visit.team.transaction(snapshot=True) as tx:
        total, unresolved = tx.row(SQL["count"])
        page = visit.pager("conflicts", _PAGE_SIZE, total)
        numbers = tx.column(SQL["page"], decided=decided, limit=_PAGE_SIZE, offset=page.first - 1)
        conflicts = read_abridged(
            tx, numbers, most_positions=_MAX_POSITIONS, most_each=_MAX_PER_POSITION
        )
    return visit.page(
        "conflicts.html",
        conflicts=conflicts,
        unresolved=unresolved,
        decided=decided is not None and page.previous is None,
        page=page,
    )


def decide(visit: SignedIn) -> Response:
    conflict_id = visit.request.path_params["id"]
    conflict = cm.decide_conflict(visit.team, conflict_id, prefer=visit.form.get("prefer", ""))
    return visit.redirect(f"/conflicts?decided={conflict.conflict_id}")
