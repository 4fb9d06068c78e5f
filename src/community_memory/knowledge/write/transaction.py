"""A transaction that holds its team's lock, and the numbers that it gives out."""

from dataclasses import dataclass, replace

from community_memory.database.scope import Transaction


@dataclass(slots=True)
class Counters:
    """The last number of each kind that a team has given out."""

    sequence: int
    entity: int
    relationship: int
    source: int
    conflict: int
    predicate: int


class Write(Transaction):
    """Made by ``ledger.writing``. Statements can use ``%(write)s`` and ``%(require_source)s``."""

    def __init__(self, tx: Transaction, number: int, require_source: bool, at: Counters) -> None:
        super().__init__(tx.connection, tx.team)
        self._always |= {"write": number, "require_source": require_source}
        self.after_commit = tx.after_commit
        self.before = at
        self.last = replace(at)
