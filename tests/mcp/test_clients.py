"""What real clients send, and what they can't take."""

import json

import pytest

from tests.support.mcp import offered, over_http, refusal, use

pytestmark = pytest.mark.anyio

NEW = {"subject": "Leaf", "predicate": "likes", "object": "tea"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


async def test_a_statement_is_read_as_it_was_meant(site):
    blanks = {"tier": "", "polarity": " ", "value": "", "supersedes": "null", "valid_to": "N/A"}
    spellings = [[NEW], json.dumps([NEW]), NEW, json.dumps(NEW), [json.dumps(NEW)], [NEW | blanks]]
    odd = NEW | {"object": 42, "tier": "Candidate", "scope": "none", "valid_from": "31 March 2025"}
    async with over_http(site, site.tenant().member) as client:
        replies = [await use(client, "remember", relationships=each) for each in spellings]
        [stored] = (await use(client, "remember", relationships=[odd]))["relationships"]

    assert all(reply["relationships"] == replies[0]["relationships"] for reply in replies)
    assert (stored["object"]["name"], stored["tier"], stored["scope"], stored["valid_from"]) == (
        "42",
        "candidate",
        "none",
        "2025-03-31T00:00:00Z",
    )


async def test_a_recall_is_read_as_it_was_meant(site):
    tenant = site.tenants[0]
    entity = tenant.ids["ent"]
    async with over_http(site, tenant.reader) as client:
        clean = await use(client, "recall_memory", entities=[entity], limit=2)
        assert len(clean["results"]) == 2
        for arguments in [
            {"entities": json.dumps([entity]), "limit": "2"},
            {"entities": entity, "limit": 2.0, "query": "", "valid_at": ""},
            {"entities": [entity, ""], "limit": " 2.0", "query": None},
        ]:
            assert await use(client, "recall_memory", **arguments) == clean
        assert await use(client, "recall_memory", query=1984, entities="", limit=None)


async def test_what_has_no_plain_meaning_is_refused_by_name(site):
    async with over_http(site, site.tenants[0].member) as client:
        for arguments, named in [
            ({"limit": "a few"}, "limit"),
            ({"limit": 2.5}, "limit"),
            ({"limit": "true"}, "limit"),
            ({"limit": "NaN"}, "limit"),
            ({"entities": [{"name": "Leaf"}]}, "entities[0]"),
            ({"valid_at": "01/02/2024"}, "day or its month first"),
            ({"valid_at": "soon"}, "valid_at"),
            ({"team": ""}, "team is not a field"),
        ]:
            error = await refusal(client, "recall_memory", query="tea", **arguments)
            assert (error["code"], named in error["message"]) == ("bad_input", True), error
        assert (
            "relationships[0]"
            in (await refusal(client, "remember", relationships="[" * 9_999))["message"]
        )


def test_http_stays_strict(site):
    for body in {"limit": "5"}, {"entities": '["Leaf"]'}, {"valid_at": "31 March 2025"}:
        reply = site.call(site.tenants[0].member, "POST", "/v1/recall", {"query": "tea"} | body)
        assert reply.status_code == 422


async def test_no_schema_holds_a_reference(site):
    async with over_http(site, site.tenants[0].operator) as client:
        tools = await offered(client)

    listed = json.dumps([tool.model_dump(mode="json") for tool in tools.values()])
    assert "$ref" not in listed and "$defs" not in listed
    assert (
        "subject"
        in tools["remember"].input_schema["properties"]["relationships"]["items"]["properties"]
    )


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("http://localhost:6274", True),
        ("https://localhost", True),
        ("http://[::1]:3000", True),
        ("http://localhost.example.com", False),
        ("null", False),
    ],
)
def test_only_a_page_on_localhost_passes_the_preflight(site, origin, allowed):
    asking = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type,mcp-protocol-version",
    }
    replies = [
        site.http.options("/mcp", headers=asking),
        site.call(site.tenants[0].member, "POST", "/mcp", PING, headers={"Origin": origin}),
        site.call(None, "POST", "/mcp", PING, headers={"Origin": origin}),
    ]

    statuses = [200, 200, 401] if allowed else [400, 403, 401]
    assert [reply.status_code for reply in replies] == statuses
    assert {reply.headers.get("Access-Control-Allow-Origin") for reply in replies} == {
        origin if allowed else None
    }
