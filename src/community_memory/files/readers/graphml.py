"""GraphML."""

from collections.abc import Iterator
from xml.sax.xmlreader import AttributesImpl

from community_memory.files.readers.markup import GraphHandler
from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement


def read_graphml(stream: Stream, reading: Reading) -> Iterator[Statement]:
    return _Collector(reading).statements(stream)


class _Collector(GraphHandler):
    format = "GraphML"

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._key_names: dict[str, str] = {}
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._key = ("", "")
        # For each open element: the attributes that its <data> children fill, and whether the
        # <graph> around it is undirected. Graphs may nest, each with its own default.
        self._open: list[tuple[dict[str, str] | None, bool]] = [(None, False)]
        # The text being gathered: where it goes, its name, its depth and its pieces.
        self._text: tuple[list[dict[str, str]], str, int, list[str]] | None = None

    def enter(self, name: str, attrs: AttributesImpl) -> None:
        tag, (owner, undirected) = name.rpartition(":")[2], self._open[-1]
        if tag == "graph" and "edgedefault" in attrs:
            undirected = attrs["edgedefault"].strip().lower() == "undirected"
        filled = None if self._text else self._start(tag, attrs, owner, undirected)
        self._open.append((filled, undirected))

    def _start(
        self, tag: str, attrs: AttributesImpl, owner: dict[str, str] | None, undirected: bool
    ) -> dict[str, str] | None:
        if tag == "node":
            node_id = self.required(attrs, "id", tag)
            return self.nodes.setdefault(node_id, dict(self._defaults["node"]))
        if tag == "edge":
            a, b = (self.required(attrs, end, tag) for end in ("source", "target"))
            attributes = dict(self._defaults["edge"])
            if "directed" in attrs:
                undirected = attrs["directed"].strip().lower() in ("false", "0")
            self.edges.append(Edge(a, b, attributes, self.line, undirected))
            return attributes
        if tag == "key":
            key_id = self.required(attrs, "id", tag)
            # In yEd's drawings, the only text is the label.
            drawn = attrs.get("yfiles.type", "").endswith("graphics")
            self._key_names[key_id] = attrs.get("attr.name") or ("label" if drawn else key_id)
            self._key = self._key_names[key_id], attrs.get("for", "all")
        elif tag == "default":
            targets = [d for kind, d in self._defaults.items() if self._key[1] in (kind, "all")]
            self._text = targets, self._key[0], self.depth, []
        elif tag == "data":
            key_id = self.required(attrs, "key", tag)
            targets = [] if owner is None else [owner]
            self._text = targets, self._key_names.get(key_id, key_id), self.depth, []
        elif tag == "hyperedge":
            self.reading.skip("hyperedges")
        return None

    def characters(self, content: str) -> None:
        if self._text:
            self._text[3].append(content)

    def leave(self, name: str) -> None:
        self._open.pop()
        if self._text and self._text[2] == self.depth:
            targets, attribute, _, pieces = self._text
            for target in targets:
                target[attribute] = "".join(pieces).strip()
            self._text = None
