"""Delete expired request IDs and, where the deployment asks, other old records."""

from dataclasses import dataclass
from datetime import timedelta

from community_memory import variables
from community_memory.database.connection import Database
from community_memory.database.scope import Team
from community_memory.database.statements import load_sql
from community_memory.detection.lease import Lease
from community_memory.knowledge.statements import requests
from community_memory.telemetry.counters import count_runs

SQL = load_sql(__file__)

#: One step deletes no more than this from a table, so that a backlog holds up no run.
BATCH_ROWS = 20_000
_MOST_DAYS = 36_500


@dataclass(frozen=True, slots=True)
class Retention:
    """How long each kind of record is kept. None is for ever."""

    changes: timedelta | None
    runs: timedelta | None
    audit: timedelta | None


def read_retention() -> Retention:
    return Retention(
        changes=_age("COMMUNITY_MEMORY_KEEP_CHANGES_DAYS"),
        runs=_age("COMMUNITY_MEMORY_KEEP_RUNS_DAYS"),
        audit=_age("COMMUNITY_MEMORY_KEEP_AUDIT_DAYS"),
    )


def prune_team(lease: Lease, retention: Retention, window_key: str) -> bool:
    """Delete a batch of the team's old records. Gives whether there may be more."""
    changes = runs = 0
    with lease.transaction() as tx:
        requests.prune(tx)
        if retention.changes is not None:
            changes = tx.run(SQL["changes"], age=retention.changes, batch=BATCH_ROWS)
        if retention.runs is not None:
            count_runs(tx)  # The metrics must have counted a run before it goes.
            runs = tx.run(SQL["runs"], age=retention.runs, batch=BATCH_ROWS, window_key=window_key)
    return BATCH_ROWS in (changes, runs)


def prune_audit(database: Database, retention: Retention, team: Team | None) -> bool:
    """Delete a batch of old entries, of one team or of all. Gives whether there may be more."""
    if retention.audit is None:
        return False
    with database.system("prune the audit record") as queries:
        only = team.id if team else None
        deleted = queries.run(SQL["audit"], age=retention.audit, batch=BATCH_ROWS, only=only)
    return deleted == BATCH_ROWS


def _age(variable: str) -> timedelta | None:
    if not variables.text(variable):
        return None
    return timedelta(days=variables.number(variable, default=0, least=0, most=_MOST_DAYS))
