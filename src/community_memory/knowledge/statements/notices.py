"""What ``remember`` tells its writer: what it may have meant otherwise, and what it has undone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.knowledge.duplicates.similar import similar_entities
from community_memory.knowledge.read import quote_triple, read_entities, read_relationships
from community_memory.knowledge.records import RETRACTORS, Notice, Relationship, Status
from community_memory.knowledge.text import fold, quoted
from community_memory.knowledge.write.fields import is_note

SQL = load_sql(__file__)

_MOST_NAMED = 3
# Of a subject's values, this many are read in the search for those in one scope.
_VALUES_READ = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What a ``remember`` has just done."""

    #: The relationship for each statement, as a key of ``reply``.
    numbers: list[int]
    reply: Mapping[int, Relationship]
    #: The last numbers that the team had given out.
    entities_before: int
    relationships_before: int
    has_new_entities: bool
    #: Whether a new relationship may share its subject and predicate with an older one.
    may_have_siblings: bool
    may_differ_in_type: bool = False
    #: The relationships that were made active again, each with the status that it had.
    revived: Mapping[int, Status] = field(default_factory=dict)
    replaced: Sequence[Relationship] = ()
    #: The replacements that contradict what their writer can't change, with those relationships.
    disputed: Mapping[int, Sequence[int]] = field(default_factory=dict)


def notices_of(tx: Transaction, outcome: Outcome) -> list[Notice]:
    """Call it in the write's transaction, as it reads the scratch tables."""
    reply = outcome.reply
    revived = {
        number: was for number, was in outcome.revived.items() if reply[number].status == "active"
    }
    fresh = {n: r for n, r in reply.items() if n > outcome.relationships_before or n in revived}
    first_naming: dict[str, str] = {}
    for r in reply.values():
        for end in filter(None, (r.subject, r.object)):
            first_naming.setdefault(end.entity_id, r.relationship_id)
    notices = [
        *(_held(r) for r in reply.values() if r.hold),
        *(_revived(reply[number], was) for number, was in revived.items()),
        *_not_revived(tx, outcome),
        *_conflicts(tx, outcome),
    ]
    if outcome.has_new_entities:
        notices += _similar(tx, outcome.entities_before, first_naming)
    if outcome.may_differ_in_type:
        notices += _differing_types(tx, first_naming)
    if outcome.may_have_siblings:
        notices += _other_values(tx, outcome, fresh)
    order = {r.relationship_id: position for position, r in enumerate(reply.values())}
    return sorted(notices, key=lambda notice: order[notice.relationship_id])


def _held(r: Relationship) -> Notice:
    message = f"{quote_triple(r)} is on hold, so it stays {r.status} until the hold is lifted."
    return Notice("held", message, r.relationship_id)


def _revived(r: Relationship, was: str) -> Notice:
    return Notice(
        "revived", f"{quote_triple(r)} had been {was}, and is active again.", r.relationship_id
    )


def _not_revived(tx: Transaction, outcome: Outcome) -> Iterator[Notice]:
    ended_now = {r.relationship_id for r in outcome.replaced}
    ended = {
        number: r
        for number, r in outcome.reply.items()
        if number <= outcome.relationships_before and number not in outcome.revived
        if r.status != "active" and not r.hold and r.relationship_id not in ended_now
    }
    if not ended:
        return
    endings = tx.rows(SQL["endings"], numbers=list(ended))
    successors = read_relationships(tx, (row.superseded_by or 0 for row in endings))
    for number, ended_by, superseded_by in endings:
        r, successor = ended[number], successors.get(superseded_by)
        cause = f" by {quote_triple(successor)}" if successor else RETRACTORS[ended_by]
        yield Notice(
            "not_revived",
            f"{quote_triple(r)} was {r.status}{cause}, and stays so. "
            "If it holds again, send it with revive.",
            r.relationship_id,
            (successor.relationship_id,) if successor else (),
        )


def _conflicts(tx: Transaction, outcome: Outcome) -> Iterator[Notice]:
    for number, rivals in outcome.disputed.items():
        if (r := outcome.reply[number]).status == "active":
            named = read_relationships(tx, rivals[:_MOST_NAMED]).values()
            whose = ", ".join(f"{quote_triple(n)} ({quoted(n.owner_profile_id)})" for n in named)
            yield Notice(
                "conflict",
                f"It contradicts what you can't change: {whose}. They are now in conflict, until "
                "one has the better sources, is retracted, or is chosen by an operator.",
                r.relationship_id,
                tuple(n.relationship_id for n in named),
            )


def _similar(tx: Transaction, above: int, first_naming: Mapping[str, str]) -> Iterator[Notice]:
    alike = similar_entities(tx, above=above)
    entities = read_entities(tx, (n for new, old in alike.items() for n in (new, *old)))
    for number, older in alike.items():
        new, others = entities[number], [entities[n] for n in older[:_MOST_NAMED]]
        names = ", ".join(quoted(entity.name) for entity in others)
        yield Notice(
            "similar_entity",
            f"{quoted(new.name)} is a new entity, close to {names}. "
            "If they are one thing, use the older name, and have them merged.",
            first_naming[new.entity_id],
            tuple(entity.entity_id for entity in others),
        )


def _differing_types(tx: Transaction, first_naming: Mapping[str, str]) -> Iterator[Notice]:
    for row in tx.rows(SQL["differing_types"]):
        if fold(row.given) != fold(row.type):
            entity_id = tx.ids.format("ent", row.entity_id)
            message = (
                f"{quoted(row.name)} keeps its type {quoted(row.type)}, not {quoted(row.given)}. "
                "If it is another thing, give it another name or a key."
            )
            yield Notice("type_differs", message, first_naming[entity_id], (entity_id,))


def _other_values(
    tx: Transaction, outcome: Outcome, fresh: Mapping[int, Relationship]
) -> Iterator[Notice]:
    """One notice for each subject, predicate and scope, about what was there before the write."""
    numbers = outcome.numbers
    asking: dict[object, int] = {}
    for position, number in enumerate(numbers, 1):
        r = fresh.get(number)
        if (
            r
            and (r.status, r.polarity) == ("active", "positive")
            and not is_note(r.predicate, r.value)
        ):
            ends = r.subject, r.undirected and r.object
            asking.setdefault((ends, r.predicate, fold(r.scope or "")), position)
    if not asking:
        return
    # For each new relationship, one older one for each other value.
    others: dict[int, dict[int, int]] = defaultdict(dict)
    bounds = {"newest": outcome.relationships_before, "most": _VALUES_READ}
    for row in tx.rows(SQL["other_values"], positions=list(asking.values()), **bounds):
        number = numbers[row.position - 1]
        same_scope = fold(row.scope or "") == fold(fresh[number].scope or "")
        if same_scope and row.relationship_id not in fresh:
            others[number].setdefault(row.other_id, row.relationship_id)
    named = {number: sorted(older.values())[-_MOST_NAMED:] for number, older in others.items()}
    stored = read_relationships(tx, chain.from_iterable(named.values()))
    for number, older in named.items():
        more = " and others" if len(others[number]) > _MOST_NAMED else ""
        advice = "use replace" if len(others[number]) == 1 else "give its ID in supersedes"
        yield Notice(
            "other_values",
            f"The team also accepts {', '.join(quote_triple(stored[n]) for n in older)}{more}. "
            f"If this takes the place of one, {advice}.",
            fresh[number].relationship_id,
            tuple(stored[n].relationship_id for n in older),
        )
