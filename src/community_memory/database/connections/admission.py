"""Share a process's connections among teams, so that a team that is stuck delays no other.

Whoever waits here holds no connection.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from community_memory.database.deadlines import Deadline, current_deadline
from community_memory.database.ids import TeamId

#: Of the pool's 16. Its writers may have half, which leaves the rest for its reads.
CONNECTIONS_PER_TEAM = 12
WRITERS_PER_TEAM = 6

# So many writers, of one team and of all teams, may start without asking if their lock is free.
# That saves a query, and keeps them in PostgreSQL's own queue beside other processes' writers.
_UNASKED_PER_TEAM = 2
_UNASKED = 4
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 0.5


class Admission:
    def __init__(self) -> None:
        self._connections = _Lines(CONNECTIONS_PER_TEAM)
        self._next_writer = _Lines(1)
        self._changed = threading.Condition()
        self._writers = Counter[TeamId]()
        self._inside: set[tuple[int, TeamId]] = set()

    @contextmanager
    def admitted(self, team: TeamId, is_locked: Callable[[], bool] | None) -> Iterator[None]:
        """Wait until the team may have a connection. A writer gives a way to see its lock."""
        holder = (threading.get_ident(), team)
        if holder in self._inside:
            # Those ahead of it in the line may be waiting for this thread's outer transaction.
            yield
            return
        deadline = current_deadline()
        with ExitStack() as stack:
            if is_locked is not None:
                with deadline.waiting_for_lock(), self._next_writer.place(team, deadline):
                    self._add_writer(team, is_locked, deadline)
                    stack.callback(self._remove_writer, team)
            stack.enter_context(self._connections.place(team, deadline))
            self._inside.add(holder)
            stack.callback(self._inside.remove, holder)
            yield

    def _add_writer(self, team: TeamId, is_locked: Callable[[], bool], deadline: Deadline) -> None:
        def has_room() -> bool:
            return self._writers[team] < _UNASKED_PER_TEAM and self._writers.total() < _UNASKED

        # Behind its own team's writers, a place usually comes sooner than an answer would.
        pause = _FIRST_PAUSE_SECONDS if self._writers[team] else 0.0
        is_free = False
        while True:
            with self._changed:
                if is_free or self._changed.wait_for(has_room, min(pause, deadline.seconds_left())):
                    self._writers[team] += 1
                    return
            deadline.check()
            is_free = self._writers[team] < WRITERS_PER_TEAM and not is_locked()
            pause = min(2 * pause or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)

    def _remove_writer(self, team: TeamId) -> None:
        with self._changed:
            self._writers -= Counter([team])
            self._changed.notify_all()


class _Lines:
    """For each team, a semaphore that serves in order of arrival, and is dropped when unused."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._lock = threading.Lock()
        self._lines: dict[TeamId, list[threading.Event]] = {}

    @contextmanager
    def place(self, team: TeamId, deadline: Deadline) -> Iterator[None]:
        turn = threading.Event()
        with self._lock:
            line = self._lines.setdefault(team, [])
            line.append(turn)
            must_wait = len(line) > self._places
        try:
            if must_wait and not turn.wait(deadline.timeout()):
                raise deadline.error()
            yield
        finally:
            with self._lock:
                line.remove(turn)
                if len(line) >= self._places:
                    line[self._places - 1].set()
                elif not line:
                    del self._lines[team]
