"""Run now: a run can take minutes, so it goes on in a thread after the request is answered."""

import contextvars
import threading

import community_memory as cm
from community_memory.database.deadlines import deadline
from community_memory.telemetry.logs import get_logger

log = get_logger(__name__)

_lock = threading.Lock()
_threads: dict[cm.Team, threading.Thread] = {}


def start_run(team: cm.Team, *, full: bool, wait_seconds: float) -> None:
    """Start a run, unless this process already has one under way for the team."""
    with _lock:
        if (thread := _threads.get(team)) is None:
            # A daemon, so that the server can stop. The next run then takes over the lease.
            work = contextvars.copy_context().run
            thread = threading.Thread(target=work, args=(_run, team, full), daemon=True)
            _threads[team] = thread
            thread.start()
    thread.join(wait_seconds)


def under_way(team: cm.Team) -> bool:
    """True also while the run waits for its turn, and so has no record yet."""
    return team in _threads


def _run(team: cm.Team, full: bool) -> None:
    try:
        with deadline(None):  # The request's deadline came along with its context.
            cm.detect(team, full=full)
    except cm.CommunityMemoryError as error:
        log.warning("portal.run_failed", team=team.name, code=error.code)
    finally:
        with _lock:
            del _threads[team]
