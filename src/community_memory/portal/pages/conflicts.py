"""What conflicts keep out of the graph, and deciding them."""

from starlette.responses import Response

import community_memory as cm
from community_memory.database.ids import not_found
from community_memory.knowledge.conflicts.agenda import count_conflicts, read_agenda
from community_memory.portal.visits import SignedIn

_PAGE_SIZE = 10


def show_all(visit: SignedIn) -> Response:
    return _page(visit, None)


def show(visit: SignedIn) -> Response:
    """The list, beginning with one conflict, so that the next to decide is just below it."""
    return _page(visit, visit.request.path_params["id"])


def decide(visit: SignedIn) -> Response:
    conflict_id = visit.request.path_params["id"]
    prefer, expect = visit.form.get("prefer", ""), visit.form.get("expect")
    conflict = cm.decide_conflict(visit.team, conflict_id, prefer=prefer, expect=expect)
    return visit.redirect(f"/conflicts/{conflict.conflict_id}?decided=1")


def _page(visit: SignedIn, first_id: str | None) -> Response:
    first = None if first_id is None else visit.team.ids.parse("con", first_id)
    with visit.team.transaction(snapshot=True) as tx:
        total, unresolved = count_conflicts(tx)
        page = visit.pager("conflicts", _PAGE_SIZE, total)
        conflicts = read_agenda(tx, limit=_PAGE_SIZE, offset=page.first - 1, first=first)
    chosen = next((each for each in conflicts if each.conflict_id == first_id), None)
    if first_id and chosen is None and page.previous is None:
        raise cm.NotFound(f"{not_found('con')} One ends when its statements no longer clash.")
    return visit.page(
        "conflicts.html",
        conflicts=conflicts,
        unresolved=unresolved,
        chosen=chosen,
        just_decided=bool(chosen and visit.query("decided")),
        page=page,
    )
