"""GML, the Graph Modelling Language, parsed by NetworkX."""

import re
from collections.abc import Iterator
from typing import Any

from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted


def read_gml(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "GML"
    graphs = _lists(_parse(stream.whole_text(), reading), "graph")
    if len(graphs) != 1:
        raise reading.error(f"A GML file holds one 'graph [ … ]', but this has {len(graphs)}.")
    (graph,) = graphs
    undirected = str(graph.get("directed", 0)).lower() in ("0", "false")

    def take(item: dict[str, Any], key: str, place: str) -> str:
        if not isinstance(item.get(key), str | int | float):
            raise reading.error(f"{place} must have one {key}.")
        return str(item.pop(key))

    nodes: dict[str, dict[str, Any]] = {}
    for number, node in enumerate(_lists(graph, "node"), 1):
        node_id = take(node, "id", f"Node {number}")
        if nodes.setdefault(node_id, node) != node:
            raise reading.error(f"Two nodes have the id {quoted(node_id)}.")
    edges = []
    for number, edge in enumerate(_lists(graph, "edge"), 1):
        a, b = (take(edge, end, f"Edge {number}") for end in ("source", "target"))
        edges.append(Edge(a, b, edge, number, undirected))
    return graph_statements(nodes, edges, reading)


def _parse(text: str, reading: Reading) -> dict[str, Any]:
    """The file's nested lists. NetworkX gives them as they are when they are an attribute of a
    graph. As the graph itself, it would refuse a repeated edge, and reorder an undirected one."""
    import networkx  # Slow to load.

    # NetworkX reads on from a text of several lines until a line ends in a quote, so one must.
    lines = f'graph [ file [ {text.rstrip()} \n] ] end ""'.split("\n")
    try:
        return dict(networkx.parse_gml(lines).graph["file"])
    except networkx.NetworkXError as error:
        place = re.fullmatch(r"(?s)(.*) at \(([0-9]+), [0-9]+\)", str(error))
        cause, line = (place[1], min(int(place[2]), len(lines) - 1)) if place else (error, None)
        raise reading.error(f"This is not valid GML: {quoted(cause)}.", line) from error
    except RecursionError as error:
        raise reading.error("The GML is nested hundreds of levels deep.") from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = "This is not valid GML: look for an unclosed quote, or a blank line inside quotes."
        raise reading.error(cause) from error


def _lists(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """NetworkX gives a key's values as a list only if there are several."""
    found = parent.get(key, [])
    return [x if isinstance(x, dict) else {} for x in (found if type(found) is list else [found])]
