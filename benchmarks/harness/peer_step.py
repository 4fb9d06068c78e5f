"""Run GraphRAG's community step on CSVs of edges. This runs in GraphRAG's environment, not ours.

For each file it prints the step's own time, and each level-0 community's members.
"""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator
from typing import Any

import pandas as pd
from graphrag.config.defaults import graphrag_config_defaults
from graphrag.index.workflows.create_communities import create_communities

MAX_CLUSTER_SIZE = 50


class Entities:
    def __init__(self, titles: list[str]) -> None:
        self._titles = titles

    async def __aiter__(self) -> AsyncIterator[dict[str, str]]:
        for title in self._titles:
            yield {"id": title, "title": title}


class Communities:
    """Stores nothing but what the comparison needs."""

    def __init__(self) -> None:
        self.level_0: list[list[str]] = []

    async def write(self, row: dict[str, Any]) -> None:
        if row["level"] == 0:
            self.level_0.append(row["entity_ids"])


def measure_step(path: str) -> dict[str, object]:
    edges = pd.read_csv(path, usecols=["subject", "object"], dtype=str, keep_default_na=False)
    edges = edges.rename(columns={"subject": "source", "object": "target"})
    # Its extraction gives names in capitals, and this step drops any other.
    edges = edges.apply(lambda names: names.str.upper())
    edges["id"] = edges.index.astype(str)
    edges["weight"] = 1.0
    edges["text_unit_ids"] = [["unit"]] * len(edges)
    entities = Entities(pd.concat([edges["source"], edges["target"]]).unique().tolist())
    communities, defaults = Communities(), graphrag_config_defaults.cluster_graph

    started = time.perf_counter()
    step = create_communities(
        communities, entities, edges, MAX_CLUSTER_SIZE, defaults.use_lcc, defaults.seed
    )
    asyncio.run(step)
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "communities": communities.level_0}


if __name__ == "__main__":
    json.dump([measure_step(path) for path in sys.argv[1:]], sys.stdout)
