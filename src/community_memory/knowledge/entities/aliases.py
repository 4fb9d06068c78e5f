"""An entity's other names: those that it had before, and those of entities merged into it."""

from collections.abc import Iterable

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.records import Entity

SQL = load_sql(__file__)


def read_merged_into(tx: Transaction, numbers: Iterable[int]) -> dict[int, Entity]:
    """For each of these that is an alias, the entity that it stands for."""
    targets = dict(tx.rows(SQL["targets"], numbers=list(numbers)))
    entities = read_entities(tx, targets.values())
    return {alias: entities[target] for alias, target in targets.items()}


def read_other_names(tx: Transaction, entity: int) -> list[str]:
    return tx.column(SQL["names"], entity=entity)
