"""Send reads to streaming replicas, but only to one that has replayed the team's latest write."""

import functools
import itertools
import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

import psycopg
from psycopg.conninfo import make_conninfo

from community_memory.database.connections.plans import Plans
from community_memory.database.connections.pool import Pool
from community_memory.database.connections.session import parse_url
from community_memory.database.deadlines import current_deadline
from community_memory.database.ids import TeamId
from community_memory.database.stamps import Stamp, read_stamp
from community_memory.errors import BadInput, Unavailable

P = ParamSpec("P")
T = TypeVar("T")

READ_DATABASE_URL = "COMMUNITY_MEMORY_READ_DATABASE_URL"

#: How long a read waits for a replica to connect, to answer or to grant a lock.
PATIENCE_SECONDS = 1.0
#: How long one that has failed is left alone.
REST_SECONDS = 10.0

_BETWEEN_URLS = re.compile(r"[,\s]+(?=postgres(?:ql)?://)")
_FAILURES = (Unavailable, psycopg.Error)


@dataclass(slots=True)
class _Read:
    """One call of a function that may use replicas."""

    #: The primary's, read once for all the call's transactions.
    stamps: dict[tuple["Replicas", TeamId], Stamp | None] = field(default_factory=dict)
    #: Once on the primary it stays there, so that it never sees an earlier state after a later.
    on_primary: bool = False
    interrupted: bool = False


_read: ContextVar[_Read | None] = ContextVar("read", default=None)


def replica_read(function: Callable[P, T]) -> Callable[P, T]:
    """Let replicas serve the snapshot transactions of a function, which must be safe to repeat.

    If a replica fails part of the way through, the function is called again on the primary. Don't
    use it where leases are read: their renewals aren't stamped.
    """

    @functools.wraps(function)
    def routed(*args: P.args, **kwargs: P.kwargs) -> T:
        if _read.get() is not None:
            return function(*args, **kwargs)
        token = _read.set(read := _Read())
        try:
            first, second = _twice(function, args, kwargs)
            try:
                result = first()
            except _FAILURES:
                if not read.interrupted:
                    raise
            else:
                # The function may have caught the failure, and given less than it could.
                if not read.interrupted:
                    return result
            return second()
        finally:
            _read.reset(token)

    return routed


def _twice(
    function: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> list[Callable[[], T]]:
    """Two equal calls. Each has its own copy of an iterator, which the first would use up."""

    def copies(value: Any) -> tuple[Any, ...]:
        return itertools.tee(value) if isinstance(value, Iterator) else (value, value)

    positional = [copies(value) for value in args]
    named = {name: copies(value) for name, value in kwargs.items()}
    return [
        functools.partial(
            function,
            *(pair[call] for pair in positional),
            **{name: pair[call] for name, pair in named.items()},
        )
        for call in (0, 1)
    ]


def replica_urls(text: str) -> list[str]:
    """One for each server, from any number of URLs that each name any number of hosts."""
    urls = []
    for url in filter(None, _BETWEEN_URLS.split(text)):
        options = parse_url(url, READ_DATABASE_URL)
        lists = {n: options[n].split(",") for n in ("host", "hostaddr", "port") if n in options}
        count = max(map(len, lists.values()), default=1)
        if any(len(values) not in (1, count) for values in lists.values()):
            raise BadInput(f"{READ_DATABASE_URL} must give one port, or one for each host.")
        for place in range(count):
            server = {name: values[place % len(values)] for name, values in lists.items()}
            urls.append(make_conninfo(url, **server))
    return urls


@dataclass(slots=True)
class _Replica:
    number: int
    pool: Pool
    resting_until: float = 0.0


class Replicas:
    """They take turns. Any that is behind or out of reach is passed over."""

    def __init__(self, primary: Pool, urls: list[str], pool_size: int) -> None:
        self._primary = primary
        self._replicas = [
            _Replica(number, Pool(url, pool_size, patience_seconds=PATIENCE_SECONDS))
            for number, url in enumerate(urls, 1)
        ]
        self._turns = itertools.count()

    def close(self) -> None:
        for replica in self._replicas:
            replica.pool.close()

    def note_write(self, team: TeamId) -> None:
        """A function that has written must go on to read what it wrote."""
        if read := _read.get():
            read.stamps.pop((self, team), None)

    @contextmanager
    def snapshot(self, team: TeamId, plans: Plans) -> Iterator[psycopg.Connection[Any]]:
        """A read-only transaction: on a replica inside ``replica_read``, or else on the primary."""
        read = _read.get()
        if read is not None and not read.on_primary:
            awake = [each for each in self._replicas if each.resting_until <= time.monotonic()]
            if awake and (wanted := self._primarys_stamp(read, team)):
                with _noting_interruption(read), ExitStack() as stack:
                    if connection := self._first_current(stack, awake, team, wanted, plans):
                        yield connection
                        return
            read.on_primary = True
        with self._primary.begin(team=team, snapshot=True, plans=plans) as connection:
            yield connection

    def _first_current(
        self, stack: ExitStack, awake: list[_Replica], team: TeamId, wanted: Stamp, plans: Plans
    ) -> psycopg.Connection[Any] | None:
        first = next(self._turns) % len(awake)
        for replica in awake[first:] + awake[:first]:
            try:
                with ExitStack() as attempt:
                    begun = replica.pool.begin(team=team, snapshot=True, plans=plans)
                    connection = attempt.enter_context(begun)
                    # In the snapshot that the caller will read from.
                    if wanted.matches(read_stamp(connection)):
                        stack.enter_context(attempt.pop_all())
                        return connection
            except _FAILURES:
                current_deadline().check()  # A request that is out of time is no replica's fault.
                replica.resting_until = time.monotonic() + REST_SECONDS
                logging.getLogger(__name__).warning(
                    "Replica %d can't be used. For the reason, run: community-memory doctor",
                    replica.number,
                )
        return None

    def _primarys_stamp(self, read: _Read, team: TeamId) -> Stamp | None:
        if (self, team) not in read.stamps:
            with self._primary.begin(team=team, snapshot=True, plans=Plans.KEPT) as connection:
                read.stamps[self, team] = read_stamp(connection)
        return read.stamps[self, team]


@contextmanager
def _noting_interruption(read: _Read) -> Iterator[None]:
    try:
        yield
    except psycopg.errors.QueryCanceled:
        raise  # It ran out of its own time, as it would on the primary.
    except _FAILURES:
        read.interrupted = read.on_primary = True
        raise
