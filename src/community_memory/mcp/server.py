"""List and call the tools.

This uses the SDK's low-level server. Its high-level one drops unknown arguments in silence, and
lists the same tools for every caller.
"""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from pydantic import BaseModel, ValidationError

from community_memory.access.callers import Caller
from community_memory.api import errors
from community_memory.errors import CommunityMemoryError
from community_memory.mcp.tools import INSTRUCTIONS, TOOLS, Tool
from community_memory.telemetry.logs import get_logger

log = get_logger(__name__)

Context = ServerRequestContext[Any, Any]


def create_server(caller_in: Callable[[Context], Caller]) -> Server[Any]:
    async def list_tools(
        context: Context, _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        caller = caller_in(context)
        return types.ListToolsResult(
            tools=[tool.listing for tool in TOOLS.values() if tool.offered_to(caller)]
        )

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"No such tool. The tools: {', '.join(TOOLS)}.")
        return await _call(TOOLS[params.name], caller_in(context), params.arguments or {})

    return Server(
        "community-memory",
        title="Community Memory",
        version=version("community-memory"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _call(tool: Tool, caller: Caller, arguments: dict[str, Any]) -> types.CallToolResult:
    """A failure is a result, not a protocol error, so that the model reads it and can mend it."""
    try:
        reply = await tool.action(caller, _validated(tool, arguments))
    except Exception as error:
        if not isinstance(error, CommunityMemoryError):
            log.exception("tool.failed", tool=tool.name, team=caller.team.name)
        text = errors.to_text(errors.explain(error))
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
    return types.CallToolResult(
        content=[types.TextContent(text=tool.reply.dump_json(reply).decode())],
        structured_content=tool.reply.dump_python(reply, mode="json"),
    )


def _validated(tool: Tool, arguments: dict[str, Any]) -> BaseModel:
    try:
        return tool.request.model_validate(arguments)
    except ValidationError as error:
        raise errors.invalid(error.errors()) from None
