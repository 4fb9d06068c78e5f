"""Read, at one moment, everything that decides whether a team needs a run."""

import itertools
from datetime import datetime
from typing import Any

from community_memory.clustering.contract import Configuration
from community_memory.communities.freshness import Current, any_stale, read_current
from community_memory.database.scope import Team, Transaction, deleted
from community_memory.database.statements import load_sql
from community_memory.scheduling.policy import Failing, Published, Standing, TooLarge
from community_memory.scheduling.windows import window_at
from community_memory.settings.team import Settings, read_settings
from community_memory.summaries.report import summaries_due_at

SQL = load_sql(__file__)

# Enough failures in a row to reach the longest backoff from the shortest window.
_RECENT_RUNS = 16
_MOST_BOUNDARIES = 10_000
_TIME_BUDGETS = ("timeout_seconds", "stream_timeout_seconds")


def read_standing(team: Team) -> Standing:
    with team.transaction(snapshot=True) as tx:
        row = tx.row(SQL["team"])
        if row is None:
            raise deleted(team)
        settings = read_settings(tx)
        current = read_current(tx, settings)
        after = current.run.number if current else 0
        recent = tx.rows(SQL["recent_runs"], after=after, limit=_RECENT_RUNS)
        window = window_at(row.now, team.ids.token, settings)
        unfinished = tx.rows(SQL["unfinished"])
        resumable = next(
            (run for run in unfinished if run.queued or run.purpose == "publish"), None
        )
        return Standing(
            now=row.now,
            settings=settings,
            window=window,
            window_used=tx.value(SQL["window_used"], key=window.key),
            empty=row.change_sequence == 0 and not current,
            resumable=resumable.window_key if resumable else None,
            queued=resumable is not None and resumable.attempts == 0,
            littered=bool(unfinished),
            published=_published(tx, row, current, settings) if current else None,
            setback=_setback(tx, row.now, recent, settings),
        )


def _published(tx: Transaction, row: Any, current: Current, settings: Settings) -> Published:
    limit = min(settings.min_changes, _MOST_BOUNDARIES)
    boundaries = tx.column(SQL["boundaries"], after=row.valid_at, limit=limit)
    passed = [at for at in boundaries if at <= row.now]
    changes = current.freshness.changes_behind + len(passed)
    # Past min_changes the team is due anyway, and looking for what is stale isn't free.
    worth_asking = 0 < changes < settings.min_changes
    return Published(
        completed_at=current.run.completed_at,
        of_nothing=current.run.sequence == 0,
        changes=changes,
        first_change_at=min(filter(None, [row.first_change_at, *passed[:1]]), default=None),
        next_boundary_at=next((at for at in boundaries if at > row.now), None),
        stale=current.all_stale == "configuration_changed"
        or (worth_asking and any_stale(tx, current)),
        summaries_due_at=summaries_due_at(row.summaries, settings, current.run.completed_at),
    )


def _setback(
    tx: Transaction, now: datetime, recent: list[Any], settings: Settings
) -> Failing | TooLarge | None:
    outcomes = [run for run in recent if run.purpose == "publish" and run.status != "running"]
    if not outcomes or outcomes[0].configuration_hash != Configuration.of(settings).hash:
        return None
    last = outcomes[0]
    if last.status == "failed":
        failures = itertools.takewhile(lambda run: run.status == "failed", outcomes)
        return Failing(last.completed_at, len(list(failures)))
    if last.status != "too_large":
        return None
    budget = last.estimate["exceeded"]
    if getattr(settings, budget) > last.estimate[budget]:
        return None
    since = {"sequence": last.source_change_sequence, "valid_at": last.valid_at}
    if tx.value(SQL["input_lost"], now=now, **since):
        return None
    return TooLarge(last.completed_at, out_of_time=budget in _TIME_BUDGETS)
