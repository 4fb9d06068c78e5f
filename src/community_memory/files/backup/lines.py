"""The lines of a backup. Fields and kinds may be added, but never renamed or removed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from community_memory.knowledge.conflicts.policy import Cardinality
from community_memory.knowledge.write.restate import WholeRelationship

FORMAT_VERSION = 1


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class HeaderLine(_Line):
    kind: Literal["community_memory_backup"] = "community_memory_backup"
    version: int = FORMAT_VERSION


class SettingsLine(_Line):
    kind: Literal["settings"] = "settings"
    settings: dict[str, Any]


class PredicateLine(_Line):
    kind: Literal["predicate"] = "predicate"
    name: str
    cardinality: Cardinality


class SourceLine(_Line):
    kind: Literal["source"] = "source"
    name: str
    authoritative: bool


class EntityName(_Line):
    name: str
    key: str | None = None


class EntityLine(EntityName):
    kind: Literal["entity"] = "entity"
    type: str | None = None
    alias_of: EntityName | None = None


class DismissalLine(_Line):
    """An operator said that these are not duplicates."""

    kind: Literal["dismissal"] = "dismissal"
    entities: tuple[EntityName, EntityName]


class DecisionLine(_Line):
    """An operator preferred this relationship's position in its conflict."""

    kind: Literal["decision"] = "decision"
    prefer: str


class SuccessionLine(_Line):
    kind: Literal["succession"] = "succession"
    superseded: str
    by: str


class RelationshipLine(WholeRelationship):
    kind: Literal["relationship"] = "relationship"
    version: int = Field(1, ge=1, lt=2**30)  # With room to be revised.


class EndLine(_Line):
    """Without it, a backup that was cut short would restore as if it were whole."""

    kind: Literal["end"] = "end"


Line = (
    HeaderLine
    | SettingsLine
    | PredicateLine
    | SourceLine
    | EntityLine
    | DismissalLine
    | DecisionLine
    | SuccessionLine
    | RelationshipLine
    | EndLine
)
LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="kind")])
