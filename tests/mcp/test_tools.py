"""Every tool, through the SDK's own client, over both transports."""

import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import community_memory as cm
from community_memory.mcp.tools import TOOLS

pytestmark = pytest.mark.anyio

NEW = {"subject": "Leaf", "predicate": "likes", "object": "tea", "evidence": "Said so."}
READING = {"recall_memory", "trace_memory"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def over_http(site, key, mode="auto"):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(
            streamable_http_client(f"{site.address}/mcp", http_client=http), mode=mode
        ) as client,
    ):
        yield client


def command(site, tenant, *flags):
    arguments = ["-m", "community_memory", "mcp", "--team", tenant.team.name, "--profile", "ada"]
    return [*arguments, *flags], {"COMMUNITY_MEMORY_DATABASE_URL": site.database.url}


@pytest.fixture(params=["http", "http with the handshake", "stdio"])
def connect(request, site):
    def connect(tenant):
        if request.param == "stdio":
            arguments, environment = command(site, tenant)
            return Client(
                StdioServerParameters(command=sys.executable, args=arguments, env=environment)
            )
        mode = "auto" if request.param == "http" else "legacy"
        return over_http(site, tenant.member, mode)

    return connect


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


async def test_a_member_remembers_follows_a_clue_and_retracts(site, connect):
    tenant = site.tenant()
    async with connect(tenant) as client:
        assert (await offered(client)).keys() == READING | {"remember", "retract"}
        [stored] = (await use(client, "remember", relationships=[NEW]))["relationships"]
        assert stored["owner_profile_id"] == "ada"
        traced = await use(client, "trace_memory", id=stored["relationship_id"])
        assert traced["items"][0]["text"] == "Said so."

        clue, *_ = (await use(client, "recall_memory", entities=[tenant.ids["ent"]]))["clues"]
        assert (await use(client, "recall_memory", **clue["follow_up"]["recall"]))["results"]
        assert (await use(client, "trace_memory", id=clue["follow_up"]["trace"]))["items"]

        retracted = await use(client, "retract", relationship_id=stored["relationship_id"])
        assert retracted["status"] == "retracted"
        assert (await refusal(client, "browse_communities"))["code"] == "forbidden"
        assert await refusal(client, "recall_memory", query="tea", use_communities=True) == {
            "code": "bad_input",
            "message": "use_communities is not a field of this request.",
        }
        with pytest.raises(MCPError, match="No such tool"):
            await client.call_tool("detect")


async def test_a_reader_can_change_nothing(site):
    ours, _ = site.tenants
    async with over_http(site, ours.reader) as client:
        assert (await offered(client)).keys() == READING
        for tool, arguments in {
            "remember": {"relationships": [NEW]},
            "retract": {"relationship_id": ours.ids["rel"]},
            "browse_communities": {"community_id": ours.ids["com"]},
        }.items():
            assert (await refusal(client, tool, **arguments))["code"] == "forbidden"
        for id in ours.ids.values():
            assert (await use(client, "trace_memory", id=id))["record"]


async def test_an_operator_browses_its_own_team_and_no_other(site):
    ours, theirs = site.tenants
    absent = {kind: f"{id}999" for kind, id in ours.ids.items()}

    def naming(ids):
        yield from (("trace_memory", {"id": id}) for id in ids.values())
        yield "retract", {"relationship_id": ids["rel"]}
        yield "remember", {"relationships": [NEW | {"supersedes": ids["rel"]}]}
        for field, kind in {"community_id": "com", "parent_id": "com", "run_id": "run"}.items():
            yield "browse_communities", {field: ids[kind]}

    async with over_http(site, ours.operator) as client:
        first = await use(client, "browse_communities", limit=1)
        rest = await use(client, "browse_communities", cursor=first["next_cursor"])
        one = await use(client, "browse_communities", community_id=ours.ids["com"])
        assert [each["community_id"] for each in first["communities"] + rest["communities"]] == [
            each.community_id for each in cm.list_communities(ours.team)
        ]
        assert one["communities"][0]["title"] == first["communities"][0]["title"]

        for (tool, foreign), (_, unknown) in zip(naming(theirs.ids), naming(absent), strict=True):
            error = await refusal(client, tool, **foreign)
            assert (error["code"], error) == ("not_found", await refusal(client, tool, **unknown))
        assert not any((await use(client, "recall_memory", entities=[theirs.ids["ent"]])).values())


async def test_tools_say_what_they_change_and_that_a_clue_is_no_fact(site):
    async with over_http(site, site.tenants[0].operator) as client:
        tools = await offered(client)
        assert "a lead, never a fact" in client.instructions

    hints = {name: tool.annotations for name, tool in tools.items()}
    assert {name for name in hints if not hints[name].read_only_hint} == {"remember", "retract"}
    assert {name for name in hints if hints[name].destructive_hint} == {"retract"}
    assert all(tool.output_schema["type"] == "object" for tool in tools.values())
    for name in READING | {"browse_communities"}:
        assert "a lead, never a fact" in tools[name].description


async def test_a_key_revoked_in_mid_session_opens_no_tool(site):
    ours, _ = site.tenants
    made = cm.create_key(ours.team, operator=True)
    async with over_http(site, made.key) as client:
        tools = await offered(client)
        cm.revoke_key(ours.team, made.key_id)
        for name in tools:
            with pytest.raises(MCPError):
                await client.call_tool(name, {})


async def test_no_session_starts_without_a_valid_key(site):
    for key in None, site.tenants[0].revoked:
        with pytest.RaisesGroup(MCPError, flatten_subgroups=True, allow_unwrapped=True):
            async with over_http(site, key):
                pass


def test_a_page_on_another_site_is_refused(site):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    statuses = [
        site.call(site.tenants[0].member, "POST", "/mcp", ping, headers={"Origin": origin})
        for origin in (site.address, "https://example.com")
    ]

    assert [reply.status_code for reply in statuses] == [200, 403]


@pytest.mark.parametrize(
    ("flag", "tools", "stop"),
    [
        ("--read-only", READING, lambda process: process.stdin.close()),
        ("--operator", set(TOOLS), lambda process: process.send_signal(signal.SIGTERM)),
    ],
    ids=["end of input", "SIGTERM"],
)
def test_the_command_obeys_its_flags_and_stops_cleanly(site, flag, tools, stop):
    arguments, environment = command(site, site.tenants[0], flag)
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, *arguments], env=os.environ | environment, **pipes
    ) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        assert json.loads(process.stdout.readline())["id"] == 1
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        listed = json.loads(process.stdout.readline())["result"]["tools"]
        assert {tool["name"] for tool in listed} == tools

        stop(process)

        assert (process.wait(60), process.stdout.read()) == (0, "")
