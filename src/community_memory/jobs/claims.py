"""A worker's hold on one job. It lapses unless renewed, and then another worker takes the job."""

import uuid
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from psycopg.types.json import Jsonb

from community_memory.administration.uploads import KEPT_FOR
from community_memory.database.connection import Database
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import Sql, load_sql
from community_memory.database.teams import team_from_row
from community_memory.files.imports import ImportReport
from community_memory.files.report import FileReport
from community_memory.jobs.uploads import ImportFailure

SQL = load_sql(__file__)

HELD_FOR = timedelta(seconds=15)

_COUNTS_LOST = "The rows were stored, but the worker stopped before it could record their counts."
_UNCOUNTED = ImportReport(0, 0, 0, 0, 0, files=(FileReport("upload", "", {}, (_COUNTS_LOST,)),))


@dataclass(slots=True, eq=False)
class Claim:
    """Each method does nothing if the job has passed to another worker."""

    team: Team
    import_id: str
    holder: uuid.UUID
    #: The job has ended, and is claimed only so that its record can be removed.
    ended: bool
    read_bytes: int = 0
    lost: bool = False

    def start(self) -> Any:
        """Count an attempt, and give the job's row."""
        return self._while_held(SQL["start"], HELD_FOR)

    def renew(self) -> None:
        self._while_held(SQL["note_progress"], HELD_FOR, read_bytes=self.read_bytes)

    def release(self) -> None:
        """Put the job back, as if this attempt had never been made."""
        self._while_held(SQL["release"], timedelta(0))
        self.lost = True

    def note_stored(self, tx: Transaction) -> bool:
        """Give the job a report in the import's own transaction. ``end`` then fills it in."""
        if held := self._hold(tx, HELD_FOR):
            tx.run(SQL["note_stored"], id=self.import_id, report=Jsonb(asdict(_UNCOUNTED)))
        return held

    def end(self, outcome: ImportReport | ImportFailure) -> None:
        failure = outcome if isinstance(outcome, ImportFailure) else None
        self._while_held(
            SQL["end"],
            KEPT_FOR,
            report=None if failure else Jsonb(asdict(outcome)),
            code=failure and failure.code,
            message=failure and failure.message,
        )

    def forget(self) -> None:
        self._while_held(SQL["forget"], HELD_FOR)

    def _while_held(self, statement: Sql, due_in: timedelta, **params: object) -> Any:
        with self.team.transaction(urgent=True) as tx:
            if self._hold(tx, due_in):
                return tx.row(statement, id=self.import_id, **params)
        self.lost = True
        return None

    def _hold(self, tx: Transaction, due_in: timedelta) -> bool:
        return bool(tx.run(SQL["hold"], id=self.import_id, holder=self.holder, due_in=due_in))


def claim_next(database: Database) -> Claim | None:
    """The job that has been due for longest, of those that are first in their team's line."""
    holder = uuid.uuid4()
    with database.system("schedule imports") as queries:
        row = queries.row(SQL["claim"], holder=holder, due_in=HELD_FOR)
    return row and Claim(team_from_row(database, row), row.import_id, holder, row.ended)
