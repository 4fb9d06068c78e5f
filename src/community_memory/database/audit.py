"""The record of system mode and of operators' actions. It holds no knowledge."""

from __future__ import annotations

import os
import socket
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from community_memory.database.scope import Queries, Team, Transaction
from community_memory.database.statements import load_sql

if TYPE_CHECKING:
    from community_memory.database.connection import Database

SQL = load_sql(__file__)

SYSTEM_USES_KEPT_DAYS = 90

#: Who is acting. A door that authenticates sets it to the key's ID.
actor: ContextVar[str | None] = ContextVar("actor", default=None)


@dataclass(frozen=True, slots=True)
class Entry:
    at: datetime
    #: None for system mode.
    team: str | None
    actor: str
    action: str
    target: str
    #: System mode is counted by the hour, for each process and purpose.
    uses: int


def record(tx: Transaction, action: str, target: str = "") -> None:
    """Note an operator's action in its own transaction. ``target`` is an ID or a setting."""
    tx.run(SQL["record"], actor=actor.get() or _process(), action=action, target=target)


def record_system_use(queries: Queries, purpose: str) -> None:
    # A row for each process: on a shared row, one that is paused would block all the others.
    if queries.value(SQL["record_system_use"], actor=_process(), action=purpose) == 1:
        queries.run(SQL["prune_system_uses"], days=SYSTEM_USES_KEPT_DAYS)


def team_entries(team: Team, *, since: datetime | None, limit: int) -> list[Entry]:
    """The operators' actions in one team, newest first."""
    with team.transaction(snapshot=True) as tx:
        rows = tx.rows(SQL["of_team"], name=team.name, since=since, limit=limit)
    return [Entry(*row) for row in rows]


def deployment_entries(
    database: Database, *, only_system: bool, since: datetime | None, limit: int
) -> list[Entry]:
    """Every use of system mode and every team's actions, deleted teams' too, newest first."""
    with database.system("read the audit record") as queries:
        rows = queries.rows(SQL["of_deployment"], only_system=only_system, since=since, limit=limit)
    return [Entry(*row) for row in rows]


def _process() -> str:
    return f"uid {os.getuid()} on {socket.gethostname()}, process {os.getpid()}"
