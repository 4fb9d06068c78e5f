"""The frame around every write: the team's lock, its counters and its change log.

A write notes each relationship that it alters in the scratch table ``touched``. When it ends,
tiers and conflicts are settled around those, and the material changes are logged.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from community_memory.database import due
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.write import quota, settle
from community_memory.knowledge.write.transaction import Counters, Write
from community_memory.search import term_index
from community_memory.settings.team import resolve_settings

SQL = load_sql(__file__)


@contextmanager
def writing(tx: Transaction, *, small: bool = False) -> Iterator[Write]:
    """Lock the team and open a write, which is settled and logged unless the block raises.

    A ``small`` one makes no temporary table. It comes from ``write_briefly``, which has the lock.
    """
    if not small:
        tx.lock_team()
    team = tx.row(SQL["begin"])
    before = Counters(*(getattr(team, name) for name in Counters.__slots__))
    write = Write(
        tx,
        number=team.last_write,
        first_in_transaction=team.first_write,
        written_at=team.now,
        settings=resolve_settings(team.settings),
        before=before,
        small=small,
    )
    if not small:
        write.run(SQL["create_touched"])
    yield write
    quota.check(write)
    if write.settings.require_source != team.tiers_require_source:
        write.run(SQL["touch_unattributed"])
    settle.settle(write)
    _finish(write)


def log_entities(write: Write, numbers: Iterable[int]) -> None:
    """Log entities that were renamed, merged or purged."""
    if changed := list(numbers):
        write.last.sequence += write.run(
            SQL["log_entities"], sequence=write.last.sequence, numbers=changed
        )


def _finish(write: Write) -> None:
    before, last = write.before, write.last
    with _indexing_new_names(write):
        last.sequence += write.run(
            SQL["log_relationships"], sequence=last.sequence, newest_before=before.relationship
        )
    write.run(SQL["finish"], **{name: getattr(last, name) for name in Counters.__slots__})
    if not write.small:
        write.run(SQL["drop_touched"])
    if last.sequence > before.sequence:
        due.note_change(write)


def _indexing_new_names(write: Write) -> AbstractContextManager[None]:
    before, last = write.before, write.last
    if last.entity == before.entity and last.predicate == before.predicate:
        return nullcontext()
    return term_index.indexing_new(
        write, entities_above=before.entity, predicates_above=before.predicate
    )
