"""Keep the search index in step with names, values and evidence. Callers hold the team's lock."""

from collections.abc import Iterable, Iterator
from typing import Literal

from community_memory.database import audit
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.search.chunks import without_chunks
from community_memory.search.words import terms

SQL = load_sql(__file__)

Kind = Literal["entity", "predicate", "relationship"]

_NAMES_PER_PAGE = 20_000
_TEXTS_PER_PAGE = 500
_TERMS_PER_BATCH = 100_000


def reindex(team: Team) -> None:
    """Rebuild a team's search index, and with it every community's search document.

    Recall keeps using the old index until the new one is whole. Writers wait.
    """
    with team.transaction() as tx:
        tx.lock_team()
        tx.run(SQL["clear"])
        index_new(tx, entities_above=0, predicates_above=0)
        _add(tx, "relationship", tx.pages(SQL["all_relationship_texts"], _TEXTS_PER_PAGE))
        audit.record(tx, "search.reindex", team.name)


def index_new(tx: Transaction, *, entities_above: int, predicates_above: int) -> None:
    """Index the entities and predicates that a write has just numbered."""
    names = tx.pages(SQL["entities_above"], _NAMES_PER_PAGE, above=entities_above)
    for batch in _batches(names):
        tx.run(SQL["add_new"], kind="entity", **batch)
    _add(tx, "predicate", [tx.rows(SQL["predicates_above"], above=predicates_above)])


def index_entities(tx: Transaction, numbers: Iterable[int]) -> None:
    """Index these entities' names. Doing so again changes nothing."""
    _add(tx, "entity", _texts(tx, "entity", list(numbers)))


def index_relationships(tx: Transaction, numbers: Iterable[int]) -> None:
    """Index these relationships' values and evidence. Doing so again changes nothing."""
    _add(tx, "relationship", _texts(tx, "relationship", list(numbers)))


def unindex(
    tx: Transaction,
    *,
    entities: Iterable[int] = (),
    predicates: Iterable[int] = (),
    relationships: Iterable[int] = (),
) -> None:
    """Forget these records' terms. Call it while their text, which finds the terms, is stored."""
    _remove(tx, "entity", list(entities))
    _remove(tx, "predicate", list(predicates))
    _remove(tx, "relationship", list(relationships))


def _add(tx: Transaction, kind: Kind, pages: Iterable[list[tuple[int, str]]]) -> None:
    for batch in _batches(pages):
        tx.run(SQL["add"], kind=kind, **batch)


def _remove(tx: Transaction, kind: Kind, numbers: list[int]) -> None:
    for batch in _batches(_texts(tx, kind, numbers)):
        tx.run(SQL["remove"], kind=kind, **batch)


def _texts(tx: Transaction, kind: Kind, numbers: list[int]) -> Iterator[list[tuple[int, str]]]:
    if numbers:
        yield from tx.pages(SQL[f"{kind}_texts"], _TEXTS_PER_PAGE, numbers=numbers)


def _batches(pages: Iterable[list[tuple[int, str]]]) -> Iterator[dict[str, str]]:
    """Texts as parameters for the statements: a line each, with a space between terms.

    No term holds white space, and two strings cost a tenth as much to send as arrays of terms.
    """
    numbers: list[str] = []
    lines: list[str] = []
    size = 0
    for page in pages:
        for number, text in page:
            if found := terms(without_chunks(text)):
                numbers.append(str(number))
                lines.append(" ".join(found))
                size += len(found)
            if size >= _TERMS_PER_BATCH:
                yield {"numbers": " ".join(numbers), "lines": "\n".join(lines)}
                numbers, lines, size = [], [], 0
    if numbers:
        yield {"numbers": " ".join(numbers), "lines": "\n".join(lines)}
