"""GML, the Graph Modelling Language: nested lists of keys and values.

NetworkX's reader refuses well-known files for a repeated edge, a repeated label or a letter outside
ASCII, and forgets how numbers were spelt, so this reads the small grammar itself.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

MAX_DEPTH = 200

_GAP = r"(?:\s+|#[^\n]*)*+"
_ENTRY = re.compile(
    rf"{_GAP}(?P<entry>(?P<close>\])|\Z|(?P<key>[^\W\d]\w*+){_GAP}"
    r'(?:(?P<open>\[)|"(?P<text>[^"]*+)"|(?P<word>[^\s\[\]"]++))|(?P<wrong>\S+))'
)
# Only with its semicolon, or the "&copy" in an address would become a sign.
_CHARACTER = re.compile(r"&#?\w{1,32};")
# How NetworkX marks a list of one item.
_LIST_MARK = "_networkx_list_start"


@dataclass(slots=True)
class _List:
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)
    lists: list[tuple[str, "_List"]] = field(default_factory=list)

    def named(self, key: str) -> list["_List"]:
        return [inner for name, inner in self.lists if name == key]


def read_gml(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "GML"
    graphs = _parse(stream.whole_text(), reading).named("graph")
    if len(graphs) != 1:
        raise reading.error(f"A GML file holds one 'graph [ … ]', but this has {len(graphs)}.")
    (graph,) = graphs
    undirected = graph.values.get("directed", ["0"])[-1].lower() in ("0", "false")

    def take(item: _List, key: str) -> str:
        if key not in item.values:
            raise reading.error(f"This node or edge has no {key}.", item.line)
        return item.values.pop(key)[0]

    nodes: dict[str, dict[str, list[str]]] = {}
    for node in graph.named("node"):
        node_id = take(node, "id")
        if nodes.setdefault(node_id, node.values) != node.values:
            raise reading.error(f"An earlier node also has the id {quoted(node_id)}.", node.line)
    edges = [
        Edge(take(edge, "source"), take(edge, "target"), edge.values, edge.line, undirected)
        for edge in graph.named("edge")
    ]
    reading.leave_out(key for _, item in graph.lists for key, _ in item.lists)
    return graph_statements(nodes, edges, reading)


def _parse(text: str, reading: Reading) -> _List:
    opened, line, counted = [_List(1)], 1, 0
    for found in _ENTRY.finditer(text):
        line += text.count("\n", counted, found.start("entry"))
        counted = found.start("entry")
        if found["open"]:
            if len(opened) > MAX_DEPTH:
                raise reading.error(f"The GML is nested over {MAX_DEPTH} levels deep.", line)
            opened[-1].lists.append((found["key"].lower(), inner := _List(line)))
            opened.append(inner)
        elif found["key"]:
            value = found["word"] or _CHARACTER.sub(_character, found["text"])
            if value != _LIST_MARK:
                opened[-1].values.setdefault(found["key"].lower(), []).append(value)
        elif found["close"] and len(opened) > 1:
            opened.pop()
        elif found["entry"]:
            cause = (
                f"This is not valid GML: expected a key and its value at {quoted(found['entry'])}."
            )
            raise reading.error(cause, line)
    if len(opened) > 1:
        raise reading.error("The file ends before this list is closed with ].", opened[-1].line)
    return opened[0]


def _character(reference: re.Match[str]) -> str:
    return html.unescape(reference[0])
