"""No reply is too long for a client to show, and what one leaves out can be had."""

import json
import re

import pytest

import community_memory as cm
from community_memory import Statement
from tests.support.mcp import over_http

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("path", ["/mcp", "/mcp/brief"])]


async def told(client, tool, **arguments):
    """The reply's text, and what it says that it left out."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    [text] = (content.text for content in result.content)
    assert len(text.encode("utf-16-le")) // 2 < 50_000
    if result.structured_content is None:
        return text, text.partition("\nLeft out: ")[2]
    assert json.loads(text) == result.structured_content
    return text, result.structured_content.get("left_out", "")


async def test_a_large_write_is_whole_and_shortened_pages_skip_nothing(site, path):
    team, key = site.empty_team()
    batch = [{"subject": "Log", "predicate": f"p{n}", "value": "😀" * 200} for n in range(300)]
    async with over_http(site, key, path=path) as client:
        _, left_out = await told(client, "remember", relationships=batch)
        assert ("relationships (up to 300). All of the write" in left_out) == (path == "/mcp")

        seen, cursor, notes = [], None, []
        while cursor or not seen:
            text, note = await told(
                client, "entity_history", entity="Log", limit=1_000, cursor=cursor
            )
            seen += re.findall(r'(?:^|"relationship_id":")(rel_\w+)', text, re.MULTILINE)
            found = re.search(r'(?:"next_cursor":"|More: pass cursor )([^"\n]+)', text)
            cursor, notes = found and found[1], [*notes, note]

    stored = cm.history(team, "Log", limit=1_000).relationships
    assert seen == [each.relationship_id for each in stored] and len(seen) == 300
    assert "Pass the cursor" in notes[0] and not notes[-1]


@pytest.mark.parametrize("long", ["value", "evidence"])
async def test_a_long_text_can_be_read_to_its_end(site, path, long):
    team, key = site.empty_team()
    whole = "".join(chr(0x4E00 + n % 9_973) for n in range(100_000))
    [stored] = cm.remember(team, [Statement("Log", "holds", **{"value": "x", long: whole})])
    async with over_http(site, key, path=path) as client:
        read, start = "", "0"
        while start:
            text, note = await told(
                client, "trace_memory", id=stored.relationship_id, text_from=start
            )
            read += "".join(re.findall("[\u4e00-\u9fff]+", text))
            start = note and re.search(r"text_from=(\d+)", note)[1]

    assert read == whole


async def test_a_recall_cuts_its_values_before_it_drops_a_result(site, path):
    team, key = site.empty_team()
    cm.remember(team, [Statement("Log", f"p{n}", value="word " * 4_000) for n in range(10)])
    async with over_http(site, key, path=path) as client:
        text, note = await told(client, "recall_memory", entities=["Log"], max_value_chars=30_000)

    assert len(re.findall(r'"value_cut":true|\[cut\]', text)) == 10
    assert "trace_memory" in note and "limit" not in note


async def test_one_record_that_is_too_large_still_fits(site, path):
    team, key = site.empty_team()
    parts = "subject", "predicate", "object", "subject_type", "object_type", "scope"
    escaped = Statement(**{part: part + "\x01" * 1_980 for part in parts})
    stored, *_ = cm.remember(team, [escaped._replace(source=f"source {n}") for n in range(200)])
    async with over_http(site, key, path=path) as client:
        text, note = await told(client, "retract", relationship_id=stored.relationship_id)

    assert stored.relationship_id in text and "sources (up to 200)" in note
