"""A profile's own statements, and its corrections of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from community_memory.database.scope import Plans, Team
from community_memory.database.statements import load_sql
from community_memory.errors import BadInput, Forbidden
from community_memory.knowledge.read import read_relationships
from community_memory.knowledge.records import Remembered, Statement
from community_memory.knowledge.statements import requests
from community_memory.knowledge.statements.notices import Outcome, notices_of
from community_memory.knowledge.statements.retract import require_own
from community_memory.knowledge.write import fields, shortcut, tombstones
from community_memory.knowledge.write.brief import Attempt, write_briefly
from community_memory.knowledge.write.intake import one_or_many, place_of, take_in
from community_memory.knowledge.write.ledger import writing
from community_memory.knowledge.write.replace import needs_revive
from community_memory.knowledge.write.store import store, stored_numbers
from community_memory.knowledge.write.supersede import supersede
from community_memory.knowledge.write.transaction import Write

SQL = load_sql(__file__)

_MOST_IN_SMALL_WRITE = 25

_IMPORTS_ONLY = (
    "profile", "status", "host_id", "host_version", "conflict_key", "conflict_status", "preferred",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class _Batch:
    statements: list[Statement]
    profile: str
    protect_files: bool
    request: requests.Request | None


def remember(
    team: Team,
    statements: Statement | Iterable[Statement],
    *,
    profile: str = "default",
    request_id: str | None = None,
    protect_files: bool = False,
) -> Remembered:
    """Store a profile's statements, all or nothing, and give the relationship for each.

    The list also has ``replaced`` and ``notices``. Sent again with the same ``request_id``, the
    statements change nothing, and get their first reply. With ``protect_files``, what was imported
    or mirrored counts as a teammate's, even under this profile.
    """
    given = list(one_or_many(statements))
    for position, statement in enumerate(given, 1):
        _check_rememberable(statement, position)
    batch = _Batch(given, profile, protect_files, requests.identify(request_id, profile, given))
    return write_briefly(
        team,
        lambda attempt: _remember(attempt, batch),
        small=len(given) <= _MOST_IN_SMALL_WRITE,
        plans=Plans.KEPT if len(given) == 1 else Plans.ANY,
    )


def _remember(attempt: Attempt, batch: _Batch) -> Remembered:
    tx, statements, profile = attempt.tx, batch.statements, batch.profile
    if not attempt.small:
        take_in(tx, statements, profile=profile)
        tx.lock_team()  # Now, or a retry could overtake the request that it repeats.
    if batch.request and (first := requests.first_reply(tx, batch.request)) is not None:
        return first
    alone = attempt.small and len(statements) == 1
    outcome = shortcut.remember_alone(attempt, statements[0], profile) if alone else None
    if outcome is None:
        if alone:
            tx.plan_afresh(Plans.ANY)
        if attempt.small:
            take_in(tx, statements, profile=profile, small=True)
        outcome = _store(attempt, batch)
    relationships = (outcome.reply[number] for number in outcome.numbers)
    reply = Remembered(relationships, notices_of(tx, outcome), outcome.replaced)
    if batch.request:
        requests.keep(tx, batch.request, outcome.numbers, reply)
    return reply


def _store(attempt: Attempt, batch: _Batch) -> Outcome:
    with writing(attempt.tx, small=attempt.small) as write:
        barred = tombstones.bar(write, only_holds=True)
        chosen = {
            position: write.ids.parse("rel", statement.supersedes)
            for position, statement in enumerate(batch.statements, 1)
            if statement.supersedes
        }
        stored = store(
            write, "remembered", barred=barred, protect_files=batch.protect_files, chosen=chosen
        )
        numbers = stored_numbers(write)
        for each in barred:  # Its reply is the relationship that is on hold.
            numbers.insert(each.position - 1, each.relationship_id)
        ended = stored.replaced.ended
        for position, old in chosen.items():
            require_own(write, old, batch.profile, protect_files=batch.protect_files)
            if _supersede(write, old, numbers[position - 1]):
                ended[old] = []
    reply = read_relationships(write, numbers)
    for each in barred:
        if each.relationship_id not in reply:
            place = place_of(batch.statements[each.position - 1], each.position)
            raise Forbidden(
                f"{place}: This was put on hold and then purged, so nothing was stored. "
                "Only an operator can lift that hold."
            )
    # One that still holds for some time is shown as it now stands.
    shown = chain.from_iterable(parts or [number] for number, parts in ended.items())
    return Outcome(
        numbers=numbers,
        reply=reply,
        entities_before=write.before.entity,
        relationships_before=write.before.relationship,
        has_new_entities=write.last.entity > write.before.entity,
        may_have_siblings=write.before.relationship > 0,
        may_differ_in_type=any(s.subject_type or s.object_type for s in batch.statements),
        revived=stored.revived,
        replaced=list(read_relationships(write, shown).values()) if ended else [],
        disputed=stored.replaced.disputed,
    )


def _supersede(write: Write, old: int, new: int) -> bool:
    """Gives whether that ended it."""
    before, correction = (write.row(SQL["standing"], number=number) for number in (old, new))
    if old == new or correction is None or correction.hold:
        return False  # One that is on hold was not stored, so it corrects nothing.
    if before.status == "active":
        if correction.status != "active" and new <= write.before.relationship:
            raise needs_revive(write, new, "supersedes")
        return bool(supersede(write, {old: new}))
    # Sending a correction twice is harmless. Two different ones would both stay active.
    if before.superseded_by not in (None, new):
        known_id, by = (write.ids.format("rel", n) for n in (old, before.superseded_by))
        raise BadInput(f"{known_id} was already superseded by {by}. Supersede that one instead.")
    return False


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
