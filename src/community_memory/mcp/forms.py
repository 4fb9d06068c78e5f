"""What a tool is, in the full form and in the brief one."""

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
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=self.input_schema,
            output_schema=inlined(self._replies.json_schema(mode="serialization")),
            annotations=types.ToolAnnotations(
                read_only_hint=not self.writes,
                destructive_hint=self.destructive,
                idempotent_hint=True,
                open_world_hint=False,
            ),
        )

    def result(self, reply: Any) -> types.CallToolResult:
        return types.CallToolResult(
            content=[types.TextContent(text=self._replies.dump_json(reply).decode())],
            structured_content=self._replies.dump_python(reply, mode="json"),
        )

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
        # A tool that doesn't say otherwise is taken to write, and to destroy.
        hint = {"destructive_hint": self.destructive} if self.writes else {"read_only_hint": True}
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=abridged(self.input_schema, self.arguments),
            annotations=types.ToolAnnotations.model_validate(hint),
        )

    def result(self, reply: Any) -> types.CallToolResult:
        text = "\n".join(self.lines(reply)) or "Nothing found."
        return types.CallToolResult(content=[types.TextContent(text=text)])


@dataclass(frozen=True, slots=True)
class Form:
    instructions: str
    tools: Mapping[str, Tool]
