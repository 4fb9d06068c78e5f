"""Erase for good."""

from functools import partial
from typing import Literal

from pydantic import ConfigDict, Field

import community_memory as cm
from community_memory.access.callers import Caller
from community_memory.api.fields import Body, OptionalText
from community_memory.api.threads import write


class PurgeRequest(Body):
    """Give `id` or `profile`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"id": "Leaf", "dry_run": True}]})

    id: OptionalText = None
    """A relationship's ID, an entity's ID, key or name, or a source's name."""
    profile: OptionalText = None
    """Erase all that this author wrote."""
    kind: Literal["relationship", "entity", "source", "profile"] | None = None
    """What `id` names, where it could name two things."""
    dry_run: bool = False
    """Only count what would be erased, and list the matches of an entity's name in text."""
    erase: list[str] = Field(default=[])
    """The IDs of matches in doubt to erase. `rest` stands for all that neither list has."""
    keep: list[str] = Field(default=[])
    """The IDs of matches to leave as they are, or `rest`."""
    expect: str | None = None
    """A dry run's `digest`. If the purge would now reach anything else, nothing is erased."""


async def purge(caller: Caller, request: PurgeRequest) -> cm.Purged:
    caller.require_writing_operator()
    target = request.id or request.profile
    if target is None or (request.id and request.profile):
        raise cm.BadInput("Give id or profile, and not both.")
    if request.profile and request.kind not in (None, "profile"):
        raise cm.BadInput("kind says what id names, so it doesn't go with profile.")
    kind = "profile" if request.profile else request.kind
    options = request.model_dump(exclude={"id", "profile", "kind"})
    work = partial(cm.purge, caller.team, target, kind=kind, **options)
    return await write(caller, work, unhurried=True)
