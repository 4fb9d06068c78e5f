"""Write a revision under the run's own generation, which nobody reads until it is published."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from community_memory.communities.storage.tables import OMISSIONS, SUMMARIES, difference
from community_memory.database.arrays import Rows
from community_memory.database.scope import Transaction
from community_memory.detection.job import Job
from community_memory.detection.outcomes import Analysis
from community_memory.detection.publish.lineage import record_events
from community_memory.detection.publish.revision import Revision
from community_memory.summaries.deterministic.generator import GENERATOR, Text
from community_memory.summaries.store import store_summaries

# Small enough that a stop or a deadline is noticed soon, and no lock is held for long.
_PAGE_ROWS = 50_000
_CONNECTIONS = 2

Write = Callable[[Transaction], None]


@dataclass(frozen=True, slots=True)
class Draft:
    """A result that is ready to be staged."""

    analysis: Analysis
    revision: Revision
    omissions: Rows
    #: Gives the texts of the lineages that need new ones.
    describe: Callable[[Transaction], Mapping[int, Text]]
    #: Otherwise the summaries are made from memory, and needn't wait for the other rows.
    describe_reads_rows: bool


def stage(job: Job, draft: Draft) -> None:
    """Write the draft's rows and its summaries."""
    job.begin("stage")
    ends: list[Write] = []
    adds: list[Write] = []
    for delta in draft.revision.deltas:
        table = delta.table
        ends += [partial(table.end, generation=job.generation, rows=p) for p in _pages(delta.ended)]
        adds += [partial(table.add, target=job.target, rows=p) for p in _pages(delta.born)]
    # Ends come first: a row that an earlier attempt staged may have the key of a new one.
    first = partial(_begin_staging, job, draft)
    rows = sum(len(delta.ended) + len(delta.born) for delta in draft.revision.deltas)
    if job.locked or rows <= _PAGE_ROWS:
        _commit(job, first, *ends, *adds)
        job.begin("summarise")
        _summarise(job, draft)
        return

    _commit(job, first)
    with ThreadPoolExecutor(1, "summarising") as aside:
        early = None if draft.describe_reads_rows else aside.submit(_summarise, job, draft)
        _commit_side_by_side(job, ends)
        _commit_side_by_side(job, adds)
        job.begin("summarise")
        (early or aside.submit(_summarise, job, draft)).result()


def _begin_staging(job: Job, draft: Draft, tx: Transaction) -> None:
    job.note_staging(tx)
    omissions = difference(OMISSIONS, OMISSIONS.read(tx, job.generation), draft.omissions)
    OMISSIONS.end(tx, job.generation, omissions.ended)
    OMISSIONS.add(tx, job.target, omissions.born)
    SUMMARIES.end(tx, job.generation, draft.revision.descent.ended)
    if job.publishes:
        record_events(tx, job, draft.revision.descent)


def _summarise(job: Job, draft: Draft) -> None:
    with job.staging(fenced=False) as tx:
        texts = draft.describe(tx)
        # Only now: the server ends a fenced transaction that idles for as long as describing can.
        job.lease.fence(tx)
        store_summaries(tx, job.target, texts, GENERATOR)


def _commit(job: Job, *writes: Write) -> None:
    with job.staging() as tx:
        for write in writes:
            write(tx)


def _commit_side_by_side(job: Job, writes: list[Write]) -> None:
    """The server does the work, so threads are enough. An error cancels what hasn't started."""
    with ThreadPoolExecutor(_CONNECTIONS, "staging") as threads:
        list(threads.map(partial(_commit, job), writes))


def _pages(rows: Rows) -> list[Rows]:
    return [rows[start : start + _PAGE_ROWS] for start in range(0, len(rows), _PAGE_ROWS)]
