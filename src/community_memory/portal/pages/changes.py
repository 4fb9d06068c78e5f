"""What has become of the communities since an earlier run, and which statements did it."""

from starlette.responses import Response

import community_memory as cm
from community_memory.portal.visits import SignedIn

_CHANGES = 40
_STATEMENTS_PER_CHANGE = 5


def show(visit: SignedIn) -> Response:
    since = visit.query("since")
    changes = problem = None
    try:
        changes = cm.list_changes(
            visit.team, since=since or None, limit=_CHANGES, statements=_STATEMENTS_PER_CHANGE
        )
    except (cm.BadInput, cm.NotFound) as error:
        # With nothing asked for, the only thing that can be missing is a first run.
        problem = str(error) if since else None
    return visit.page(
        "changes.html", 400 if problem else 200, since=since, changes=changes, problem=problem
    )
