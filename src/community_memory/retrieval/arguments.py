"""Check what a caller asks for, and find the entities that it names."""

from collections.abc import Iterable

from community_memory.database.scope import Transaction
from community_memory.errors import BadInput
from community_memory.knowledge.read import MOST_NAMESAKES, find_entities
from community_memory.knowledge.text import clean_text
from community_memory.retrieval.records import MAX_ENTITIES, MAX_LIMIT, MAX_QUERY_CHARS


def check_query(query: object) -> str:
    if isinstance(query, str) and len(query) > MAX_QUERY_CHARS:
        raise BadInput(f"The query is longer than the limit of {MAX_QUERY_CHARS:,} characters.")
    return clean_text(query, "query") or ""


def check_entities(entities: Iterable[str]) -> list[str]:
    """One name given without a list around it means that name, and not its letters."""
    texts = [entities] if isinstance(entities, str) else list(entities or ())
    if len(texts) > MAX_ENTITIES:
        raise BadInput(f"{len(texts):,} entities are more than the limit of {MAX_ENTITIES}.")
    cleaned = [clean_text(text, "entity") or "" for text in texts]
    if not all(cleaned):
        raise BadInput("An entity can't be blank. Give its ID, its key or its name.")
    return cleaned


def check_slots(slots: object, label: str, *, least: int) -> None:
    if type(slots) is not int or not least <= slots <= MAX_LIMIT:
        raise BadInput(f"{label} must be a whole number from {least} to {MAX_LIMIT}.")


def check_value_chars(most: object) -> None:
    if most is not None and (type(most) is not int or most < 1):
        raise BadInput("max_value_chars must be a whole number, 1 or more.")


def find_all(tx: Transaction, texts: list[str]) -> list[int]:
    """In the order given. An unknown entity matches nothing, as an unknown word does."""
    found: dict[int, None] = {}
    for text in dict.fromkeys(texts):
        found |= dict.fromkeys(find_entities(tx, text))
        if len(found) >= MOST_NAMESAKES:
            break
    return list(found)[:MOST_NAMESAKES]
