"""A refresh: bring stored communities up to date from the change log, or say why it won't do."""

from dataclasses import dataclass, replace
from functools import partial

from community_memory.clustering.incremental.region import Widen
from community_memory.clustering.sandbox import isolation
from community_memory.clustering.tree import sizes
from community_memory.communities.storage.hierarchy import read_stored
from community_memory.database.scope import Transaction
from community_memory.detection import budget
from community_memory.detection.full import findings
from community_memory.detection.job import Job
from community_memory.detection.outcomes import Analysis, Failed, Halted, Moment, Size, TooLarge
from community_memory.detection.publish.revision import revise
from community_memory.detection.publish.stage import Draft
from community_memory.detection.refresh.region import Changes, Reach, read_changes, read_excerpt
from community_memory.detection.refresh.surroundings import read_unread, with_anchors
from community_memory.detection.snapshot import read_moment, read_omissions
from community_memory.summaries.provider.material import describe_stored

#: Shares of the inputs. From the first, reading the whole graph is quicker than probing for a part.
WHOLE_GRAPH_SHARE = 0.001
LARGE_CHANGE_SHARE = 0.25
WORN_SHARE = 0.5
#: How far modularity may fall below the last full run's.
MAX_MODULARITY_LOSS = 0.05
#: Up to this many changes are never large, nor enough to wear a result, however small the graph.
FEW_CHANGES = 30
# A longer log is judged unread, though some of its changes may give no edge.
_LONG_LOG = 100_000


@dataclass(frozen=True, slots=True)
class Rebuild:
    """Only a full run will do."""

    reason: str


def draft_refresh(job: Job, previous: Analysis) -> Draft | Analysis | Rebuild | Halted:
    """Gives ``previous``, renewed, if its input still stands."""
    job.begin("count")
    with job.reading() as tx:
        moment = job.meter.moment = read_moment(tx)
        if moment.valid_at < previous.moment.valid_at:
            return Rebuild("The database's clock has gone back since the last run.")
        if previous.moment.holds_at(moment):
            job.meter.mode = previous.mode
            return budget.admit(job, previous.size) or replace(previous, moment=moment)

        logged = moment.source_change_sequence - previous.moment.source_change_sequence
        if logged > _LONG_LOG and (rebuild := _too_many(job, previous, logged)):
            return rebuild
        changes = read_changes(tx, previous.moment, moment)
        if changes.purged:
            return Rebuild("Knowledge has been purged since the last run.")
        if rebuild := _too_many(job, previous, len(changes.relationships)):
            return rebuild
        job.meter.mode = "full" if previous.mode == "full" else "refresh"
        isolation.warm_up()
        job.begin("stream", tx)
        return _draft(tx, job, previous, moment, changes)


def _draft(
    tx: Transaction, job: Job, previous: Analysis, moment: Moment, changes: Changes
) -> Draft | Rebuild | Halted:
    stored = previous.stored or read_stored(tx, job.generation)
    changed = len(changes.relationships)
    narrow = job.locked or changed < WHOLE_GRAPH_SHARE * previous.size.input_count
    reach = Reach.around(tx, job, changes) if narrow else None
    while True:
        excerpt = read_excerpt(tx, job, moment, stored, changes, reach)
        size = _grown(previous.size, excerpt.growth)
        if refusal := budget.admit(job, size):
            return refusal
        job.begin("cluster")
        arguments = (stored.tree, excerpt.region, job.configuration, budget.limits(job))
        result = budget.judge(job, isolation.refresh(*arguments, cancelled=job.lease.cancelled))
        if isinstance(result, TooLarge | Failed):
            return result
        if not isinstance(result, Widen):
            break
        job.begin("stream", tx)
        reach = reach and reach.widened(tx, job, excerpt, result)

    since_full = previous.findings.changes_since_full + changed
    full_modularity = previous.findings.full_modularity
    loss = (full_modularity or 0) - (result.tree.modularity or 0)
    if since_full > FEW_CHANGES and loss > MAX_MODULARITY_LOSS and not job.locked:
        return Rebuild(f"Modularity has drifted {loss:.3f} below the last full run's.")

    job.check(tx)
    omissions = read_omissions(tx, moment)
    unread = read_unread(tx, job, excerpt, result)
    after = with_anchors(tx, job, excerpt, result)
    last = previous.findings.last_community_id
    revision = revise(excerpt.before, excerpt.snapshot, after, unread, run_id=job.run_id, last=last)
    found = replace(
        findings(result.tree, size, omissions, revision),
        full_modularity=full_modularity,
        changes_since_full=since_full,
    )
    renamed = sizes(result.tree.parent, result.leaf_of[excerpt.snapshot.nodes(changes.renamed)]) > 0
    reworded = revision.descent.lineages[revision.altered | renamed].tolist()
    mode = job.meter.mode
    reason = previous.reason if mode == "full" else "Few enough changes to build on the last run."
    return Draft(
        replace(previous, moment=moment, size=size, findings=found, mode=mode, reason=reason),
        revision,
        omissions,
        partial(describe_stored, generation=job.generation, lineages=reworded),
        describe_reads_rows=True,
    )


def _too_many(job: Job, previous: Analysis, changes: int) -> Rebuild | None:
    if job.locked:
        return None  # There is no time for a full run now. The next run can be one.
    inputs, since_full = previous.size.input_count, previous.findings.changes_since_full + changes
    if changes > max(FEW_CHANGES, LARGE_CHANGE_SHARE * inputs):
        return Rebuild(f"The change is large: {changes:,} changes to {inputs:,} inputs.")
    if since_full > max(FEW_CHANGES, WORN_SHARE * inputs):
        return Rebuild(f"Quality may have drifted over {since_full:,} changes since a full run.")
    return None


def _grown(size: Size, growth: Size) -> Size:
    return Size(
        size.node_count + growth.node_count,
        size.edge_count + growth.edge_count,
        size.input_count + growth.input_count,
    )
