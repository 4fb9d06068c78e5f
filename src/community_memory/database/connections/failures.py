"""Turn the driver's errors into ours, where the fault is the server's and not a statement's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors

from community_memory.database.deadlines import Deadline
from community_memory.errors import BadInput, CommunityMemoryError, Unavailable

_OUTAGES = (
    psycopg.OperationalError,
    errors.IdleInTransactionSessionTimeout,
    errors.ReadOnlySqlTransaction,
)
_EXPLAINED = (*_OUTAGES, CommunityMemoryError)
_CALLERS_TIMEOUTS = (errors.QueryCanceled, errors.LockNotAvailable)


@contextmanager
def reporting_failures(deadline: Deadline | None = None) -> Iterator[None]:
    try:
        yield
    except errors.DiskFull as error:
        raise Unavailable(
            f"The database's disk is full: {error.diag.message_primary}. Nothing of this step was "
            "stored. Free some space, and try again."
        ) from error
    except errors.UntranslatableCharacter as error:
        raise BadInput(
            f"The database can't hold this text: {error.diag.message_primary}. If its encoding "
            "isn't UTF8, dump it, and restore it into one that is."
        ) from error
    except _OUTAGES as error:
        if deadline is not None and deadline.seconds_left() <= 0:
            raise deadline.error() from error
        if isinstance(error, _CALLERS_TIMEOUTS):
            raise  # The caller set these, and will want to recognise them.
        raise Unavailable(f"The database is unavailable: {str(error).strip()}") from error


@contextmanager
def noticing_loss(connection: psycopg.Connection[Any]) -> Iterator[None]:
    """Count any error on a lost connection as an outage."""
    try:
        yield
    except Exception as error:
        # In a COPY, or when a pooler adds its error to the server's, psycopg raises other kinds.
        if connection.broken and not isinstance(error, _EXPLAINED):
            raise psycopg.OperationalError("the connection was lost") from error
        raise
