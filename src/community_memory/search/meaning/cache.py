"""Each process's copy of the teams' sign bits, from which the nearest vectors are shortlisted.

Comparing bits takes a few milliseconds for a million texts, with no extension in the database. The
copy only proposes: whatever it finds is read again in the recall's own transaction.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from community_memory import variables
from community_memory.database.connection import Database
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.search.meaning.codes import to_signs
from community_memory.search.meaning.models import Vectors
from community_memory.search.state import State

SQL = load_sql(__file__)

#: Each vector to search for, with how many to find.
Sought = list[tuple[Vectors, int]]

_VECTORS_PER_PAGE = 32_768
# What Python spends on a team, beside its arrays.
_OVERHEAD_BYTES = 1_000


@dataclass(frozen=True, slots=True)
class _Page:
    numbers: NDArray[np.int64]
    #: A row for each 64 dimensions, and a column for each vector.
    signs: NDArray[np.uint64]


@dataclass(frozen=True, slots=True)
class _Copy:
    epoch: int
    last_vector: int
    pages: tuple[_Page, ...]

    @property
    def size(self) -> int:
        return _OVERHEAD_BYTES + sum(p.numbers.nbytes + p.signs.nbytes for p in self.pages)


# By database and team, the least recently used first.
_copies: OrderedDict[tuple[str, int], _Copy] = OrderedDict()
_erasures_seen: dict[str, int] = {}
_lock = threading.Lock()


def nearest(tx: Transaction, state: State, sought: Sought) -> set[int]:
    """The numbers of the vectors that are likely to be nearest."""
    targets, counts = to_signs(np.stack([v for v, _ in sought])), [count for _, count in sought]
    found: list[list[tuple[NDArray[np.uint16], NDArray[np.int64]]]] = [[] for _ in targets]
    for page in _pages(tx, state, targets.shape[1]):
        for target, count, best in zip(targets, counts, found, strict=True):
            distances = np.zeros(len(page.numbers), np.uint16)
            for row, bits in zip(page.signs, target, strict=True):
                distances += np.bitwise_count(row ^ bits)
            best.append(_least(distances, page.numbers, count))
    shortlist: set[int] = set()
    for count, best in zip(counts, found, strict=True) if found[0] else ():
        distances, numbers = map(np.concatenate, zip(*best, strict=True))
        shortlist.update(_least(distances, numbers, count)[1].tolist())
    return shortlist


def drop_erased(database: Database, erasures: int | None) -> None:
    """Drop the copy of each team that has had a purge, or has been deleted, since the last call."""
    with _lock:
        held = {key: copy.epoch for key, copy in _copies.items() if key[0] == database.url}
    if not held:
        return
    if erasures is None:
        with database.begin() as connection:
            [(erasures,)] = connection.execute(SQL["erasures"])
    if _erasures_seen.get(database.url) != erasures:
        with database.system("check cached vectors") as queries:
            current = set(queries.column(SQL["epochs"], teams=[team for _, team in held]))
        with _lock:
            for key in (key for key, epoch in held.items() if epoch not in current):
                _copies.pop(key, None)
            # A copy that another thread has kept meanwhile hasn't been checked.
            if all(key in held for key in _copies if key[0] == database.url):
                _erasures_seen[database.url] = erasures


def cached_bytes() -> int:
    with _lock:
        return sum(copy.size for copy in _copies.values())


def _least(
    distances: NDArray[np.uint16], numbers: NDArray[np.int64], count: int
) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
    if len(numbers) <= count:
        return distances, numbers
    near = np.flatnonzero(distances <= np.partition(distances, count)[count])
    # Stable, so that a tie gives the same vectors in every process.
    near = near[np.argsort(distances[near], kind="stable")[:count]]
    return distances[near], numbers[near]


def _pages(tx: Transaction, state: State, rows: int) -> Iterator[_Page]:
    """A team too large for the whole cache keeps what fits, and reads the rest each time."""
    key = (tx.team.database.url, tx.team.id)
    with _lock:
        copy = _copies.get(key)
        if copy is None or copy.epoch != state.epoch:
            _copies.pop(key, None)
            copy = _Copy(state.epoch, 0, ())
        else:
            _copies.move_to_end(key)
    yield from copy.pages
    kept, room = copy, _budget_bytes() - copy.size
    for after in range(copy.last_vector, state.last_vector, _VECTORS_PER_PAGE):
        upto = min(after + _VECTORS_PER_PAGE, state.last_vector)
        page = _read(tx, after, upto, rows)
        yield page
        room -= page.numbers.nbytes + page.signs.nbytes
        if room >= 0:
            kept = _Copy(state.epoch, upto, _appended(kept.pages, page))
    if kept is not copy:
        _keep(key, kept, state.erasures or 0)


def _read(tx: Transaction, after: int, upto: int, rows: int) -> _Page:
    cursor = tx.connection.cursor(binary=True)
    [(numbers, signs)] = cursor.execute(
        SQL["signs"], {"team": tx.team.id, "after": after, "upto": upto}
    )
    by_vector = np.frombuffer(signs or b"", np.uint64).reshape(-1, rows)
    return _Page(np.frombuffer(numbers or b"", ">i8").astype(np.int64), by_vector.T.copy())


def _appended(pages: tuple[_Page, ...], new: _Page) -> tuple[_Page, ...]:
    """Small pages are joined, or a team of many small writes would have a page for each."""
    if not pages or len(pages[-1].numbers) + len(new.numbers) > _VECTORS_PER_PAGE:
        return (*pages, new)
    *earlier, last = pages
    return (
        *earlier,
        _Page(np.hstack([last.numbers, new.numbers]), np.hstack([last.signs, new.signs])),
    )


def _keep(key: tuple[str, int], copy: _Copy, erasures: int) -> None:
    with _lock:
        _copies[key] = copy
        # If there has been an erasure since this copy was read, the next request checks it.
        _erasures_seen[key[0]] = min(erasures, _erasures_seen.get(key[0], erasures))
        excess = sum(each.size for each in _copies.values()) - _budget_bytes()
        while excess > 0:
            excess -= _copies.popitem(last=False)[1].size


def _budget_bytes() -> int:
    megabytes = variables.number(
        "COMMUNITY_MEMORY_MEANING_CACHE_MB", default=256, least=0, most=10**6
    )
    return int(megabytes * 2**20)
