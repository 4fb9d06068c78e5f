"""JSON and JSON Lines: a list of relationships, the memory server's file, or a node-link graph."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from community_memory.files.readers.json_values import json_values
from community_memory.files.readers.memory_server import is_memory_record, read_memory
from community_memory.files.report import Reading
from community_memory.files.rows.cells import cell_text
from community_memory.files.rows.columns import has_both_ends, match_columns
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.rows.records import read_records
from community_memory.files.rows.tables import Row, read_table
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement

Values = Iterable[tuple[int, Any]]

_LIST_KEYS = ("relationships", "relations", "edges", "links", "triples", "data", "rows")


def read_json(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "JSON"
    values = json_values(stream, reading)
    first = next(values, None)
    if first is None:
        return iter(())
    _, value = first
    if isinstance(value, dict) and not has_both_ends(match_columns(list(value), {})):
        key = next((key for key in _LIST_KEYS if isinstance(value.get(key), list)), None)
        if key is not None:
            if extra := next(values, None):
                raise reading.error(f"More JSON follows the object that holds {key!r}.", extra[0])
            return _read_document(value, key, reading)
    return _read_list(value, chain([first], values), reading)


def _read_list(first: object, values: Values, reading: Reading) -> Iterator[Statement]:
    if isinstance(first, list):
        return read_table(_rows(values, reading), reading)
    read = read_memory if is_memory_record(first) else read_records
    return read(_objects(values, reading), reading)


def _read_document(document: dict[str, Any], key: str, reading: Reading) -> Iterator[Statement]:
    """One object that holds the list. Its items have no lines, so errors count them instead."""
    reading.name += f" ({key!r}, counting items as lines)"
    items = document.pop(key)
    # Many programs use these keys, so the first item must have the layout too.
    first = items[0] if items and isinstance(items[0], dict) else {}
    remembered = key == "relations" and (first.keys() >= {"from", "relationType"} or not items)
    if remembered and isinstance(document.get("entities"), list):
        kinds = (("entity", document.pop("entities")), ("relation", items))
        items = [
            item | {"type": kind}
            for kind, some in kinds
            for _, item in _objects(enumerate(some, 1), reading)
        ]
    linked = "target" in first or "to" in first or not items
    nodes = document.pop("nodes") if linked and isinstance(document.get("nodes"), list) else None
    reading.leave_out(document)
    if nodes is not None:
        return _read_node_link(nodes, items, reading)
    return _read_list(items[0], enumerate(items, 1), reading) if items else iter(())


def _read_node_link(nodes: list[Any], links: list[Any], reading: Reading) -> Iterator[Statement]:
    reading.format = "node-link JSON"
    attributes = {}
    for position, (_, node) in enumerate(_objects(enumerate(nodes, 1), reading)):
        # Without IDs, links give a node's position.
        attributes[str(node.pop("id", position))] = node
    edges = []
    for number, link in _objects(enumerate(links, 1), reading):
        a, b = ("source", "target") if "target" in link else ("from", "to")
        if not (isinstance(link.get(a), str) and isinstance(link.get(b), str)):
            raise reading.error("A link needs the IDs of its source and its target.", number)
        edges.append(Edge(link.pop(a), link.pop(b), link, number))
    return graph_statements(attributes, edges, reading)


def _objects(values: Values, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, value in values:
        if not isinstance(value, dict):
            raise reading.error("Expected a JSON object here.", line)
        yield line, value


def _rows(values: Values, reading: Reading) -> Iterator[Row]:
    for line, value in values:
        if not isinstance(value, list) or any(isinstance(cell, list | dict) for cell in value):
            raise reading.error("Expected a flat JSON array here, like the ones before.", line)
        yield line, [cell_text(cell) or "" for cell in value]
