"""The transaction of a profile's own write, which an agent is waiting for.

It is first tried as a small write, which keeps its scratch rows in memory, behind views. Temporary
tables would cost more than the write, and leave dead rows in PostgreSQL's catalogues.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from psycopg.errors import ProgramLimitExceeded

from community_memory.database.scope import Plans, Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.settings.team import Settings, read_settings, resolve_settings

SQL = load_sql(__file__)

T = TypeVar("T")

_USUAL_LEASE_SECONDS = Settings.model_fields["lease_seconds"].default


class Attempt(NamedTuple):
    tx: Transaction
    #: A small write has the team's lock already. A large one has much to check before it takes it.
    small: bool
    settings: Settings


class _Outgrown(Exception):
    """A small write had more scratch rows than the views hold."""


def write_briefly(
    team: Team, work: Callable[[Attempt], T], *, small: bool = True, plans: Plans = Plans.ANY
) -> T:
    """Do the work in a transaction. If it proves not to be small, undo it and do it again.

    ``plans`` is for the small attempt.
    """
    if small:
        with suppress(_Outgrown), _attempt(team, plans, small=True) as attempt:
            try:
                return work(attempt)
            except ProgramLimitExceeded:
                raise _Outgrown from None
    with _attempt(team, Plans.ANY, small=False) as attempt:
        return work(attempt)


@contextmanager
def _attempt(team: Team, plans: Plans, *, small: bool) -> Iterator[Attempt]:
    with team.transaction(locks=True, plans=plans) as tx:
        if small:
            yield Attempt(tx, True, _lock(tx))
        else:
            yield Attempt(tx, False, _limit_idling(tx, read_settings(tx)))


def _lock(tx: Transaction) -> Settings:
    chosen = tx.value(SQL["lock_if_free"], idle=f"{_USUAL_LEASE_SECONDS}s")
    if chosen is None:
        _limit_idling(tx, read_settings(tx))
        tx.lock_team()
        return read_settings(tx)
    settings = resolve_settings(chosen)
    return (
        settings if settings.lease_seconds == _USUAL_LEASE_SECONDS else _limit_idling(tx, settings)
    )


def _limit_idling(tx: Transaction, settings: Settings) -> Settings:
    """A server that freezes in mid-write must not keep the team's lock from the others."""
    tx.set_local(idle_in_transaction_session_timeout=f"{settings.lease_seconds}s")
    return settings
