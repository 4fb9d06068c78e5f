"""Claim a window: find its outcome, resume its dead attempt, or start its run."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar

from psycopg.types.json import Jsonb

from community_memory.clustering.contract import Configuration
from community_memory.communities.records import Run
from community_memory.communities.runs import read_run
from community_memory.communities.storage.prune import discard
from community_memory.database.ids import RunId
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.detection.job import Job, Replay, Request
from community_memory.detection.lease import Lease
from community_memory.detection.meter import Meter
from community_memory.detection.outcomes import Analysis, Findings, Moment, Size
from community_memory.settings.team import chosen_settings, resolve_settings
from community_memory.summaries.report import carried_over

SQL = load_sql(__file__)

#: A run that kills each process that takes it must not be taken for ever.
MAX_DEAD_ATTEMPTS = 5

_Record = TypeVar("_Record", Moment, Size, Findings)


def claim(lease: Lease, request: Request, on_phase: Callable[[str], None] | None) -> Job | Run:
    """The window's run: to be done, or as it ended."""
    with lease.transaction() as tx:
        settings = resolve_settings({**chosen_settings(tx), **(request.trial or {})})
        _clear_dead_runs(tx, request.window_key)
        configuration = Configuration.of(settings)
        contract = configuration.contract(
            max_memory_mb=settings.max_memory_mb, timeout_seconds=settings.timeout_seconds
        )
        row = tx.row(
            SQL["start"],
            window_key=request.window_key,
            purpose=request.purpose,
            valid_at=request.valid_at,
            algorithm=Jsonb(contract),
            configuration_hash=configuration.hash,
        )
        if row is None:
            return read_run(tx, tx.value(SQL["by_window"], window_key=request.window_key))
        current = tx.row(SQL["current"])
    meter = Meter(settings, on_phase)
    job = Job(lease, RunId(row.run_id), request, settings, meter, row.last_community_id)
    if current is None or request.valid_at is not None:
        return job
    analysis = _renewal(current, row.last_community_id)
    if job.publishes:
        return replace(job, base=analysis)
    # Stored weights are capped, so they can't tell what a higher cap would have given.
    if settings.max_edge_weight > current.algorithm["max_edge_weight"]:
        return job
    return replace(job, replay=Replay(RunId(current.run_id), analysis))


def _renewal(row: Any, last_community_id: int) -> Analysis:
    """The current run's analysis, which the new run's generation starts out as."""
    return Analysis(
        moment=_record(Moment, row),
        size=_record(Size, row),
        findings=replace(_record(Findings, row), last_community_id=last_community_id),
        configuration_hash=row.configuration_hash,
        mode="renewal",
        reason=None,
        summaries=carried_over(row.summaries),
    )


def _clear_dead_runs(tx: Transaction, window_key: str) -> None:
    """We hold the lease, so nobody is working on a run that still says that it is running."""
    for dead in tx.rows(SQL["running"]):
        discard(tx, dead.run_id)
        if dead.window_key != window_key:
            tx.run(SQL["give_up"], run=dead.run_id, reason="The run was interrupted.")
        elif dead.attempts >= MAX_DEAD_ATTEMPTS:
            reason = f"The run was interrupted {dead.attempts} times."
            tx.run(SQL["give_up"], run=dead.run_id, reason=reason)


def _record(kind: type[_Record], row: Any) -> _Record:
    return kind(**{field.name: getattr(row, field.name) for field in fields(kind)})
