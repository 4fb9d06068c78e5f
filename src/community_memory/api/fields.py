"""What the requests of every action have in common."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from community_memory.knowledge.text import quoted
from community_memory.retrieval.trace.follow import DEFAULT_ITEMS, MAX_ITEMS

_UNKNOWN_FIELDS_NAMED = 5

Limit = Annotated[int, Field(ge=1, le=MAX_ITEMS, description="The most items in one page.")]
# Forms and models send blank text for a field that they mean to leave out.
OptionalText = Annotated[str | None, AfterValidator(lambda text: text or None)]


class Parameters(BaseModel):
    """Fields that may arrive as text, in a query string."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_flood(cls, given: object) -> object:
        """Pydantic describes each unknown field, which takes many seconds for a body of them."""
        known = cls.model_fields
        if isinstance(given, dict) and len(given) > len(known) + _UNKNOWN_FIELDS_NAMED:
            first = next(name for name in given if name not in known)
            message = f"It has many fields that this request doesn't take, such as {quoted(first)}"
            raise ValueError(message)
        return given


class Body(Parameters):
    """Fields that arrive as JSON, which has its own types."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Page(Parameters):
    limit: Limit = DEFAULT_ITEMS
    cursor: OptionalText = None
    """The `next_cursor` of the previous page."""


class Filters(Parameters):
    """What narrows a recall, or a list of relationships."""

    stated_by: OptionalText = None
    """Only what this profile stated."""
    source: OptionalText = None
    """Only what cites this source."""
    scope: OptionalText = None
    """Only what has this scope."""
    predicate: OptionalText = None
    """Only this predicate."""
    since: OptionalText = None
    """Only what was stated or changed at or after this ISO 8601 date or time."""
