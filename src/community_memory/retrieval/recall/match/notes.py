"""Find the notes that name an entity. A note is a value, so no link leads to it."""

from collections.abc import Sequence

from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.records import NOTE
from community_memory.retrieval.recall.view import Candidate, View
from community_memory.search.words import terms, words

SQL = load_sql(__file__)

_ENTITIES = 8
_TEXTS_SCANNED = 1_000
_NOTES = 64
_CHARS_READ = 20_000


def notes_naming(view: View, entities: Sequence[int]) -> list[Candidate]:
    """Those whose text has the words of one of the first few entities' names, side by side."""
    predicate = view.tx.value(SQL["predicate"], folded=NOTE) if entities else None
    if predicate is None:
        return []
    found = []
    for entity in read_entities(view.tx, entities[:_ENTITIES]).values():
        rows = view.rows(
            SQL["with_terms"],
            terms=sorted(terms(entity.name), key=lambda term: (-len(term), term)),
            predicate=predicate,
            scanned=_TEXTS_SCANNED,
            notes=_NOTES,
            chars=_CHARS_READ,
        )
        found += [Candidate(*row) for *row, text in rows if _spelt(entity.name) in _spelt(text)]
    return found


def _spelt(text: str) -> str:
    return "".join(f" {word.term} " for word in words(text))
