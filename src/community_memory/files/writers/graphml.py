"""GraphML, with each node's communities as attributes.

IDs and attribute names are ours, so only values are escaped.
"""

import re
from collections.abc import Iterable, Mapping
from typing import BinaryIO
from xml.sax.saxutils import escape

from community_memory.files.rows.statement_graph import EDGE_ATTRIBUTES
from community_memory.files.writers.contents import RunResults, node_attribute_names
from community_memory.files.writers.statements import StatementGraph

# XML 1.0 has no way at all to write these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TYPES = {"weight": "double", "undirected": "boolean"}

_Attributes = Mapping[str, object]


def write_graphml(output: BinaryIO, results: RunResults) -> int:
    """A run's graph, with one edge for each connected pair. Gives the number of edges."""
    names = node_attribute_names(results.communities)
    _start(output, names, ("weight", "label", "description", "relationship_ids"), "undirected")
    nodes = ((node.entity.entity_id, node.attributes()) for node in results.nodes())
    edges = (
        # The way round that its label reads.
        (edge.triples[0].subject.entity_id, edge.triples[0].object.entity_id, edge.attributes())
        for edge in results.edges()
    )
    return _finish(output, nodes, edges)


def write_directed_graphml(output: BinaryIO, graph: StatementGraph) -> int:
    """One edge for each statement. An undirected one says so in an attribute, as NetworkX refuses
    a file that mixes GraphML's two kinds of edge."""
    _start(output, graph.node_attribute_names, EDGE_ATTRIBUTES, "directed")
    return _finish(output, ((n.node_id, n.attributes) for n in graph.nodes()), graph.edges())


def _start(output: BinaryIO, node: Iterable[str], edge: Iterable[str], direction: str) -> None:
    output.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    output.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for kind, names in (("node", node), ("edge", edge)):
        for name in names:
            data_type = _TYPES.get(name, "string")
            key = f'id="{kind}_{name}" for="{kind}" attr.name="{name}" attr.type="{data_type}"'
            output.write(f"<key {key}/>\n".encode())
    output.write(f'<graph edgedefault="{direction}">\n'.encode())


def _finish(
    output: BinaryIO,
    nodes: Iterable[tuple[str, _Attributes]],
    edges: Iterable[tuple[str, str, _Attributes]],
) -> int:
    for node_id, attributes in nodes:
        output.write(_element("node", f'id="{node_id}"', attributes))
    count = 0
    for source, target, attributes in edges:
        output.write(_element("edge", f'source="{source}" target="{target}"', attributes))
        count += 1
    output.write(b"</graph>\n</graphml>\n")
    return count


def _element(kind: str, identity: str, attributes: _Attributes) -> bytes:
    data = "".join(
        f'<data key="{kind}_{name}">{escape(str(value))}</data>'
        for name, value in attributes.items()
    )
    # A parser would read a bare carriage return as a line feed.
    data = _UNWRITABLE.sub("\ufffd", data).replace("\r", "&#13;")
    return f"<{kind} {identity}>{data}</{kind}>\n".encode()
