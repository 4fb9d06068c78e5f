"""Tell every process that some team's vectors are gone, without saying whose."""

from contextlib import suppress
from functools import partial

from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import Unavailable

SQL = load_sql(__file__)


def announce_erasure(tx: Transaction) -> None:
    """Only after the commit: a process that looked sooner would still find the vectors."""
    tx.after_commit.append(partial(_advance, tx.team))


def _advance(team: Team) -> None:
    # The erasure has committed, and the team's own next recall notices it in any case.
    with suppress(Unavailable), team.transaction() as tx:
        tx.run(SQL["advance"])
