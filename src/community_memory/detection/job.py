"""A claimed run in progress: what was asked for, and the transactions that it may use."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from community_memory.clustering.contract import Configuration
from community_memory.database.ids import RunId
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.detection.lease import Lease
from community_memory.detection.meter import Meter, Overdue, Phase
from community_memory.detection.outcomes import Analysis
from community_memory.settings.team import Settings
from community_memory.summaries.store import Target

SQL = load_sql(__file__)

# The planner knows nothing of a team's size, so it must not be left to spill a sort by surprise.
_WORK_MEMORY = "64MB"


@dataclass(frozen=True, slots=True)
class Request:
    window_key: str
    full: bool = False
    valid_at: datetime | None = None
    #: Settings to try in place of the team's.
    trial: Mapping[str, object] | None = None
    call_provider: bool = True

    @property
    def purpose(self) -> Literal["publish", "valid_at", "trial"]:
        if self.trial is not None:
            return "trial"
        return "publish" if self.valid_at is None else "valid_at"


@dataclass(frozen=True, slots=True)
class Replay:
    run_id: RunId
    analysis: Analysis


@dataclass(frozen=True, slots=True)
class Job:
    lease: Lease
    run_id: RunId
    request: Request
    settings: Settings
    meter: Meter
    #: The last number that any run gave to a community.
    last_community_id: int
    #: The current run's analysis, as this run would renew it, if it is to follow that run.
    base: Analysis | None = None
    #: The run whose stored inputs a trial reads, in place of the team's knowledge.
    replay: Replay | None = None
    #: While the team's lock is held, everything happens in the transaction that holds it.
    locked: Transaction | None = None

    @property
    def publishes(self) -> bool:
        return self.request.purpose == "publish"

    @property
    def generation(self) -> int:
        return self.run_id if self.publishes else -self.run_id

    @property
    def target(self) -> Target:
        """The life of the rows that it writes."""
        return Target(self.generation, None if self.publishes else self.generation + 1)

    @property
    def configuration(self) -> Configuration:
        return Configuration.of(self.settings)

    def begin(self, phase: Phase, tx: Transaction | None = None) -> None:
        self.check()
        self.meter.begin(phase)
        self.check(tx)

    def check(self, tx: Transaction | None = None) -> None:
        """Raise if the run must stop. Otherwise limit ``tx``'s statements to the time left."""
        self.lease.check()
        seconds = self.meter.seconds_left()
        if seconds <= 0:
            raise Overdue
        if tx is not None:
            tx.set_local(statement_timeout=math.ceil(seconds * 1_000), work_mem=_WORK_MEMORY)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """A transaction that sees one snapshot throughout."""
        if self.locked:
            yield self.locked
            return
        with self.lease.team.transaction(snapshot=True) as tx:
            self.lease.tie(tx)
            self.check(tx)
            yield tx

    @contextmanager
    def staging(self, *, fenced: bool = True) -> Iterator[Transaction]:
        """A transaction for result rows. If it isn't fenced, fence it before the first write."""
        if self.locked:
            yield self.locked
            return
        with (self.lease if fenced else self.lease.team).transaction() as tx:
            if not fenced:
                self.lease.tie(tx)
            self.check(tx)
            yield tx

    def note_staging(self, tx: Transaction) -> None:
        """Call before the first result row commits, so that a dead run's rows are looked for."""
        tx.run(SQL["note_staging"], run=self.run_id)

    @contextmanager
    def locking(self) -> Iterator[Transaction]:
        """A fenced transaction that holds the team's lock, and so keeps its writers waiting."""
        with self.lease.team.transaction() as tx:
            self.check(tx)
            self.lease.fence(tx, lock_team=True)
            yield tx
