"""Find a team's communities: one run, from its claim to its outcome."""

import logging
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import partial

import psycopg

from community_memory.communities.records import Run
from community_memory.communities.runs import read_run
from community_memory.communities.storage.prune import prune
from community_memory.database.scope import Team
from community_memory.detection.claim import claim
from community_memory.detection.job import Job, Request
from community_memory.detection.lease import Lease, Stopped, wait_for_lease
from community_memory.detection.meter import Overdue
from community_memory.detection.outcomes import Completed, Failed, Outcome
from community_memory.detection.publish.catch_up import attempt_until_published
from community_memory.detection.publish.finish import give_up
from community_memory.detection.trials import check_trial
from community_memory.errors import NotFound, Unavailable
from community_memory.knowledge.text import parse_time, require_name

_log = logging.getLogger(__name__)


def detect(
    team: Team,
    *,
    full: bool = False,
    valid_at: datetime | date | str | None = None,
    window_key: str | None = None,
    trial: Mapping[str, object] | None = None,
    call_provider: bool = True,
    on_phase: Callable[[str], None] | None = None,
) -> Run:
    """Bring the team's communities up to date, after waiting for any run in progress.

    The result's ``status`` says how the run ended: only ``completed`` replaces anything.

    - ``full`` clusters from nothing, where a refresh would otherwise do.
    - ``valid_at`` analyses another time, and ``trial`` tries other settings on the current run's
      snapshot. Such a run is stored but never published.
    - A ``window_key`` that already has its outcome gives that run, so a retry is safe.
    - Without ``call_provider``, provider summaries that aren't cached are left pending.
    - ``on_phase`` is told ``waiting``, and each phase's name as it starts.
    """
    if trial:
        check_trial(trial)
    request = Request(
        window_key=str(uuid.uuid4())
        if window_key is None
        else require_name(window_key, "window key"),
        full=full,
        valid_at=parse_time(valid_at, "valid_at"),
        trial=trial,
        call_provider=call_provider,
    )
    with wait_for_lease(team, partial(on_phase, "waiting") if on_phase else None) as lease:
        return _run(lease, request, on_phase)


def run_window(
    lease: Lease, window_key: str, *, on_phase: Callable[[str], None] | None = None
) -> Run:
    """A worker's run. ``Stopped`` and ``Unavailable`` leave it running, for a retry to resume."""
    return _run(lease, Request(window_key), on_phase)


def _run(lease: Lease, request: Request, on_phase: Callable[[str], None] | None) -> Run:
    job = claim(lease, request, on_phase)
    if isinstance(job, Run):
        return job
    outcome = _outcome(job)
    if not isinstance(outcome, Completed):
        with lease.transaction() as tx:
            give_up(tx, job, outcome)
            return read_run(tx, job.run_id)
    # The outcome stands whatever happens now, and the next run can prune as well as this one.
    with suppress(Unavailable), lease.transaction() as tx:
        prune(tx)
        return read_run(tx, job.run_id)
    with lease.team.transaction(snapshot=True) as tx:
        return read_run(tx, job.run_id)


def _outcome(job: Job) -> Outcome:
    try:
        return attempt_until_published(job)
    except (Overdue, psycopg.errors.QueryCanceled):
        return job.meter.overrun() or Failed("The database cancelled one of the run's statements.")
    except (Stopped, Unavailable, NotFound):
        raise
    except KeyboardInterrupt:
        with suppress(Unavailable), job.lease.transaction() as tx:
            give_up(tx, job, Failed("The run was interrupted."))
        raise
    except Exception as error:
        # Its message may quote knowledge, so the run records only its kind.
        _log.exception("A run failed unexpectedly.")
        return Failed(f"An unexpected {type(error).__name__} stopped the run. See the log.")
