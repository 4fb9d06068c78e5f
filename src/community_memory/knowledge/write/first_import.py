"""A team's first relationships, if all are plain and one profile's: stored by one sort.

None can restate or support an earlier one, or differ from another in tier or status, and finding
that out is much of what ``store`` costs. A property test holds the two equal.
"""

from community_memory.database.statements import load_sql
from community_memory.knowledge.write import quota
from community_memory.knowledge.write.resolve import resolve_mentions
from community_memory.knowledge.write.store import Stored, note_added
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)


def store_first(write: Write) -> Stored | None:
    """Store the statements that were left packed, or else write nothing and give None."""
    if write.last.relationship > 0 or not write.value(SQL["suits"]):
        return None
    quota.note_start(write)
    respelt = resolve_mentions(write)
    added = write.run(SQL["add"])
    note_added(write, added)
    if respelt:
        write.run(SQL["spell"], respelt=respelt)
    write.run(SQL["touch_single_valued"])
    return Stored(created=added, updated=0)
