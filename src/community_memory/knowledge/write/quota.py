"""The team's ``max_relationships``. It refuses growth only, so corrections always pass."""

from community_memory.database.statements import load_sql
from community_memory.errors import Forbidden
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)


class QuotaExceeded(Forbidden):
    """The write would take the team past ``max_relationships``. Nothing was stored."""

    code = "quota_exceeded"


def note_start(write: Write) -> None:
    """Call before a write first stores statements. A write that stores none is never checked."""
    quota = write.settings.max_relationships
    if quota is not None and write.most_active is None:
        write.most_active = max(quota, _active_if_over(write, quota))


def check(write: Write) -> None:
    most = write.most_active
    if most is not None and (active := _active_if_over(write, most)) > most:
        raise QuotaExceeded(
            f"This would bring the team's active relationships to {active:,}, and its "
            f"max_relationships is {write.settings.max_relationships:,}, so nothing was stored. "
            "Retract some, or have the quota raised."
        )


def _active_if_over(write: Write, most: int) -> int:
    """The active relationships, or 0 where too few were ever numbered for counting to matter."""
    return int(write.value(SQL["active"])) if write.last.relationship > most else 0
