"""Replace a staged generation's deterministic summaries with the provider's.

The work goes in batches of read, call, write. No transaction is open while a request is in flight.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from community_memory.database.scope import Team, Transaction
from community_memory.settings.team import Settings
from community_memory.summaries.deterministic.generator import GENERATOR, Text
from community_memory.summaries.pending import (
    Pending,
    read_last_pause,
    read_pending,
    read_texts,
)
from community_memory.summaries.provider import cache
from community_memory.summaries.provider.contract import provenance, provider_generator
from community_memory.summaries.provider.endpoint import Endpoint
from community_memory.summaries.provider.outcomes import Answered, Fault
from community_memory.summaries.provider.questions import Query, read_queries
from community_memory.summaries.report import Report
from community_memory.summaries.store import Target, store_summaries

FIRST_BACKOFF_SECONDS = 300
MAX_BACKOFF_SECONDS = 86_400

_SETBACK = 8
_READ_BATCH = 200
# Enough that few lanes wait idle at a batch's end, and few enough that a crash loses little.
_CALLS_PER_LANE = 8


@dataclass(frozen=True, slots=True)
class Errand:
    """A pending community, its question, and what the cache knows of that."""

    community: Pending
    query: Query
    digest: str
    answer: Answered | None
    faults: int


def read_errands(
    tx: Transaction, generation: int, endpoint: Endpoint, pending: Sequence[Pending]
) -> list[Errand]:
    queries = read_queries(tx, generation, [community.lineage for community in pending])
    digests = {lineage: query.question.digest(endpoint) for lineage, query in queries.items()}
    answers, faults = cache.read_replies(tx, list(digests.values()))
    return [
        Errand(
            community,
            queries[community.lineage],
            digest,
            answers.get(digest),
            faults.get(digest, 0),
        )
        for community in pending
        if (digest := digests.get(community.lineage))
    ]


@dataclass(frozen=True, slots=True)
class Provision:
    """One attempt's dealings with the provider, which it adds to ``report``."""

    team: Team
    generation: int
    endpoint: Endpoint
    #: Called first in each writing transaction. It raises if the run may no longer write.
    fence: Callable[[Transaction], object]
    report: Report

    def reuse_answers(self) -> list[Pending]:
        """Apply the answers that the cache has, and give the communities that are left.

        Each fault sets a community further back. So one that always fails can't starve the rest,
        and the largest, which meet any outage first, are still near the front after it.
        """
        with self.team.transaction(snapshot=True) as tx:
            pending = read_pending(tx, self.generation, self.endpoint)
        faults: dict[Pending, int] = {}
        settled: set[Pending] = set()
        for errands in self._batches([c for c in pending if c.maybe_cached], _READ_BATCH):
            self._store(errands, {})
            faults |= {errand.community: errand.faults for errand in errands}
            settled |= {errand.community for errand in errands if errand.answer}
        left = (community for community in pending if community not in settled)
        place = {c: n + _SETBACK ** faults.get(c, 0) for n, c in enumerate(left)}
        return sorted(place, key=place.__getitem__)

    def ask(
        self,
        pending: Sequence[Pending],
        settings: Settings,
        *,
        seconds: float,
        cancelled: Callable[[], bool],
    ) -> None:
        """Ask about the communities in order, until the caps or the provider stop it."""
        try:
            from community_memory.summaries.provider.calls import Caller
        except ImportError:
            self.report.stopped = "not_installed"
            self.report.resume_after_seconds = MAX_BACKOFF_SECONDS
            return
        with self.team.transaction(snapshot=True) as tx:
            wait_seconds, last_pause = cache.retry_after_left(tx), read_last_pause(tx)
        caller = Caller(
            self.endpoint, settings, seconds=seconds, wait_seconds=wait_seconds, cancelled=cancelled
        )
        answered = False
        for errands in self._batches(pending, _CALLS_PER_LANE * settings.provider_concurrency):
            unanswered = [errand for errand in errands if not errand.answer]
            outcomes = caller.ask(list({errand.query.question: 0 for errand in unanswered}))
            ended = {
                e.digest: outcomes[q] for e in unanswered if (q := e.query.question) in outcomes
            }
            self._store(errands, ended)
            answered |= any(isinstance(outcome, Answered) for outcome in ended.values())
            if caller.stopped:
                break
        report = self.report
        report.calls, report.tokens, report.stopped = caller.calls, caller.tokens, caller.stopped
        report.resume_after_seconds = caller.wait_seconds
        if not answered:
            backoff = min(max(2 * last_pause, FIRST_BACKOFF_SECONDS), MAX_BACKOFF_SECONDS)
            report.resume_after_seconds = max(caller.wait_seconds, backoff)

    def _batches(self, pending: Sequence[Pending], size: int) -> Iterator[list[Errand]]:
        for start in range(0, len(pending), size):
            with self.team.transaction(snapshot=True) as tx:
                batch = pending[start : start + size]
                errands = read_errands(tx, self.generation, self.endpoint, batch)
            yield errands

    def _store(self, errands: Sequence[Errand], new: Mapping[str, Answered | Fault]) -> None:
        """Cache the new outcomes, and give each answered community its summary."""
        known = [(e, outcome) for e in errands if (outcome := e.answer or new.get(e.digest))]
        if not known:
            return
        texts: dict[int, Text] = {}
        rejected: dict[str, list[int]] = defaultdict(list)
        with self.team.transaction() as tx:
            self.fence(tx)
            for errand, outcome in known:
                lineage, anchor, _ = errand.community
                if not errand.answer:
                    cache.record_reply(tx, errand.digest, anchor, errand.query, outcome)
                if isinstance(outcome, Fault):
                    self.report.failures[outcome.reason] += 1
                elif isinstance(outcome.verdict, Text):
                    texts[lineage] = outcome.verdict
                    self.report.cached += errand.answer is not None
                    self.report.written += errand.answer is None
                else:
                    rejected[outcome.verdict].append(lineage)
                    self.report.failures[outcome.verdict] += 1
            target = Target(self.generation)
            store_summaries(tx, target, texts, provider_generator(self.endpoint))
            for reason, lineages in rejected.items():
                fallback = {"reason": reason, **provenance(self.endpoint)}
                kept = read_texts(tx, self.generation, lineages)
                store_summaries(tx, target, kept, {**GENERATOR, "fallback": fallback})
