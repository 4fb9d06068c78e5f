"""What a tool is, in the full form and in the brief one."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from mcp import types
from pydantic import BaseModel, TypeAdapter

from community_memory.access.callers import Caller
from community_memory.mcp.schemas import Schema, abridged, inlined


@dataclass(frozen=True)
class Tool:
    """It replies in JSON, as the route for the same action does."""

    name: str
    title: str
    description: str
    action: Callable[[Caller, Any], Awaitable[Any]]
    request: type[BaseModel]
    reply: type
    _: KW_ONLY
    writes: bool = False
    destructive: bool = False
    for_operators: bool = False

    def offered_to(self, caller: Caller) -> bool:
        """Only tidies the list. The action itself refuses a caller who may not use it."""
        return not (self.writes and caller.read_only) and (
            caller.operator or not self.for_operators
        )

    @cached_property
    def input_schema(self) -> Schema:
        return inlined(self.request.model_json_schema())

    @cached_property
    def listing(self) -> types.Tool:
        output = inlined(self._replies.json_schema(mode="serialization"))
        output["properties"]["left_out"] = {
            "type": "string",
            "description": "What was cut from a long reply, and how to get it.",
        }
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=self.input_schema,
            output_schema=output,
            annotations=types.ToolAnnotations(
                read_only_hint=not self.writes,
                destructive_hint=self.destructive,
                idempotent_hint=True,
                open_world_hint=False,
            ),
        )

    def render(self, reply: Any, left_out: str | None) -> tuple[str, dict[str, Any] | None]:
        """The reply's text, and its structured content."""
        structured = self._replies.dump_python(reply, mode="json")
        if left_out:
            structured["left_out"] = left_out
        return json.dumps(structured, ensure_ascii=False, separators=(",", ":")), structured

    @cached_property
    def _replies(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.reply)


@dataclass(frozen=True, kw_only=True)
class BriefTool(Tool):
    """It lists fewer of the same arguments, in fewer words, and replies in plain lines."""

    #: Those that are listed, and what is said of each. The others are still accepted.
    arguments: Mapping[str, str]
    lines: Callable[[Any], list[str]]

    @cached_property
    def listing(self) -> types.Tool:
        # A tool that doesn't say otherwise is taken to write, to destroy, and to reach outside.
        hint = {"destructive_hint": self.destructive} if self.writes else {"read_only_hint": True}
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=abridged(self.input_schema, self.arguments),
            annotations=types.ToolAnnotations.model_validate(hint | {"open_world_hint": False}),
        )

    def render(self, reply: Any, left_out: str | None) -> tuple[str, None]:
        lines = self.lines(reply) + ([f"Left out: {left_out}"] if left_out else [])
        return "\n".join(lines) or "Nothing found.", None


@dataclass(frozen=True, slots=True)
class Form:
    instructions: str
    tools: Mapping[str, Tool]
