"""An agent's tokens

What the MCP tools cost an agent, through the SDK's own client. A token is counted as four
characters of a result's compact JSON. The team is codex-s, and the questions are those of `facts`.
The full form, which sends each reply as text and as JSON, is asked every fifth question.
"""

import asyncio
import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from mcp import Client, StdioServerParameters
from pydantic import BaseModel

from benchmarks.harness import Bench, Figure, questions

_BATCH = 20
_BATCHES = 5


@dataclass(frozen=True, slots=True)
class Costs:
    tools: float
    recall: float
    remember: float


def run(bench: Bench) -> Iterator[Figure]:
    brief = asyncio.run(_costs(bench, ["--brief"], every=1))
    full = asyncio.run(_costs(bench, [], every=5))
    for measure, field, most in [
        ("The brief tool list", "tools", 1_500),
        ("A median brief recall", "recall", 300),
        (f"Remembering {_BATCH} statements in the brief form", "remember", 200),
    ]:
        note = f"{getattr(full, field):,.0f} in the full form"
        yield Figure(measure, getattr(brief, field), "tokens", at_most=most, note=note)


async def _costs(bench: Bench, flags: list[str], *, every: int) -> Costs:
    facts = questions.load(bench, "facts")
    with bench.public("codex-s.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))[: _BATCH * _BATCHES]

    async with _client(bench, facts.team.name, flags) as client:
        tools = _tokens(await client.list_tools())
        recalls = [
            await _call(client, "recall_memory", query=q.text) for q in facts.questions[::every]
        ]
    async with _client(bench, f"tokens{''.join(flags)}", flags) as client:
        batches = [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
        writes = [await _call(client, "remember", relationships=each) for each in batches]
    return Costs(tools, median(recalls), median(writes))


def _client(bench: Bench, team: str, flags: list[str]) -> Client:
    arguments = ["-m", "community_memory", "mcp", "--no-worker", "--team", team, *flags]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, env=bench.environment)
    )


async def _call(client: Client, tool: str, **arguments: object) -> float:
    result = await client.call_tool(tool, arguments)
    if result.is_error:  # An error is short, and would flatter the figure.
        raise RuntimeError(result.content)
    return _tokens(result)


def _tokens(result: BaseModel) -> float:
    return len(result.model_dump_json(by_alias=True, exclude_none=True)) / 4
