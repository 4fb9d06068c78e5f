"""The run's summarise step: give each new community its title and summary.

Every community first gets a deterministic one, so whatever a provider does, it has one to keep.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from community_memory.clustering.graph import Ints
from community_memory.database.scope import Team, Transaction
from community_memory.settings.team import Settings
from community_memory.summaries.deterministic.generator import (
    GENERATOR,
    LEAVES_OF_PARENT,
    Outline,
    Text,
)
from community_memory.summaries.deterministic.portraits import Leaves
from community_memory.summaries.deterministic.vocabulary import describe
from community_memory.summaries.pending import count_pending, outdated_lineages
from community_memory.summaries.provider.contract import provider_generator
from community_memory.summaries.provider.generator import Provision
from community_memory.summaries.provider.material import describe_stored
from community_memory.summaries.report import Report, team_endpoint
from community_memory.summaries.store import Target, store_summaries

# However slow the provider is, the run keeps the rest of its time to publish in.
_PROVIDER_SHARE_OF_TIME_LEFT = 0.5


def describe_graph(
    tx: Transaction,
    *,
    parent: Ints,
    lineage_ids: Ints,
    entity_ids: Ints,
    leaf_of: Ints,
    degree: Ints,
    subject: Ints,
    predicate_id: Ints,
    object: Ints,
) -> dict[int, Text]:
    """A text for each lineage of a graph that is held whole in memory. It only reads.

    Communities and nodes come in canonical order. ``subject`` and ``object`` are nodes.
    """
    if not len(parent):
        return {}
    leaves = Leaves(len(parent), entity_ids, leaf_of, subject, predicate_id, object)
    outlines = dict(zip(lineage_ids.tolist(), _outlines(parent, leaf_of, degree), strict=True))
    return describe(tx, leaves, outlines, taken_titles=())


def upgrade_summaries(
    team: Team,
    generation: int,
    settings: Settings,
    *,
    previous: Report | None,
    fence: Callable[[Transaction], object],
    seconds_left: float,
    cancelled: Callable[[], bool],
    call_provider: bool = True,
) -> Report:
    """Bring a staged generation's summaries up to the team's generator, as far as the caps allow.

    Call it with no transaction open. ``previous`` is the report of the run's last attempt. Only
    the first attempt calls the provider: a retry reuses its answers, and leaves the rest pending.
    """
    endpoint = team_endpoint(settings)
    generator = provider_generator(endpoint) if endpoint else GENERATOR
    report = previous or Report(generator)
    keep: dict[str, object] | None = None
    if settings.summary_generator == "provider":
        # A process with no provider of its own leaves other processes' summaries as they are.
        keep = provider_generator(endpoint) if endpoint else {"kind": "provider"}
        report.stopped = report.stopped if endpoint else "not_configured"
    # Described before the fence goes up, as a fenced transaction may not sit idle for long.
    with team.transaction(snapshot=True) as tx:
        texts = describe_stored(tx, generation, outdated_lineages(tx, generation, keep=keep))
    if texts:
        with team.transaction() as tx:
            fence(tx)
            store_summaries(tx, Target(generation), texts, GENERATOR)
    if endpoint:
        # The first attempt has counted what a retry finds in the cache.
        provision = Provision(
            team, generation, endpoint, fence, Report(generator) if previous else report
        )
        pending = provision.reuse_answers()
        if pending and call_provider and previous is None:
            seconds = min(
                settings.provider_max_seconds, seconds_left * _PROVIDER_SHARE_OF_TIME_LEFT
            )
            provision.ask(pending, settings, seconds=seconds, cancelled=cancelled)
    if settings.summary_generator == "deterministic":
        return report
    with team.transaction(snapshot=True) as tx:
        return recount_summaries(tx, generation, settings, report)


def recount_summaries(
    tx: Transaction, generation: int, settings: Settings, report: Report
) -> Report:
    """The report, with the provider summaries that are now pending."""
    if settings.summary_generator == "deterministic":
        return report
    return replace(report, pending=count_pending(tx, generation, team_endpoint(settings)))


def _outlines(parent: Ints, leaf_of: Ints, degree: Ints) -> list[Outline]:
    placed = np.flatnonzero(leaf_of >= 0)
    leaf_by_rank = leaf_of[placed[np.argsort(-degree[placed], kind="stable")]]
    leaves, first_seen = np.unique(leaf_by_rank, return_index=True)
    sizes = np.bincount(leaf_by_rank, minlength=len(parent)).tolist()
    parents = parent.tolist()
    for child in reversed(range(len(parents))):
        if parents[child] >= 0:
            sizes[parents[child]] += sizes[child]

    # Leaves come by their anchors' rank, so the first to reach a community holds its anchor.
    told_by: list[list[int]] = [[] for _ in parents]
    for leaf in leaves[np.argsort(first_seen)].tolist():
        community = leaf
        while community >= 0:
            told_by[community].append(leaf)
            if len(told_by[community]) > 1:
                break
            community = parents[community]
    has_children = set(parents)
    return [
        Outline(size, community not in has_children, told_by[community][:LEAVES_OF_PARENT])
        for community, size in enumerate(sizes)
    ]
