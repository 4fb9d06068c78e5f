"""Renew communities that have only aged out, for a reader that has no worker to do it.

Unlike ``detect``, this never queues, clusters or calls a provider. It does nothing instead.
"""

import uuid
from contextlib import ExitStack
from dataclasses import replace

from community_memory.communities.freshness import read_current
from community_memory.communities.runs import read_run
from community_memory.communities.storage.prune import prune
from community_memory.database.scope import Team, Transaction
from community_memory.detection.claim import claim
from community_memory.detection.job import Job, Request
from community_memory.detection.lease import acquire
from community_memory.detection.outcomes import Moment
from community_memory.detection.publish.finish import complete
from community_memory.detection.snapshot import read_moment
from community_memory.settings.team import read_settings


def renew_if_unchanged(team: Team) -> None:
    """Raises ``LockNotAvailable`` if a write is in progress."""
    with ExitStack() as until_committed:
        # The team's lock is held from the check to the publication, so no write comes between.
        with team.transaction() as tx:
            tx.set_local(lock_timeout="100ms")
            tx.lock_team()
            moment = _unchanged_moment(tx)
            if moment is None or (lease := acquire(team)) is None:
                return
            until_committed.enter_context(lease)
            tx.set_local(lock_timeout=0)
            lease.fence(tx)
            job = claim(lease, Request(str(uuid.uuid4())), None)
            assert isinstance(job, Job) and job.base is not None
            complete(tx, job, replace(job.base, moment=moment))
        with lease.transaction() as tx:
            prune(tx)


def _unchanged_moment(tx: Transaction) -> Moment | None:
    """The present, if age is all that is wrong with the current run."""
    current = read_current(tx, read_settings(tx))
    if current is None or current.all_stale != "too_old" or current.freshness.changes_behind:
        return None
    then, now = read_moment(tx, read_run(tx, current.run.number).valid_at), read_moment(tx)
    return now if then.valid_at <= now.valid_at and then.holds_at(now) else None
