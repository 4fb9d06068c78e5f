"""Read vectors in a recall's own transaction."""

from typing import NamedTuple

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.search.meaning import cache
from community_memory.search.meaning.cache import Sought
from community_memory.search.meaning.codes import from_bytes
from community_memory.search.meaning.encoder import Vectors
from community_memory.search.state import KINDS, Kind, State

SQL = load_sql(__file__)


class Found(NamedTuple):
    """A record for each vector. A record with several texts comes several times."""

    records: list[tuple[Kind, int]]
    vectors: Vectors


def near(tx: Transaction, state: State, sought: Sought, *, records: int) -> Found:
    """The texts that are likely to be nearest, each with the newest ``records`` that have it."""
    numbers = sorted(cache.nearest(tx, state, sought))
    return _read(tx, "by_vector", len(sought[0][0]), numbers=numbers, each=records)


def of_records(tx: Transaction, kind: Kind, numbers: list[int], dimensions: int) -> Found:
    return _read(tx, "by_record", dimensions, kind=kind, numbers=numbers)


def of_predicates(
    tx: Transaction, numbers: list[int], dimensions: int
) -> tuple[dict[int, str], Found]:
    """The names of those that exist, and their vectors."""
    rows = tx.rows(SQL["predicates"], numbers=numbers)
    embedded = [row for row in rows if row.vector is not None]
    vectors = from_bytes([row.vector for row in embedded], dimensions)
    found = Found([("predicate", row.number) for row in embedded], vectors)
    return {row.number: row.name for row in rows}, found


def _read(tx: Transaction, statement: str, dimensions: int, **params: object) -> Found:
    cursor = tx.connection.cursor(binary=True)
    rows = cursor.execute(SQL[statement], {"team": tx.team.id, **params}).fetchall()
    vectors = from_bytes([vector for _, _, vector in rows], dimensions)
    return Found([(KINDS[kind], number) for kind, number, _ in rows], vectors)
