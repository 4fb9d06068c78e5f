"""Graphs as one JSON object, with a list of nodes and a list of links between their IDs."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from community_memory.files.readers.json_values import objects
from community_memory.files.report import Reading
from community_memory.files.rows.columns import match_columns
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.rows.node_tables import has_name
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

Document = dict[str, Any]

# Where Neo4j Arrows, graphology and Cytoscape keep an item's attributes.
_NESTED = ("properties", "attributes", "data")


def as_node_link(document: Document, reading: Reading) -> Document:
    """The document with ``nodes`` and ``links``, if it is in adjacency or Cytoscape form."""
    nodes, adjacency, elements = (document.get(key) for key in ("nodes", "adjacency", "elements"))
    rest = {"directed": document.get("directed")}
    if isinstance(nodes, list) and isinstance(adjacency, list):
        if len(nodes) != len(adjacency):
            raise reading.error("'adjacency' must hold one list for each of the 'nodes'.")
        links = [
            {"source": node.get("id"), "target": link.pop("id", None), "data": link}
            for node, neighbours in zip(_items(nodes, reading), adjacency, strict=True)
            for link in _items(neighbours, reading)
        ]
        return rest | {"nodes": nodes, "links": links}
    if isinstance(elements, dict) and "edges" in elements:
        nodes, links = (_items(elements.get(key, []), reading) for key in ("nodes", "edges"))
        return rest | {"nodes": nodes, "links": [link.get("data") for link in links]}
    return document


def take_nodes(
    document: Document, links: list[Any], reading: Reading
) -> dict[str, Document] | None:
    """The nodes by ID, or None if the links are records that name their own ends."""
    key = next((key for key in ("nodes", "vertices", "entities") if document.get(key)), "nodes")
    found = document.get(key)
    if not isinstance(found, list | dict) or not all(isinstance(link, dict) for link in links):
        return None
    is_plain = key == "nodes" and all("target" in link or "to" in link for link in links[:1])
    nodes = {}
    for place, node in found.items() if isinstance(found, dict) else enumerate(found):
        flat = _flat(node) if isinstance(node, dict) else {"name": node}
        own = next((name for name in ("id", "_id", "key") if name in flat), "")
        if own or is_plain or isinstance(place, str):  # Without IDs, links give a node's place.
            nodes[str(flat.pop(own, place))] = flat
    ends = {link[end] for link in links for end in _end_keys(*link) if isinstance(link[end], str)}
    if not (is_plain or any(has_name(nodes[e]) or e[-1:].isdigit() for e in ends & nodes.keys())):
        return None
    _check_names(nodes, ends, reading)
    del document[key]
    return nodes


def read_node_link(
    nodes: dict[str, Document], links: list[Any], undirected: bool, reading: Reading
) -> Iterator[Statement]:
    reading.format = "node-link JSON"
    edges = []
    for number, link in enumerate(_items(links, reading), 1):
        ends = [link.pop(key) for key in _end_keys(*link)]
        if not (ends and all(isinstance(end, str) for end in ends)):
            raise reading.error("A link needs the IDs of its source and its target.", number)
        edges.append(Edge(ends[0], ends[1], _flat(link), number, undirected))
    return graph_statements(nodes, edges, reading)


@lru_cache(maxsize=1024)
def _end_keys(*keys: str) -> list[str]:
    if "source" in keys and "target" in keys:
        return ["source", "target"]
    found = match_columns(keys, {})
    ends = [found.get(f"{end}_id", found.get(end)) for end in ("subject", "object")]
    return [] if None in ends else [keys[at] for at in ends if at is not None]


def _check_names(nodes: dict[str, Document], ends: set[str], reading: Reading) -> None:
    """Refuse to store IDs as names while the nodes hold their names."""
    if "subject" in reading.options.columns or not ends:
        return
    if names := {str(node[key]) for node in nodes.values() for key in node if has_name({key: 1})}:
        if ends.isdisjoint(nodes) and ends.isdisjoint(names):
            raise reading.error("No link gives a node's 'id' or name. Give each node its 'id'.")
    elif len(nodes) > 1 and all(end[-1:].isdigit() for end in ends):
        for key in next(iter(nodes.values())):
            texts = {text for node in nodes.values() if isinstance(text := node.get(key), str)}
            if len(texts) == len(nodes) and all(text[:1].isalpha() for text in texts):
                raise reading.error(
                    f"The nodes have no name or label, but {quoted(key)} may hold their names. "
                    "Pass --column subject=KEY to say which does, or --column subject= for the IDs."
                )


def _flat(item: Document) -> Document:
    nested = [item.pop(key) for key in _NESTED if isinstance(item.get(key), dict)]
    return {name: value for part in (*nested, item) for name, value in part.items()}


def _items(listed: object, reading: Reading) -> list[Document]:
    if not isinstance(listed, list):
        raise reading.error("Expected a JSON array of nodes or of links.")
    return [item for _, item in objects(enumerate(listed, 1), reading)]
