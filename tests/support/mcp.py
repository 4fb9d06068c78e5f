"""The MCP SDK's own client, pointed at a test's server."""

import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def over_http(site, key, mode="auto", path="/mcp"):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(site.address + path, http_client=http), mode=mode) as client,
    ):
        yield client


async def use(client, tool, **arguments):
    """The client checks each result against the tool's output schema."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return json.loads(result.content[0].text)["error"]


async def offered(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}
