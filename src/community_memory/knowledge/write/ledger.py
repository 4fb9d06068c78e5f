"""The frame around every write: the team's lock, its counters and its change log.

A write notes each relationship that it alters in the temporary table ``touched``. When it ends,
tiers and conflicts are settled around those, and the material changes are logged.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from community_memory.database import due
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.write import settle as settling
from community_memory.knowledge.write.transaction import Counters, Write
from community_memory.search import term_index as terms
from community_memory.settings.team import resolve_settings

SQL = load_sql(__file__)


@contextmanager
def writing(tx: Transaction) -> Iterator[Write]:
    """Lock the team and open a write, which is settled and logged unless the block raises."""
    tx.lock_team()
    team = tx.row(SQL["begin"])
    before = Counters(*(getattr(team, name) for name in Counters.__slots__))
    require_source = resolve_settings(team.settings).require_source
    write = Write(tx, team.last_write, require_source, before)
    write.run(SQL["create_touched"])
    yield write
    if require_source != team.tiers_require_source:
        write.run(SQL["touch_unattributed"])
    settling.settle(write)
    _finish(write)


def log_entities(write: Write, numbers: Iterable[int]) -> None:
    """Log entities that were renamed, merged or purged."""
    if changed := list(numbers):
        write.last.sequence += write.run(
            SQL["log_entities"], sequence=write.last.sequence, numbers=changed
        )


def _finish(write: Write) -> None:
    before, last = write.before, write.last
    if last.entity > before.entity or last.predicate > before.predicate:
        terms.index_new(write, entities_above=before.entity, predicates_above=before.predicate)
    last.sequence += write.run(
        SQL["log_relationships"], sequence=last.sequence, newest_before=before.relationship
    )
    write.run(SQL["finish"], **{name: getattr(last, name) for name in Counters.__slots__})
    write.run(SQL["drop_touched"])
    if last.sequence > before.sequence:
        due.note_change(write)
