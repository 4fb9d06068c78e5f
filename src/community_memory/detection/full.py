"""A full run: count, stream the whole graph, and cluster it from nothing."""

from functools import partial

import numpy as np

from community_memory.clustering.sandbox import isolation
from community_memory.clustering.tree import Tree
from community_memory.communities.storage.hierarchy import read_stored
from community_memory.communities.storage.tables import MEMBERS, OMISSIONS, SOURCES
from community_memory.database.arrays import Rows
from community_memory.database.scope import Transaction
from community_memory.detection import budget
from community_memory.detection.job import Job
from community_memory.detection.outcomes import (
    Analysis,
    Failed,
    Findings,
    Halted,
    Moment,
    Size,
    TooLarge,
)
from community_memory.detection.publish.revision import After, Before, Revision, Unread, revise
from community_memory.detection.publish.stage import Draft
from community_memory.detection.snapshot import (
    collapse,
    read_moment,
    read_name_order,
    read_omissions,
    read_stored_citations,
    stream_citations,
)
from community_memory.detection.summarise import describe_graph


def draft_full(job: Job, reason: str | None, last_community_id: int) -> Draft | Halted:
    """``reason`` says why a refresh wouldn't do."""
    job.meter.mode = "full"
    job.begin("count")
    with job.reading() as tx:
        if job.replay:
            moment, refusal = (
                job.replay.analysis.moment,
                budget.admit(job, job.replay.analysis.size),
            )
        else:
            moment = read_moment(tx, job.request.valid_at)
            refusal = budget.count(tx, job, moment)
        job.meter.moment = moment
        if refusal:
            return refusal
        isolation.warm_up()
        job.begin("stream", tx)
        if job.replay:
            omissions = OMISSIONS.read(tx, job.replay.run_id)
            citations = read_stored_citations(tx, job.replay.run_id)
        else:
            omissions, citations = read_omissions(tx, moment), stream(tx, job, moment)
        entities = read_name_order(tx, citations["subject_id"], citations["object_id"])

    job.begin("cluster")
    snapshot = collapse(entities, citations, job.settings.max_edge_weight)
    del citations
    if refusal := budget.admit(job, snapshot.size):
        return refusal
    outcome = isolation.cluster(
        snapshot.graph, job.configuration, budget.limits(job), cancelled=job.lease.cancelled
    )
    hierarchy = budget.judge(job, outcome)
    if isinstance(hierarchy, TooLarge | Failed):
        return hierarchy

    anchors = entities[hierarchy.anchor], hierarchy.degree[hierarchy.anchor]
    after = After(hierarchy.tree, hierarchy.leaf_of, hierarchy.degree, *anchors)
    revision = revise(
        _read_everything(job),
        snapshot,
        after,
        Unread.nothing(after.tree),
        run_id=job.run_id,
        last=last_community_id,
    )
    found = findings(after.tree, snapshot.size, omissions, revision)
    analysis = Analysis(moment, snapshot.size, found, job.configuration.hash, "full", reason)
    # Every community is described afresh, so that the result owes nothing to earlier runs.
    describe = partial(
        describe_graph,
        parent=after.tree.parent,
        lineage_ids=revision.descent.lineages,
        entity_ids=entities,
        leaf_of=after.leaf_of,
        degree=after.degree,
        subject=snapshot.subject,
        predicate_id=snapshot.inputs["predicate_id"],
        object=snapshot.object,
    )
    return Draft(analysis, revision, omissions, describe, describe_reads_rows=False)


def unpublished_reason(job: Job) -> str:
    if job.replay:
        run_id = job.lease.team.ids.format("run", job.replay.run_id)
        return f"A trial on the snapshot of the current run, {run_id}."
    if job.request.valid_at is not None:
        return "An analysis of another time builds on no other run."
    return "A trial on today's snapshot, as no current run has stored one that it could use."


def stream(tx: Transaction, job: Job, moment: Moment) -> Rows:
    pages = []
    for page in stream_citations(tx, moment, job.settings.max_edge_weight):
        pages.append(page)
        job.check(tx)
    return np.concatenate(pages)


def findings(tree: Tree, size: Size, omissions: Rows, revision: Revision) -> Findings:
    """The figures of a result, as if it were a full run's."""
    unresolved = omissions[~omissions["resolved"]]
    return Findings(
        community_count=len(tree.parent),
        modularity=tree.modularity,
        unplaced_entities=size.node_count - int(tree.size[tree.level == 0].sum()),
        omitted_conflicts=len(np.unique(unresolved["conflict_id"])),
        omitted_relationships=len(unresolved),
        full_modularity=tree.modularity,
        changes_since_full=0,
        last_community_id=revision.last_community_id,
    )


def _read_everything(job: Job) -> Before:
    """Even a full run keeps the lineages that it can, and writes only the rows that differ."""
    with job.reading() as tx:
        stored = read_stored(tx, job.generation)
        return Before(stored, MEMBERS.read(tx, job.generation), SOURCES.read(tx, job.generation))
