"""Recall, and clues for a host that ranks its own results."""

from functools import partial

from pydantic import ConfigDict, Field

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import Body, Filters
from community_memory.api.threads import read
from community_memory.knowledge.text import MAX_TEXT_CHARS
from community_memory.retrieval.records import (
    DEFAULT_LIMIT,
    MAX_ENTITIES,
    MAX_LIMIT,
    MAX_QUERY_CHARS,
    Fill,
    Recall,
)


class RecallRequest(Body, Filters):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"query": "Who does Leaf report to?"}]}
    )

    query: str | None = Field(None, max_length=MAX_QUERY_CHARS)
    """A plain question, or some words. Give this, `entities`, or a filter."""
    entities: list[str] | None = Field(None, max_length=MAX_ENTITIES)
    """IDs, keys or names. The results are limited to relationships that touch them."""
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)
    """The most results and clues, together."""
    valid_at: str | None = None
    """Recall what was valid at this ISO 8601 date or time, instead of now. Gives no clues."""
    max_value_chars: int | None = Field(None, ge=1, le=MAX_TEXT_CHARS)
    """Cut longer values, and mark them `value_cut`. A trace gives them whole."""


class FillRequest(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"entities": ["Leaf"], "unused_slots": 3}]}
    )

    entities: list[str] = Field(max_length=MAX_ENTITIES)
    """The IDs, keys or names of the entities in your own results, best first."""
    unused_slots: int = Field(ge=0, le=MAX_LIMIT)
    """How many slots your own results left empty."""


async def recall(caller: Caller, request: RecallRequest) -> Recall:
    given = request.model_dump(exclude_none=True)
    return await read(caller, partial(cm.recall, caller.team, given.pop("query", None), **given))


async def fill(caller: Caller, request: FillRequest) -> Fill:
    caller.require_operator()
    return await read(caller, partial(cm.fill, caller.team, request.entities, request.unused_slots))
