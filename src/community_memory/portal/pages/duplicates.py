"""Entities that are likely one thing under two names, to be merged or dismissed one by one."""

from urllib.parse import urlencode

from starlette.responses import Response

import community_memory as cm
from community_memory.knowledge.duplicates.dismissals import dismiss_duplicate
from community_memory.knowledge.duplicates.ranking import find_duplicates
from community_memory.knowledge.read import read_entities
from community_memory.portal.visits import SignedIn

_PAGE_SIZE = 20
_MOST_LISTED = 200


def show(visit: SignedIn) -> Response:
    found = find_duplicates(visit.team, limit=_MOST_LISTED)
    page = visit.pager("duplicates", _PAGE_SIZE, len(found))
    return visit.page(
        "duplicates.html",
        duplicates=found[page.first - 1 : page.last],
        cut=len(found) == _MOST_LISTED,
        merged=_entities(visit, "merged"),
        dismissed=_entities(visit, "dismissed"),
        page=page,
    )


def merge(visit: SignedIn) -> Response:
    """The form names both entities, and its button the one to keep."""
    kept = cm.merge_entities(visit.team, _pair(visit), into=visit.form.get("keep", ""))
    return visit.redirect(f"/duplicates?merged={kept.entity_id}")


def dismiss(visit: SignedIn) -> Response:
    done = dismiss_duplicate(visit.team, *_pair(visit), undo="undo" in visit.form)
    dismissed = [("dismissed", entity.entity_id) for entity in done.entities if done.dismissed]
    return visit.redirect(f"/duplicates?{urlencode(dismissed)}".rstrip("?"))


def _pair(visit: SignedIn) -> tuple[str, str]:
    return visit.form.get("a", ""), visit.form.get("b", "")


def _entities(visit: SignedIn, parameter: str) -> list[cm.Entity]:
    """Those that the last form acted on, for the note that confirms it."""
    ids = visit.request.query_params.getlist(parameter)[:2]
    numbers = [number for each in ids if (number := visit.team.ids.match("ent", each))]
    with visit.team.transaction(snapshot=True) as tx:
        found = read_entities(tx, numbers)
    return [found[number] for number in numbers if number in found]
