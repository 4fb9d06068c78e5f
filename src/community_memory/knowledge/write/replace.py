"""Carry out ``replace``, as if the statements in the table ``stated`` had come one by one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from community_memory.database.statements import load_sql
from community_memory.errors import BadInput
from community_memory.knowledge.conflicts.clashes import DAWN, DOOM
from community_memory.knowledge.read import quote_triple, read_relationships
from community_memory.knowledge.text import fold
from community_memory.knowledge.write import fields, inputs, supersede
from community_memory.knowledge.write.timeline import Claim, Replacement, SeveralValues, Timeline
from community_memory.knowledge.write.transaction import Write
from community_memory.search import term_index

SQL = load_sql(__file__)

# Each page reads all that its subjects hold, so a long history should take few pages.
_STATEMENTS_PER_PAGE = 20_000
_VALUES_LISTED = 20


@dataclass(slots=True)
class Replaced:
    #: Each relationship that was superseded, with those that hold the times that it has left.
    ended: dict[int, list[int]] = field(default_factory=dict)
    #: Each replacement that contradicts what its writer can't change, with those relationships.
    disputed: dict[int, list[int]] = field(default_factory=dict)


def replace(
    write: Write,
    revived: Collection[int],
    chosen: Mapping[int, int],
    *,
    from_file: bool,
    protect_files: bool,
) -> Replaced:
    if number := write.value(SQL["first_ended"]):
        raise needs_revive(write, number, "replace")
    positions = dict(write.rows(SQL["last_positions"]))
    replaced = Replaced()
    for page in write.pages(SQL["replacements"], _STATEMENTS_PER_PAGE):
        claims = _claims(write, page, positions, protect_files=protect_files)
        timeline = Timeline(claims.values(), write.written_at, from_file=from_file)
        disputes: list[tuple[int, int]] = []
        for row in page:
            number = row.relationship_id
            question = row.subject_id, row.predicate_id, row.replaces_in
            repeated = number <= write.before.relationship and number not in revived
            traits = row.accepted, row.single_valued, repeated, chosen.get(row.position)
            new = Replacement(row.position, question, claims[number], *traits)
            try:
                rivals = [claim.number for claim in timeline.apply(new)]
            except SeveralValues as several:
                raise _several_values(write, several) from None
            if rivals:
                replaced.disputed[number] = rivals
            if not row.single_valued:  # Those clash anyway.
                disputes += [(number, rival) for rival in rivals]
        if disputes:
            numbers, rivals = map(list, zip(*disputes, strict=True))
            write.run(SQL["dispute"], numbers=numbers, rivals=rivals)
        replaced.ended |= _end(write, [claim for claim in claims.values() if claim.successor])
    return replaced


def needs_revive(write: Write, number: int, correction: str) -> BadInput:
    r = read_relationships(write, [number])[number]
    return BadInput(
        f"{quote_triple(r)} was {r.status} earlier, so {correction} would undo a correction. "
        "Nothing was stored. If it has really changed back, send it with revive (--revive)."
    )


def _claims(
    write: Write, page: Sequence[Any], positions: Mapping[int, int], *, protect_files: bool
) -> dict[int, Claim]:
    """The team's active relationships with these statements' subjects and predicates."""
    subjects, predicates = zip(*{(row.subject_id, row.predicate_id) for row in page}, strict=True)
    rows = write.rows(SQL["claims"], subjects=list(subjects), predicates=list(predicates))
    protected = inputs.filed(write, (r.relationship_id for r in rows)) if protect_files else set()
    claims = {}
    for r in rows:
        scope, ends = fold(r.scope or ""), [(r.subject_id, r.object_id)]
        ends += [(r.object_id, r.subject_id)] * r.undirected
        claims[r.relationship_id] = Claim(
            number=r.relationship_id,
            profile=r.profile_id,
            answers={(subject, r.predicate_id, scope): other for subject, other in ends},
            positive=r.positive,
            accepted=r.accepted,
            validity=(r.valid_from or DAWN, r.valid_to or DOOM),
            conflict=r.conflict_id,
            protected=r.relationship_id in protected,
            stated_at=positions.get(r.relationship_id, 0),
        )
    return claims


def _end(write: Write, claims: Sequence[Claim]) -> dict[int, list[int]]:
    """Validity is part of a relationship's identity, so the times left are stored as new ones."""
    if not claims:
        return {}
    ended: dict[int, list[int]] = {claim.number: [] for claim in claims}
    if parts := [_part(claim, *span) for claim in claims for span in claim.left]:
        columns = map(list, zip(*parts, strict=True))
        names = "numbers", "variants", "starts", "ends"
        given = dict(zip(names, columns, strict=True))
        copies = write.rows(SQL["add_parts"], last=write.last.relationship, **given)
        write.last.relationship += len(parts)
        supersede.inherit(write, copies)
        new = [copy for _, copy in copies]
        write.run(SQL["copy_evidence"], numbers=[number for number, _ in copies], copies=new)
        term_index.index_relationships(write, new)
        for number, copy in copies:
            ended[number].append(copy)
    supersede.supersede(write, {claim.number: claim.successor or 0 for claim in claims})
    return ended


def _part(claim: Claim, start: datetime, end: datetime) -> tuple[object, ...]:
    (_, _, scope), *_ = claim.answers
    polarity = "positive" if claim.positive else "negative"
    times = None if start == DAWN else start, None if end == DOOM else end
    return claim.number, fields.qualifiers(polarity, scope, *times, None).variant, *times


def _several_values(write: Write, several: SeveralValues) -> BadInput:
    numbers, new = sorted(claim.number for claim in several.claims), several.replacement.claim
    found = read_relationships(write, [new.number, *numbers[:_VALUES_LISTED]])
    listed = "; ".join(
        # One that this write added will have no ID once it is undone.
        quote_triple(found[n]) + f" ({found[n].relationship_id})" * (n <= write.before.relationship)
        for n in numbers[:_VALUES_LISTED]
    )
    more = f"; and {len(numbers) - _VALUES_LISTED:,} more" * (len(numbers) > _VALUES_LISTED)
    return BadInput(
        f"{quote_triple(found[new.number])} has replace, but the team holds several values at "
        f"that time: {listed}{more}. Nothing was stored. Also give the ID of the one that has "
        "changed in supersedes, or leave replace out to add another."
    )
