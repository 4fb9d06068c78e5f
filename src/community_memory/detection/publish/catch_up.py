"""The run itself: count, stream, cluster, stage, summarise and publish, until one attempt holds."""

from dataclasses import replace

import psycopg

from community_memory.communities.storage.hierarchy import stored_from
from community_memory.database.scope import Transaction
from community_memory.detection.full import draft_full, unpublished_reason
from community_memory.detection.job import Job
from community_memory.detection.meter import Overdue
from community_memory.detection.outcomes import Analysis, Halted, Outcome, Stale
from community_memory.detection.publish.finish import complete, publish
from community_memory.detection.publish.stage import Draft, stage
from community_memory.detection.refresh.update import Rebuild, draft_refresh
from community_memory.detection.snapshot import read_moment
from community_memory.detection.summarise import recount_summaries, upgrade_summaries
from community_memory.summaries.report import Report, summaries_outdated

MAX_ATTEMPTS = 3
#: The last attempt may hold the team's lock for this long, to apply up to this many changes.
LOCK_SECONDS = 5
LOCKED_CHANGES = 500
_NARROWING_ROUNDS = 5


def attempt_until_published(job: Job) -> Outcome:
    """Each attempt starts from what the last one staged, so each has less to do."""
    staged, report, cause = job.base, None, ""
    for job.meter.attempts in range(1, MAX_ATTEMPTS + 1):
        last_chance = job.meter.attempts == MAX_ATTEMPTS
        analysis = _close_in(job, staged) if last_chance else _analyse(job, staged)
        if not isinstance(analysis, Analysis):
            return analysis
        staged, report = _summarise(job, analysis, report)
        outcome = _catch_up(job, staged, report) if last_chance else publish(job, staged)
        if not isinstance(outcome, Stale):
            return outcome
        cause = outcome.reason
    return Stale(f"All {MAX_ATTEMPTS} attempts were stale. {cause}")


def _analyse(job: Job, previous: Analysis | None) -> Analysis | Halted:
    """Make the run's generation reflect the team as it is now, by the least work that will do."""
    draft = _plan(job, previous)
    if isinstance(draft, Rebuild):
        last = previous.findings.last_community_id if previous else job.last_community_id
        draft = draft_full(job, draft.reason, last)
    if not isinstance(draft, Draft):
        return draft
    stage(job, draft)
    stored = stored_from(draft.revision.communities, draft.revision.links)
    return replace(draft.analysis, stored=stored)


def _plan(job: Job, previous: Analysis | None) -> Draft | Analysis | Rebuild | Halted:
    if not job.publishes:
        return Rebuild(unpublished_reason(job))
    if previous is None:
        return Rebuild("This is the team's first result.")
    if job.request.full and previous.mode != "full":
        return Rebuild("A full run was asked for.")
    if previous.configuration_hash != job.configuration.hash:
        return Rebuild("The algorithm or its configuration has changed.")
    return draft_refresh(job, previous)


def _summarise(
    job: Job, analysis: Analysis, report: Report | None
) -> tuple[Analysis, Report | None]:
    """Go beyond the staged summaries, if the team's generator is another or is a provider."""
    renews = analysis.mode == "renewal"
    if not job.publishes or (renews and not summaries_outdated(analysis.summaries, job.settings)):
        return analysis, report
    if renews:
        job.begin("summarise")
        analysis = replace(analysis, mode="summaries")
        job.meter.mode = analysis.mode

    def fence(tx: Transaction) -> None:
        job.lease.fence(tx)
        job.note_staging(tx)

    report = upgrade_summaries(
        job.lease.team,
        job.generation,
        job.settings,
        previous=report,
        fence=fence,
        seconds_left=job.meter.seconds_left(),
        cancelled=job.lease.cancelled,
        call_provider=job.request.call_provider,
    )
    return replace(analysis, summaries=report.as_json()), report


def _close_in(job: Job, previous: Analysis | None) -> Analysis | Halted:
    """Refresh for as long as that halves the backlog, to leave little to do under the lock."""
    backlog = None
    for _ in range(_NARROWING_ROUNDS):
        analysis = _analyse(job, previous)
        if not isinstance(analysis, Analysis):
            break
        with job.reading() as tx:
            behind = _changes_behind(tx, analysis)
        if behind == 0 or (backlog is not None and 2 * behind > backlog):
            break
        previous, backlog = analysis, behind
    return analysis


def _catch_up(job: Job, analysis: Analysis, report: Report | None) -> Outcome:
    """Keep the writers out, apply their last few changes, and publish."""
    job.begin("publish")
    seconds = min(LOCK_SECONDS, job.lease.seconds)
    try:
        with job.locking() as tx:
            if (behind := _changes_behind(tx, analysis)) > LOCKED_CHANGES:
                return Stale(
                    f"Writes came too fast: the last attempt was {behind:,} changes behind."
                )
            job.meter.cut_off(seconds)
            locked = replace(job, locked=tx)
            locked.check(tx)
            draft = draft_refresh(locked, analysis)
            if isinstance(draft, Rebuild):
                return Stale(draft.reason)
            if isinstance(draft, Draft):
                stage(locked, draft)
                draft = draft.analysis
            if not isinstance(draft, Analysis):
                return draft
            locked.begin("publish", tx)
            if report:
                report = recount_summaries(tx, job.generation, job.settings, report)
                draft = replace(draft, summaries=report.as_json())
            return complete(tx, job, draft)
    except (Overdue, psycopg.errors.QueryCanceled):
        if job.meter.overrun():
            raise
        return Stale(f"The last changes took over {seconds} s to apply, with writers waiting.")
    finally:
        job.meter.cut_off()


def _changes_behind(tx: Transaction, analysis: Analysis) -> int:
    return read_moment(tx).source_change_sequence - analysis.moment.source_change_sequence
