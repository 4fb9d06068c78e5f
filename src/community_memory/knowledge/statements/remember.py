"""A profile's own writes: remember, supersede and retract."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from community_memory.database import audit
from community_memory.database.ids import not_found
from community_memory.database.scope import Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, Forbidden
from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import Relationship, Statement, Status
from community_memory.knowledge.text import profile_name, quoted
from community_memory.knowledge.write import fields
from community_memory.knowledge.write.intake import place_of, take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.store import store, stored_numbers
from community_memory.knowledge.write.transaction import Write
from community_memory.settings.team import read_settings

SQL = load_sql(__file__)

_IMPORTS_ONLY = (
    "profile", "status", "host_id", "host_version", "conflict_key", "conflict_status", "preferred",
)  # fmt: skip


def remember(
    team: Team, statements: Iterable[Statement], *, profile: str = "default"
) -> list[Relationship]:
    """Store a profile's statements, all or nothing, and give the relationship for each."""
    batch = list(statements)
    for position, statement in enumerate(batch, 1):
        _check_rememberable(statement, position)
    with _brief_transaction(team) as tx:
        take_in(tx, batch, profile=profile)
        with writing(tx) as write:
            store(write, "remembered", revive=True)
            numbers = stored_numbers(write)
            for statement, number in zip(batch, numbers, strict=True):
                if statement.supersedes:
                    _supersede(write, statement.supersedes, number, profile)
        stored = read_relationships(tx, numbers)
    return [stored[number] for number in numbers]


def retract(team: Team, relationship_id: str, *, profile: str | None = None) -> Relationship:
    """Withdraw a relationship. A profile may retract its own; with no profile, anyone's."""
    with _brief_transaction(team) as tx:
        with writing(tx) as write:
            number = _owned(write, relationship_id, profile)
            if end(write, [number], "retracted") and profile is None:
                audit.record(tx, "relationship.retract", relationship_id)
        return read_relationships(tx, [number])[number]


def end(write: Write, numbers: list[int], status: Status, successor: int | None = None) -> int:
    """Retract or supersede those of the relationships that are active, and count them."""
    return write.run(SQL["end"], numbers=numbers, status=status, successor=successor)


@contextmanager
def _brief_transaction(team: Team) -> Iterator[Transaction]:
    """A server that freezes in mid-write must not keep the team's lock from the others."""
    with team.transaction() as tx:
        tx.set_local(idle_in_transaction_session_timeout=f"{read_settings(tx).lease_seconds}s")
        yield tx


def _supersede(write: Write, relationship_id: str, successor: int, profile: str) -> None:
    number = _owned(write, relationship_id, profile)
    if number == successor or end(write, [number], "superseded", successor):
        return
    # Sending a correction twice is harmless. Two different ones would both stay active.
    earlier = write.row(SQL["owner"], number=number).superseded_by
    if earlier not in (None, successor):
        raise BadInput(
            f"{relationship_id} was already superseded by {write.ids.format('rel', earlier)}. "
            "Supersede that one instead."
        )


def _owned(tx: Transaction, relationship_id: str, profile: str | None) -> int:
    number = tx.ids.parse("rel", relationship_id)
    row = tx.row(SQL["owner"], number=number)
    if row is None:
        raise not_found("rel")
    if profile is not None and row.owner != profile_name(profile):
        raise Forbidden(
            f"{relationship_id} belongs to the profile {quoted(row.owner)}. "
            "A profile changes only its own relationships."
        )
    return number


def _check_rememberable(statement: Statement, position: int) -> None:
    """Refuse what would let a writer vouch for itself, or speak for another."""
    try:
        for name in _IMPORTS_ONLY:
            if getattr(statement, name) not in (None, ""):
                raise BadInput(f"Only an import can give {name}.")
        tier = fields.standing(statement.tier, *[None] * 6).tier
        if tier not in (None, "candidate", "hypothesis"):
            raise BadInput(f"Only an import can state the tier {tier}; it follows from sources.")
    except BadInput as error:
        raise BadInput(f"{place_of(statement, position)}: {error}") from None
