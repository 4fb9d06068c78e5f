"""What callers may send, over HTTP and MCP alike. No field can name a team or a profile."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from community_memory.retrieval.records import (
    DEFAULT_LIMIT,
    MAX_ENTITIES,
    MAX_LIMIT,
    MAX_QUERY_CHARS,
)
from community_memory.retrieval.trace.follow import DEFAULT_ITEMS, MAX_ITEMS

MAX_BATCH = 1_000

Limit = Annotated[int, Field(ge=1, le=MAX_ITEMS, description="The most items in one page.")]
# Forms and models send blank text for a field that they mean to leave out.
OptionalId = Annotated[str | None, AfterValidator(lambda text: text or None)]


class Parameters(BaseModel):
    """Fields that may arrive as text, in a query string."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Body(Parameters):
    """Fields that arrive as JSON, which has its own types."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class NewRelationship(Body):
    """One statement. It needs a subject, and an object or a value."""

    subject: str | None = None
    """The name of the thing that the statement is about."""
    predicate: str | None = None
    """A short verb phrase, such as "reports to". Defaults to "related to"."""
    object: str | None = None
    """The name of the other thing."""
    value: str | bool | int | float | None = None
    """A literal, such as a date or an amount, in place of `object`. It is stored as text."""
    subject_id: str | int | None = None
    """The subject's entity ID, or your own key for it. Keys keep namesakes apart."""
    object_id: str | int | None = None
    """The object's entity ID, or your own key for it."""
    subject_type: str | None = None
    """The kind of thing that the subject is, such as "person"."""
    object_type: str | None = None
    """The kind of thing that the object is."""
    source: str | None = None
    """Where you learned it: a document, a URL or a conversation. Two sources make a fact."""
    evidence: str | None = None
    """The words in the source that support it."""
    polarity: Literal["positive", "negative"] | None = None
    """`negative` denies the statement."""
    scope: str | None = None
    """The context in which it holds, such as "production"."""
    valid_from: str | None = None
    """When it became true, as an ISO 8601 date or time. Without a zone it is UTC."""
    valid_to: str | None = None
    """When it stops being true."""
    tier: Literal["candidate", "hypothesis"] | None = None
    """`candidate` if unconfirmed, `hypothesis` for a guess. Leave out for an ordinary claim."""
    supersedes: str | None = None
    """The ID of your own relationship that this one corrects."""


class RememberRequest(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"relationships": [{"subject": "Leaf", "predicate": "reports to", "object": "Ada"}]}
            ]
        }
    )

    relationships: list[NewRelationship] = Field(min_length=1, max_length=MAX_BATCH)
    """Stored all or nothing."""


class RetractRequest(Body):
    relationship_id: str
    """The ID of a relationship that you own. An operator may retract anyone's."""


class RecallRequest(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "Who does Leaf report to?"}]}
    )

    query: str | None = Field(None, max_length=MAX_QUERY_CHARS)
    """A plain question, or some words. Give this, `entities`, or both."""
    entities: list[str] | None = Field(None, max_length=MAX_ENTITIES)
    """IDs, keys or names. The results are limited to relationships that touch them."""
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)
    """The most results and clues, together."""
    valid_at: str | None = None
    """Recall what was valid at this ISO 8601 date or time, instead of now. Gives no clues."""


class FillRequest(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"entities": ["Leaf"], "unused_slots": 3}]}
    )

    entities: list[str] = Field(max_length=MAX_ENTITIES)
    """The IDs, keys or names of the entities in your own results, best first."""
    unused_slots: int = Field(ge=0, le=MAX_LIMIT)
    """How many slots your own results left empty."""


class RunRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"full": False}]})

    full: bool = False
    """Cluster from scratch, even where a refresh would do."""
    valid_at: str | None = None
    """Analyse this ISO 8601 date or time. The run is stored but never published."""
    window_key: str | None = None
    """Makes the request safe to retry: a key that has its outcome returns that run."""


class Page(Parameters):
    limit: Limit = DEFAULT_ITEMS
    cursor: OptionalId = None
    """The `next_cursor` of the previous page."""


class TraceRequest(Page):
    id: str
    """The ID of a community, relationship, entity, conflict, run or lineage."""


class CommunitiesRequest(Page):
    level: int | None = Field(None, ge=0, le=1_000)
    """Only this level. Level 0 is the coarsest."""
    parent_id: OptionalId = None
    """Only the children of this community."""
    run_id: OptionalId = None
    """Read this run instead of the current one."""


class BrowseRequest(CommunitiesRequest):
    community_id: OptionalId = None
    """Only this community. The other fields are then ignored."""
