"""A transaction that holds its team's lock, and the numbers that it gives out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from community_memory.database.scope import Transaction
from community_memory.database.statements import Sql
from community_memory.settings.team import Settings


@dataclass(slots=True)
class Counters:
    """The last number of each kind that a team has given out."""

    sequence: int
    entity: int
    relationship: int
    source: int
    conflict: int
    predicate: int


class Write(Transaction):
    """Made by ``ledger.writing``. Its statements can use the parameters that are set below."""

    def __init__(
        self,
        tx: Transaction,
        *,
        number: int,
        first_in_transaction: int,
        written_at: datetime,
        settings: Settings,
        before: Counters,
        small: bool,
    ) -> None:
        super().__init__(tx.connection, tx.team)
        self._always |= {
            "write": number,
            "first_write": first_in_transaction,
            "written_at": written_at,
            "require_source": settings.require_source,
        }
        self.after_commit = tx.after_commit
        self.written_at = written_at
        self.settings = settings
        #: Its scratch tables are views, which hold few rows, and have no statistics.
        self.small = small
        self.before = before
        self.last = replace(before)
        #: The most active relationships that the write may leave, if the team has a quota.
        self.most_active: int | None = None

    def pages(self, sql: Sql, page_rows: int, /, **params: object) -> Iterator[list[Any]]:
        """A small write's results fit a page, and a cursor would cost it three more round trips."""
        if not self.small:
            yield from super().pages(sql, page_rows, **params)
        elif rows := self.rows(sql, **params):
            yield rows
