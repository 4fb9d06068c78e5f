"""Relationships and conflicts, as a person reads them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from community_memory.cli.output import say
from community_memory.wording import count, moment

if TYPE_CHECKING:
    from community_memory import Conflict, Relationship

_POSITIONS_SHOWN = 10
_JUDGES = {"policy": "by its sources", "operator": "by an operator", "host": "by the host"}


def sentence(r: Relationship) -> str:
    """``Checkout depends on Ledger``, with whatever qualifies it."""
    target = r.object.name if r.object else f"“{' '.join(str(r.value).split())}”"
    notes = [
        r.scope,
        f"from {moment(r.valid_from)}" if r.valid_from else "",
        f"until {moment(r.valid_to)}" if r.valid_to else "",
    ]
    qualified = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    denial = "Not so: " if r.polarity == "negative" else ""
    return f"{denial}{r.subject.name} {r.predicate} {target}{qualified}"


def print_relationship(r: Relationship) -> None:
    say(sentence(r), bold=True)
    say(f"  {r.relationship_id}, version {r.version}: {r.status}, {r.tier.replace('_', ' ')}")
    say(f"  stated by {r.owner_profile_id}; sources: {', '.join(r.sources)}")


def print_conflict(conflict: Conflict) -> None:
    judge = f" {_JUDGES[conflict.decided_by]}" if conflict.decided_by else ""
    say(f"{conflict.conflict_id}: {conflict.status}{judge}", bold=True)
    for position in sorted(conflict.positions, key=lambda p: not p.preferred)[:_POSITIONS_SHOWN]:
        first = position.relationships[0]
        owners = ", ".join(sorted({r.owner_profile_id for r in position.relationships}))
        authority = " (authoritative)" * position.authoritative
        say(f"  {'preferred: ' * position.preferred}{sentence(first)}")
        sources = ", ".join(position.sources)
        say(f"    {first.relationship_id}, by {owners}; sources: {sources}{authority}", dim=True)
    if (more := len(conflict.positions) - _POSITIONS_SHOWN) > 0:
        say(f"  and {count(more, 'more position')}; --json gives them all")
