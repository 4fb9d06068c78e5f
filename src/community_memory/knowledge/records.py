"""What goes into the store, and what comes out of it."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, NamedTuple

Tier = Literal["hypothesis", "candidate", "validated_claim", "fact"]
Status = Literal["active", "superseded", "retracted"]
Polarity = Literal["positive", "negative"]

UNATTRIBUTED = "unattributed"


class Statement(NamedTuple):
    """One relationship as its writer gives it. None and blank text both mean "not given".

    Nothing is checked until it is written. A tuple, as imports make millions of them.
    """

    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    value: str | None = None
    subject_id: str | None = None
    object_id: str | None = None
    subject_type: str | None = None
    object_type: str | None = None
    source: str | None = None
    evidence: str | None = None
    polarity: str | None = None
    scope: str | None = None
    #: A date or time, or its ISO 8601 text. Without a zone it is UTC.
    valid_from: datetime | date | str | None = None
    valid_to: datetime | date | str | None = None
    tier: str | None = None
    # Imports only.
    profile: str | None = None
    status: str | None = None
    host_id: str | None = None
    host_version: str | None = None
    conflict_key: str | None = None
    conflict_status: str | None = None
    preferred: bool | str | None = None
    #: ``remember`` only: the ID of the relationship that this one corrects.
    supersedes: str | None = None
    #: Where it was read, for error messages.
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Entity:
    entity_id: str
    key: str | None
    name: str
    type: str | None


@dataclass(frozen=True, slots=True)
class Relationship:
    relationship_id: str
    version: int
    subject: Entity
    predicate: str
    object: Entity | None
    value: str | None
    tier: Tier
    status: Status
    polarity: Polarity
    scope: str | None
    valid_from: datetime | None
    valid_to: datetime | None
    sources: tuple[str, ...]
    owner_profile_id: str
    host_id: str | None
    host_version: str | None


@dataclass(frozen=True, slots=True)
class Position:
    """One side of a conflict: equivalent relationships, and the sources behind them."""

    relationships: tuple[Relationship, ...]
    sources: tuple[str, ...]
    authoritative: bool
    qualifies: bool
    preferred: bool


@dataclass(frozen=True, slots=True)
class Conflict:
    conflict_id: str
    status: Literal["open", "overdue", "resolved"]
    decided_by: Literal["policy", "operator", "host"] | None
    opened_at: datetime
    positions: tuple[Position, ...]


@dataclass(frozen=True, slots=True)
class AbridgedConflict(Conflict):
    """A conflict's oldest positions and any preferred one, and how much of it they leave out."""

    omitted_positions: int
    omitted_relationships: int


@dataclass(frozen=True, slots=True)
class ImportResult:
    """``read`` counts rows. A row that repeats another in the same import is ``unchanged``."""

    read: int
    created: int
    updated: int
    unchanged: int
    retracted: int
