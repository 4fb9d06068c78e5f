"""A pooled connection: it opens a transaction in one round trip, and can keep statements' plans.

Planning an index probe costs more than running it. Nothing relies on what a connection keeps, and
behind a pooler it keeps nothing.
"""

import time
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

import psycopg
from psycopg.rows import namedtuple_row

from community_memory.database.connections import session
from community_memory.database.statements import Sql, load_sql

SQL = load_sql(__file__)

#: Any index suits a table that is nearly empty, so a plan mustn't long outlive its tables' sizes.
PLAN_SECONDS = 60.0


class Plans(Enum):
    """How a transaction's statements are planned."""

    ANY = auto()
    #: As index probes alone.
    PROBES = auto()
    #: As probes, and once for any arguments. So no plan can choose an index by an optional
    #: condition, such as ``x IS NULL OR column = x``. A statement must name the columns that it
    #: gives, as a migration may add more to a table.
    KEPT = auto()


class PlanningConnection(psycopg.Connection[Any]):
    """In autocommit mode, or psycopg would spend a round trip on a BEGIN of its own."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.on_primary = True
        self._is_direct: bool | None = None
        self._planned_at = 0.0
        # Only arguments that are bound here can go with several statements in one message.
        self._opener = psycopg.ClientCursor(self)
        self._cursors: dict[Sql, psycopg.Cursor[Any]] = {}

    def begin(self, scope: Mapping[str, object], *, snapshot: bool, plans: Plans) -> None:
        self.prepare_threshold = None
        begin_snapshot = "begin_snapshot_on_primary" if self.on_primary else "begin_snapshot"
        message = [session.SQL[begin_snapshot if snapshot else "begin"]]
        message.append(session.SQL["enter_scope"])
        with session.noticing_cancellation():
            is_direct = self._reaches_server_directly()
            keeps = is_direct and plans is Plans.KEPT
            if not is_direct:
                message.append(session.SQL["set_constants"])
            if plans is not Plans.ANY:
                message.append(SQL["probes_only"])
            if keeps:
                message.append(SQL["generic_plans"])
            if keeps and time.monotonic() - self._planned_at > PLAN_SECONDS:
                message.append(SQL["discard"])
                self._planned_at = time.monotonic()
            self._opener.execute("".join(message), scope)
        if keeps:
            # From its second use, by when psycopg has seen that a statement can be kept.
            self.prepare_threshold = 1

    def cursor_for(self, sql: Sql) -> psycopg.Cursor[Any] | None:
        """While plans are kept, so is a cursor, which then needn't look up its types again."""
        if self.prepare_threshold is None:
            return None
        if sql not in self._cursors:
            self._cursors[sql] = self.cursor(row_factory=namedtuple_row)
        return self._cursors[sql]

    def forget_results(self) -> None:
        """Or a kept cursor would hold a name or a vector long after its purge."""
        for cursor in self._cursors.values():
            if cursor.pgresult is not None:
                cursor.pgresult.clear()

    def plan_afresh(self, plans: Plans) -> None:
        """Keep no more plans in this transaction."""
        self.prepare_threshold = None
        self.execute(SQL["plan_afresh"] + (SQL["any_scan"] if plans is Plans.ANY else ""))

    def _reaches_server_directly(self) -> bool:
        """A pooler that shares the server's processes has to give each client a made-up ID."""
        if self._is_direct is None:
            is_direct = self.execute(SQL["process"]).fetchone() == (self.info.backend_pid,)
            if is_direct:
                self.execute(session.SQL["set_constants"], {"local": False})
            self._is_direct = is_direct
        return self._is_direct
