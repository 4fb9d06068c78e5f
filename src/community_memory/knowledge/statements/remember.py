"""A profile's own writes: remember, supersede and retract."""

from collections.abc import Iterable
from functools import partial

from community_memory.database import audit
from community_memory.database.ids import not_found
from community_memory.database.scope import Plans, Team, Transaction
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, Forbidden
from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import (
    Relationship,
    Remembered,
    Retractor,
    Statement,
    Status,
)
from community_memory.knowledge.statements import requests
from community_memory.knowledge.statements.notices import Outcome, notices_of
from community_memory.knowledge.statements.triples import find_triple
from community_memory.knowledge.text import profile_name, quoted
from community_memory.knowledge.write import fields, shortcut
from community_memory.knowledge.write.brief import Attempt, write_briefly
from community_memory.knowledge.write.intake import one_or_many, place_of, take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.store import store, stored_numbers
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

_MOST_IN_SMALL_WRITE = 25

_IMPORTS_ONLY = (
    "profile", "status", "host_id", "host_version", "conflict_key", "conflict_status", "preferred",
)  # fmt: skip


def remember(
    team: Team,
    statements: Statement | Iterable[Statement],
    *,
    profile: str = "default",
    request_id: str | None = None,
) -> Remembered:
    """Store a profile's statements, all or nothing, and give the relationship for each.

    The list also has ``notices``. Sent again with the same ``request_id``, the statements change
    nothing, and get their first reply.
    """
    batch = list(one_or_many(statements))
    for position, statement in enumerate(batch, 1):
        _check_rememberable(statement, position)
    request = requests.identify(request_id, profile, batch)
    work = partial(_remember, batch=batch, profile=profile, request=request)
    plans = Plans.KEPT if len(batch) == 1 else Plans.ANY
    return write_briefly(team, work, small=len(batch) <= _MOST_IN_SMALL_WRITE, plans=plans)


def retract(
    team: Team,
    relationship_id: str | None = None,
    *,
    profile: str | None = None,
    subject: str | None = None,
    predicate: str | None = None,
    object: str | None = None,
    value: str | None = None,
    hold: bool | None = None,
) -> Relationship:
    """Withdraw a relationship, given by its ID or as a triple.

    A profile may retract its own; with no profile, anyone's. With ``hold``, stating it again
    doesn't revive it. ``hold=False`` lifts that.
    """
    triple = subject, predicate, object, value
    if relationship_id and any(triple):
        raise BadInput("Give either a relationship's ID or its triple, not both.")
    hold = fields.yes_or_no(hold, "hold")
    owner = None if profile is None else profile_name(profile)

    def work(attempt: Attempt) -> Relationship:
        tx, known_id = attempt.tx, relationship_id
        with writing(tx, small=attempt.small) as write:
            if known_id is None or any(triple):
                number = find_triple(write, *triple, profile=owner, prefer_held=hold is False)
                known_id = tx.ids.format("rel", number)
            number = _owned(write, known_id, owner)
            ended = end(write, [number], "retracted", by="owner" if owner else "operator")
            if ended and not owner:
                audit.record(tx, "relationship.retract", known_id)
            switched = hold is not None and write.run(SQL["set_hold"], number=number, hold=hold)
            if switched and not owner:
                audit.record(tx, f"relationship.{'hold' if hold else 'release'}", known_id)
        return read_relationships(tx, [number])[number]

    return write_briefly(team, work)


def end(
    write: Write,
    numbers: list[int],
    status: Status,
    successor: int | None = None,
    *,
    by: Retractor = "import",
) -> int:
    """Retract or supersede those of the relationships that are active, and count them."""
    retractor = by if status == "retracted" else None
    return write.run(
        SQL["end"], numbers=numbers, status=status, successor=successor, retractor=retractor
    )


def _remember(
    attempt: Attempt, *, batch: list[Statement], profile: str, request: requests.Request | None
) -> Remembered:
    tx = attempt.tx
    if not attempt.small:
        take_in(tx, batch, profile=profile)
        tx.lock_team()  # Now, or a retry could overtake the request that it repeats.
    if request and (first := requests.first_reply(tx, request)) is not None:
        return first
    alone = attempt.small and len(batch) == 1
    outcome = shortcut.remember_alone(attempt, batch[0], profile) if alone else None
    if outcome is None:
        if alone:
            tx.plan_afresh(Plans.ANY)
        if attempt.small:
            take_in(tx, batch, profile=profile, small=True)
        outcome = _store(attempt, batch, profile)
    reply = Remembered((outcome.reply[n] for n in outcome.numbers), notices_of(tx, outcome))
    if request:
        requests.keep(tx, request, outcome.numbers, reply)
    return reply


def _store(attempt: Attempt, batch: list[Statement], profile: str) -> Outcome:
    with writing(attempt.tx, small=attempt.small) as write:
        stored = store(write, "remembered", revive=True)
        numbers = stored_numbers(write)
        for statement, number in zip(batch, numbers, strict=True):
            if statement.supersedes:
                _supersede(write, statement.supersedes, number, profile)
    return Outcome(
        numbers=numbers,
        reply=read_relationships(write, numbers),
        entities_before=write.before.entity,
        relationships_before=write.before.relationship,
        has_new_entities=write.last.entity > write.before.entity,
        may_have_siblings=write.before.relationship > 0,
        may_differ_in_type=any(s.subject_type or s.object_type for s in batch),
        revived=stored.revived,
    )


def _supersede(write: Write, relationship_id: str, successor: int, profile: str) -> None:
    number = _owned(write, relationship_id, profile)
    if write.row(SQL["owner"], number=successor).hold:
        return  # The correction was not stored, so it corrects nothing.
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
