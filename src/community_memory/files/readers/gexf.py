"""GEXF, Gephi's own format, in versions 1.1 to 1.3."""

from collections.abc import Iterator
from xml.sax.xmlreader import AttributesImpl

from community_memory.files.readers.markup import GraphHandler
from community_memory.files.report import Reading
from community_memory.files.rows.directions import lacks_direction
from community_memory.files.rows.graphs import Edge
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement

_IDENTITY = ("id", "source", "target")


def read_gexf(stream: Stream, reading: Reading) -> Iterator[Statement]:
    return _Collector(reading).statements(stream)


class _Collector(GraphHandler):
    format = "GEXF"

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._undirected = True  # GEXF's default.
        # Nodes and edges each number their own attributes.
        self._titles: dict[tuple[str, str], str] = {}
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        # The class and the title of the attribute that is being declared.
        self._class = self._title = ""
        self._default: list[str] | None = None
        # The open nodes and edges, as a node may hold others.
        self._open: list[tuple[str, dict[str, str]]] = []

    def enter(self, name: str, attrs: AttributesImpl) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("node", "edge"):
            self._open.append((tag, self._node_or_edge(tag, attrs)))
        elif tag == "attvalue" and self._open:
            kind, attributes = self._open[-1]
            number = attrs.get("id") or self.required(attrs, "for", tag)  # Version 1.0 has "id".
            attributes[self._titles.get((kind, number), number)] = attrs.get("value", "")
        elif tag == "graph":
            self._undirected = attrs.get("defaultedgetype", "").strip().lower() != "directed"
        elif tag == "attributes":
            self._class = attrs.get("class", "node")
        elif tag == "attribute":
            number = self.required(attrs, "id", tag)
            self._title = self._titles[self._class, number] = attrs.get("title") or number
        elif tag == "default":
            self._default = []
        elif tag in ("spells", "parents"):
            self.reading.leave_out([tag])

    def _node_or_edge(self, tag: str, attrs: AttributesImpl) -> dict[str, str]:
        own = {name: text for name, text in attrs.items() if name not in _IDENTITY}
        if tag == "node":
            return self.nodes.setdefault(self.required(attrs, "id", tag), self._defaults[tag] | own)
        a, b = (self.required(attrs, end, tag) for end in ("source", "target"))
        # NetworkX also writes a predicate here, if its attribute is called "type".
        kind = own.get("type")
        if (undirected := kind == "mutual" or lacks_direction("type", kind)) is None:
            undirected = self._undirected
        else:
            del own["type"]
        attributes = self._defaults[tag] | own
        self.edges.append(Edge(a, b, attributes, self.line, undirected))
        return attributes

    def characters(self, content: str) -> None:
        if self._default is not None:
            self._default.append(content)

    def leave(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("node", "edge"):
            self._open.pop()
        elif tag == "default" and self._default is not None:
            self._defaults.get(self._class, {})[self._title] = "".join(self._default).strip()
            self._default = None
