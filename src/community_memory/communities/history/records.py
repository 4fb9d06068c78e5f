"""What has changed between two runs. These load none of the numerical libraries."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Literal

from community_memory.communities.records import Freshness
from community_memory.knowledge.records import Entity, Relationship

CauseKind = Literal["corrected", "withdrawn", "added", "revised"]

EventKind = Literal["born", "split", "merged", "died"]

ChangeKind = EventKind | Literal["changed"]


@dataclass(frozen=True, slots=True)
class Group:
    """A community in brief, as one run had it."""

    community_id: str
    lineage_id: str
    level: int
    size: int
    title: str
    label: str | None = field(default=None, kw_only=True)
    #: It is still current, and nothing behind it has changed.
    fresh: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Move:
    """Where an entity was and is. None means in no community."""

    entity: Entity
    before: Group | None
    after: Group | None


@dataclass(frozen=True, slots=True)
class Cause:
    """A statement, as it stands now, that one run used and the other didn't, or used differently.

    ``withdrawn`` covers one that was retracted, lapsed, or held back by a conflict. ``revised`` is
    one that both used, at different versions: usually it has gained a source.
    """

    kind: CauseKind
    relationship: Relationship
    #: What took the place of one that was ``corrected``.
    replaced_by: Relationship | None


@dataclass(frozen=True, slots=True)
class Change:
    """``after`` was born, or split from ``before``; ``before`` died, or merged into ``after``; or
    they are one lineage, whose members or sources changed.
    """

    kind: ChangeKind
    before: Group | None
    after: Group | None
    _: KW_ONLY
    #: The first of the statements behind it: those with an end in the community.
    statements: tuple[Cause, ...] = ()
    #: How many of those there are of each kind, and how many were ``purged``.
    statement_counts: dict[str, int] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Changes:
    #: None if the current communities are the team's first.
    since_run_id: str | None
    run_id: str
    #: How many communities there are of each kind of change, and how many are ``unchanged``.
    community_counts: dict[str, int]
    #: How many entities ``joined`` the communities, ``left`` them, or ``moved`` between leaves.
    entity_counts: dict[str, int]
    communities: tuple[Change, ...]
    moves: tuple[Move, ...]
    _: KW_ONLY
    #: When ``since_run_id`` was published.
    since_at: datetime | None = None
    #: Of ``run_id``. What has been written since it is not among these changes.
    freshness: Freshness | None = None
    #: False if too many statements differ for all of them to be counted.
    statements_complete: bool = True


@dataclass(frozen=True, slots=True)
class LineageEvent:
    """A lineage began or ended. It split from, or merged into, the other."""

    kind: EventKind
    lineage_id: str
    title: str | None
    other_lineage_id: str | None
    other_title: str | None
    label: str | None
    other_label: str | None


@dataclass(frozen=True, slots=True)
class LineageStep:
    """A run that changed a lineage. ``community_id`` is None if the lineage ended in that run."""

    run_id: str
    completed_at: datetime
    community_id: str | None
    size: int | None
    events: tuple[LineageEvent, ...]
