"""Graphs as one JSON object: node-link, and NetworkX's adjacency and Cytoscape forms."""

from collections.abc import Iterator
from typing import Any

from community_memory.files.readers.json_values import objects
from community_memory.files.report import Reading
from community_memory.files.rows.directions import lacks_direction
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.knowledge.records import Statement

Document = dict[str, Any]


def as_node_link(document: Document, reading: Reading) -> Document:
    """The document with ``nodes`` and ``links``, if it is in one of the other forms."""
    nodes, adjacency, elements = (document.get(key) for key in ("nodes", "adjacency", "elements"))
    rest = {"directed": document.get("directed")}
    if isinstance(nodes, list) and isinstance(adjacency, list):
        return rest | {"nodes": nodes, "links": list(_adjacent(nodes, adjacency, reading))}
    if isinstance(elements, dict) and isinstance(elements.get("edges"), list):
        nodes, links = (_unwrapped(elements.get(key), reading) for key in ("nodes", "edges"))
        return rest | {"nodes": nodes, "links": links}
    return document


def take_direction(document: Document) -> bool:
    """Whether the document says that it is undirected, as NetworkX or as graphology does."""
    options = document.get("options")
    kind = options.get("type") if isinstance(options, dict) else None
    said = lacks_direction("directed", document.pop("directed", None))
    return bool(said or lacks_direction("type", kind))


def read_node_link(
    nodes: list[Any], links: list[Any], undirected: bool, reading: Reading
) -> Iterator[Statement]:
    reading.format = "node-link JSON"
    attributes = {}
    for position, (_, node) in enumerate(objects(enumerate(nodes, 1), reading)):
        # Without IDs, links give a node's position.
        attributes[str(node.pop("id", position))] = node
    edges = []
    for number, link in objects(enumerate(links, 1), reading):
        a, b = ("source", "target") if "target" in link else ("from", "to")
        if not (isinstance(link.get(a), str) and isinstance(link.get(b), str)):
            raise reading.error("A link needs the IDs of its source and its target.", number)
        edges.append(Edge(link.pop(a), link.pop(b), link, number, undirected))
    return graph_statements(attributes, edges, reading)


def _adjacent(nodes: list[Any], adjacency: list[Any], reading: Reading) -> Iterator[Document]:
    if len(nodes) != len(adjacency) or not all(isinstance(some, list) for some in adjacency):
        raise reading.error("'adjacency' must hold one list for each of the 'nodes'.")
    for (_, node), neighbours in zip(objects(enumerate(nodes, 1), reading), adjacency, strict=True):
        for _, link in objects(enumerate(neighbours, 1), reading):
            target = link.pop("id", None)
            yield link | {"source": node.get("id"), "target": target}


def _unwrapped(elements: object, reading: Reading) -> list[Any]:
    listed = elements if isinstance(elements, list) else []
    return [element.get("data") for _, element in objects(enumerate(listed, 1), reading)]
