"""The record of system mode and of operators' actions. It holds no knowledge."""

import os
import socket
from contextvars import ContextVar

from community_memory.database.scope import Queries, Transaction
from community_memory.database.statements import load_sql

SQL = load_sql(__file__)

#: Who is acting. A door that authenticates sets it to the key's ID.
actor: ContextVar[str | None] = ContextVar("actor", default=None)


def record(tx: Transaction, action: str, target: str = "") -> None:
    """Note an operator's action in its own transaction. ``target`` is an ID or a setting."""
    tx.run(SQL["record"], actor=actor.get() or _process(), action=action, target=target)


def record_system_use(queries: Queries, purpose: str) -> None:
    queries.run(SQL["record_system_use"], actor=_process(), action=purpose)


def _process() -> str:
    return f"uid {os.getuid()} on {socket.gethostname()}, process {os.getpid()}"
