"""One turn with one team: look at it, run it if it is due, prune it, and book the next look."""

from dataclasses import replace
from datetime import datetime, timedelta

import structlog

from community_memory.communities.records import Run
from community_memory.detection.lease import Stopped
from community_memory.detection.run import run_window
from community_memory.errors import BadInput, NotFound, Unavailable
from community_memory.scheduling.policy import Start, Wait, decide
from community_memory.scheduling.queue import Turn
from community_memory.scheduling.retention import prune_team, read_retention
from community_memory.scheduling.standing import read_standing
from community_memory.telemetry.logs import get_logger

log = get_logger(__name__)

_REST_AFTER_ERROR = timedelta(minutes=1)


def take_turn(turn: Turn, uptime: timedelta) -> None:
    """Never raises: one team's trouble is no reason for a worker to leave the others."""
    lease = turn.lease
    with structlog.contextvars.bound_contextvars(team=lease.team.name), lease:
        try:
            wait = _look_and_run(turn, max(turn.queued_at, turn.now - uptime))
            lease.book_look(wait.check_at, wait.due_at)
        except Stopped:
            log.info("run.released")
        except NotFound:
            log.info("team.deleted")
        except Unavailable as error:
            log.warning("run.interrupted", reason=str(error))
        except BadInput as error:
            log.error("team.misconfigured", reason=str(error))
            lease.book_look(turn.now + _REST_AFTER_ERROR, turn.due_at)
        except Exception:
            log.exception("turn.failed")
            lease.book_look(turn.now + _REST_AFTER_ERROR, turn.due_at)


def _look_and_run(turn: Turn, ready_at: datetime) -> Wait:
    standing = read_standing(turn.lease.team)
    decision = decide(standing, ready_at)
    if isinstance(decision, Start):
        _run(turn, decision)
        standing = read_standing(turn.lease.team)
        decision = decide(standing, standing.now)
        if isinstance(decision, Start):
            # Even if it is due again at once, it goes to the back of the queue.
            decision = Wait(standing.now, standing.now)
    elif decision.due_at and decision.due_at <= standing.now:
        decision = replace(decision, due_at=min(decision.due_at, turn.due_at))
    more_to_prune = prune_team(turn.lease, read_retention(), standing.window.key)
    return replace(decision, check_at=standing.now) if more_to_prune else decision


def _run(turn: Turn, start: Start) -> None:
    run_log = log.bind(window=start.window_key)
    run_log.info("run.started", why=start.why)
    run = run_window(
        turn.lease, start.window_key, on_phase=lambda phase: run_log.debug("run.phase", phase=phase)
    )
    report = run_log.info if run.status == "completed" else run_log.warning
    report("run.ended", **_describe(run))


def _describe(run: Run) -> dict[str, object]:
    """Figures and codes only. A failure's reason may quote knowledge, so it stays with the run."""
    return {
        "run": run.run_id,
        "status": run.status,
        "mode": run.mode,
        "attempts": run.attempts,
        "sequence": run.source_change_sequence,
        "edges": run.edge_count,
        "communities": run.community_count,
        "seconds": run.duration_seconds,
        "peak_memory_mb": run.peak_memory_mb,
        "exceeded": (run.estimate or {}).get("exceeded"),
    }
