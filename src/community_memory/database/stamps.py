"""Mark each team's latest write, so that two servers can be seen to hold the same state of it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

# The server's clock decides which statements are valid, and which communities are too old.
CLOCK_TOLERANCE = timedelta(seconds=5)


@dataclass(frozen=True, slots=True)
class Stamp:
    latest_write: str
    read_at: datetime

    def matches(self, other: "Stamp | None") -> bool:
        return (
            other is not None
            and other.latest_write == self.latest_write
            and abs(other.read_at - self.read_at) <= CLOCK_TOLERANCE
        )


def stamp_and_commit(connection: psycopg.Connection[Any]) -> None:
    """End a team's transaction. Every process does this, as any other may be using a replica."""
    if connection.info.transaction_status == TransactionStatus.INTRANS:
        connection.execute(SQL["stamp_and_commit"])


def read_stamp(connection: psycopg.Connection[Any]) -> Stamp | None:
    """None if this server doesn't have the transaction's team."""
    row = connection.execute(SQL["read"]).fetchone()
    return None if row is None else Stamp(*row)
