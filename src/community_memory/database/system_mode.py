"""Count the uses of system mode, in which a transaction sees across teams."""

import os
import socket

from community_memory.database.connections.queries import Queries
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

USES_KEPT_DAYS = 90


def record_use(queries: Queries, purpose: str) -> None:
    """Needs a transaction of its own, which it keeps from waiting for the disk or a standby."""
    # A row for each process: on a shared row, one that is paused would block all the others.
    if queries.value(SQL["record_use"], actor=this_process(), action=purpose) == 1:
        queries.run(SQL["prune_uses"], days=USES_KEPT_DAYS)


def this_process() -> str:
    """How the audit record names an actor that has no key."""
    return f"uid {os.getuid()} on {socket.gethostname()}, process {os.getpid()}"
