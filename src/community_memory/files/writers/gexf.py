"""GEXF, with one edge for each statement, and each node in the colour of its top community."""

import colorsys
from collections.abc import Iterable
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from community_memory.files.rows.statement_graph import EDGE_ATTRIBUTES
from community_memory.files.writers.statements import StatementGraph

# Version 1.2, which every release of Gephi and of NetworkX reads.
_START = b"""<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"
      xmlns:viz="http://www.gexf.net/1.2draft/viz">
<graph mode="static" defaultedgetype="directed">
"""
_GREY = (190, 190, 190)
# Stepping round the hues by this share of a turn never puts two close together.
_GOLDEN_TURN = 0.381966


def write_gexf(output: BinaryIO, graph: StatementGraph) -> int:
    """Gives the number of edges. An undirected one says so in an attribute, as NetworkX refuses
    a file that mixes GEXF's two kinds of edge."""
    output.write(_START)
    output.write(_declarations("node", graph.node_attribute_names))
    output.write(_declarations("edge", EDGE_ATTRIBUTES))
    top = (community for community in graph.communities if community.level == 0)
    colours = {community.community_id: _colour(number) for number, community in enumerate(top)}
    output.write(b"<nodes>\n")
    for node in graph.nodes():
        red, green, blue = colours[node.community.community_id] if node.community else _GREY
        colour = f'<viz:color r="{red}" g="{green}" b="{blue}"/>'
        output.write(_element("node", f'id="{node.node_id}"', node.attributes, colour))
    output.write(b"</nodes>\n<edges>\n")
    count = 0
    for source, target, attributes in graph.edges():
        identity = f'id="{attributes["relationship_id"]}" source="{source}" target="{target}"'
        output.write(_element("edge", identity, attributes))
        count += 1
    output.write(b"</edges>\n</graph>\n</gexf>\n")
    return count


def _declarations(kind: str, names: Iterable[str]) -> bytes:
    declared = "".join(
        f'<attribute id="{kind}_{name}" title="{name}" '
        f'type="{"boolean" if name == "undirected" else "string"}"/>\n'
        for name in names
        if name != "label"
    )
    return f'<attributes class="{kind}">\n{declared}</attributes>\n'.encode()


def _element(kind: str, identity: str, attributes: dict[str, str], drawing: str = "") -> bytes:
    values = "".join(
        f'<attvalue for="{kind}_{name}" value={quoteattr(text)}/>'
        for name, text in attributes.items()
        if name != "label"
    )
    start = f"<{kind} {identity} label={quoteattr(attributes['label'])}>"
    return f"{start}<attvalues>{values}</attvalues>{drawing}</{kind}>\n".encode()


def _colour(number: int) -> tuple[int, ...]:
    lightness = (0.5, 0.38, 0.66)[number // 8 % 3]  # Hues alone tell only so many apart.
    return tuple(
        round(255 * part) for part in colorsys.hls_to_rgb(number * _GOLDEN_TURN % 1, lightness, 0.7)
    )
