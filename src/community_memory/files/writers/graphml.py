"""GraphML, with each node's communities as attributes."""

import re
from collections.abc import Mapping
from typing import BinaryIO
from xml.sax.saxutils import escape

from community_memory.files.writers.contents import RunResults

# XML 1.0 has no way at all to write these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_EDGE_TYPES = {
    "weight": "double",
    "label": "string",
    "description": "string",
    "relationship_ids": "string",
}


def write_graphml(output: BinaryIO, results: RunResults) -> int:
    """Gives the number of edges. IDs and attribute names are ours, so only values are escaped."""
    depth = max((community.level + 1 for community in results.communities), default=0)
    by_level = [f"community_{level}{part}" for level in range(depth) for part in ("", "_title")]
    node_types = dict.fromkeys(["label", "key", "type", *by_level], "string")
    output.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    output.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for kind, types in (("node", node_types), ("edge", _EDGE_TYPES)):
        for name, data_type in types.items():
            key = f'id="{kind}_{name}" for="{kind}" attr.name="{name}" attr.type="{data_type}"'
            output.write(f"<key {key}/>\n".encode())
    output.write(b'<graph edgedefault="undirected">\n')
    for node in results.nodes():
        output.write(_element("node", f'id="{node.entity.entity_id}"', node.attributes()))
    count = 0
    for edge in results.edges():
        source, _, target = edge.triples[0]  # The way round that its label reads.
        ends = f'source="{source.entity_id}" target="{target.entity_id}"'
        output.write(_element("edge", ends, edge.attributes()))
        count += 1
    output.write(b"</graph>\n</graphml>\n")
    return count


def _element(kind: str, identity: str, attributes: Mapping[str, object]) -> bytes:
    data = "".join(
        f'<data key="{kind}_{name}">{escape(str(value))}</data>'
        for name, value in attributes.items()
    )
    # A parser would read a bare carriage return as a line feed.
    data = _UNWRITABLE.sub("\ufffd", data).replace("\r", "&#13;")
    return f"<{kind} {identity}>{data}</{kind}>\n".encode()
