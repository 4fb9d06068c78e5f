"""The quality of the communities.

Each public graph is imported and detected with the default settings. NetworkX then scores both
sides' level 0 on the same collapsed graph, where an entity that was left out counts as a community
of its own. GraphRAG runs with its defaults, which keep only the largest component. Agreement with
published groups is normalised mutual information (NMI): 1 is the same grouping, 0 an unrelated one.
Our times are whole commands, which connect, store and summarise; GraphRAG's are its step alone.
"""

import csv
import io
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from scipy.stats import entropy

import community_memory as cm
from benchmarks.harness import REAL_GRAPHS, Bench, Figure
from benchmarks.harness.peer import run_graphrag
from community_memory.files.options import ExportFormat

_LEAST_MODULARITY = dict(zip(REAL_GRAPHS, (0.528, 0.830, 0.805), strict=True))
_KNOWN_GROUPS = ("football", "polbooks", "cora")

Groups = list[set[str]]


def run(bench: Bench) -> Iterator[Figure]:
    loaded = {name: bench.real(name) for name in REAL_GRAPHS} | {
        name: bench.load(bench.public(f"known-groups/{name}.csv")) for name in _KNOWN_GROUPS
    }
    graphs = {name: _graph(each.team) for name, each in loaded.items()}
    ours = {name: _level_0(each.team) for name, each in loaded.items()}
    files = [_numbered_edges(graph, bench.folder / name) for name, graph in graphs.items()]
    peer = dict(zip(graphs, run_graphrag(*files), strict=True))
    theirs = {name: _named(peer[name].communities, graph) for name, graph in graphs.items()}

    for name, least in _LEAST_MODULARITY.items():
        value, beside = (_modularity(graphs[name], side[name]) for side in (ours, theirs))
        yield Figure(f"Level-0 modularity on {name}", value, at_least=least, peer=beside)
    for name in REAL_GRAPHS:
        value, beside = (sum(map(len, side[name])) / len(graphs[name]) for side in (ours, theirs))
        yield Figure(f"Entities placed on {name}", value, "%", at_least=1, peer=beside)
    for name in _KNOWN_GROUPS:
        with bench.public(f"known-groups/{name}-groups.csv").open(encoding="utf-8") as file:
            published = {row["entity"]: row["group"] for row in csv.DictReader(file)}
        value, beside = (_nmi(graphs[name], side[name], published) for side in (ours, theirs))
        yield Figure(f"NMI with the published groups of {name}", value, peer=beside)
    for name in REAL_GRAPHS:
        measure = f"Communities identical after shuffling {name} into another team"
        yield Figure(measure, _share_identical(bench, name), "%", at_least=1)
    for name in REAL_GRAPHS:
        seconds = loaded[name].full_run.seconds
        beside = peer[name].seconds
        target = beside if name == "codex-s" else None
        yield Figure(f"A full run on {name}", seconds, "s", at_most=target, peer=beside)


def _exported(team: cm.Team, what: ExportFormat) -> list[dict[str, Any]]:
    output = io.BytesIO()
    cm.export(team, what, output)
    return [json.loads(line) for line in output.getvalue().splitlines()]


def _identity(entity: dict[str, str]) -> str:
    return entity["key"] or entity["name"]


def _graph(team: cm.Team) -> "nx.Graph[str]":
    return nx.Graph(
        (_identity(edge["a"]), _identity(edge["b"]), {"weight": edge["weight"]})
        for edge in _exported(team, "edges")
    )


def _level_0(team: cm.Team) -> Groups:
    return [
        set(map(_identity, community["members"]))
        for community in _exported(team, "communities")
        if community["level"] == 0
    ]


def _numbered_edges(graph: "nx.Graph[str]", path: Path) -> Path:
    """By number, as GraphRAG would merge entities whose names differ only in case."""
    number = {node: index for index, node in enumerate(graph)}
    lines = (f"{number[a]},{number[b]}\n" for a, b in graph.edges)
    path.write_text("subject,object\n" + "".join(lines))
    return path


def _named(communities: list[list[str]], graph: "nx.Graph[str]") -> Groups:
    nodes = list(graph)
    return [{nodes[int(number)] for number in members} for members in communities]


def _with_the_rest_alone(graph: "nx.Graph[str]", groups: Groups) -> Groups:
    return [*groups, *({node} for node in set(graph).difference(*groups))]


def _modularity(graph: "nx.Graph[str]", groups: Groups) -> float:
    return float(nx.community.modularity(graph, _with_the_rest_alone(graph, groups)))


def _nmi(graph: "nx.Graph[str]", groups: Groups, published: dict[str, str]) -> float:
    pairs = [
        (str(number), published[node])
        for number, group in enumerate(_with_the_rest_alone(graph, groups))
        for node in group
    ]
    found, known, joint = (
        entropy(np.unique(labels, axis=0, return_counts=True)[1])
        for labels in (*zip(*pairs, strict=True), pairs)
    )
    return float(2 * (found + known - joint) / (found + known))


def _share_identical(bench: Bench, name: str) -> float:
    """In the same place in the order, with the same ranked members, title and summary."""
    header, *lines = bench.public(f"{name}.tsv").read_bytes().splitlines()
    random.Random(0).shuffle(lines)
    shuffled = bench.folder / f"{name}-shuffled.tsv"
    shuffled.write_bytes(b"\n".join([header, *lines]))
    first, second = (
        [
            (each["level"], each["title"], each["summary"], list(map(_identity, each["members"])))
            for each in _exported(loaded.team, "communities")
        ]
        for loaded in (bench.real(name), bench.load(shuffled))
    )
    same = sum(one == other for one, other in zip(first, second, strict=False))
    return same / max(len(first), len(second))
