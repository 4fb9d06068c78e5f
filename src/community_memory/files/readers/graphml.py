"""GraphML. The parser refuses entity declarations and fetches nothing."""

from collections.abc import Iterator
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

MAX_DEPTH = 200


def read_graphml(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "GraphML"
    parser = DefusedExpatParser()
    graph = _Collector(parser, reading)
    parser.setContentHandler(graph)
    try:
        # XML declares its own encoding, which only the user's word overrides.
        for block in stream.text_blocks() if reading.options.encoding else stream.byte_blocks():
            stream.check_document_size()
            parser.feed(block)
        parser.close()
    except SAXParseException as error:
        cause = f"This is not well-formed XML: {error.getMessage()}."
        raise reading.error(cause, error.getLineNumber()) from error
    except DefusedXmlException as error:
        cause = "The file declares XML entities or an outside DTD, which are never expanded."
        raise reading.error(f"{cause} Remove its DOCTYPE.") from error
    except (LookupError, ValueError) as error:
        if graph.started:
            raise
        cause = f"The XML's own encoding can't be used ({error}). Name it with --encoding."
        raise reading.error(cause) from error
    return graph_statements(graph.nodes, graph.edges, reading)


class _Collector(ContentHandler):
    """Keeps every node and edge, as GraphML lets an edge come before its ends."""

    def __init__(self, parser: DefusedExpatParser, reading: Reading) -> None:
        super().__init__()
        self.nodes: dict[str, dict[str, str]] = {}
        self.edges: list[Edge] = []
        self.started = False
        self._parser = parser
        self._reading = reading
        self._key_names: dict[str, str] = {}
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._key = ("", "")
        # For each open element: the attributes that its <data> children fill.
        self._open: list[dict[str, str] | None] = []
        # The text being gathered: where it goes, its name, its depth and its pieces.
        self._text: tuple[list[dict[str, str]], str, int, list[str]] | None = None

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        tag, line = name.rpartition(":")[2], self._parser.getLineNumber()
        first, self.started = not self.started, True
        if first and tag != "graphml":
            raise self._reading.error(f"This XML is not GraphML: it starts with {quoted(name)}.")
        if len(self._open) == MAX_DEPTH:
            raise self._reading.error(f"The XML is nested over {MAX_DEPTH} levels deep.", line)
        self._open.append(None if self._text else self._start(tag, attrs, line))

    def _start(self, tag: str, attrs: AttributesImpl, line: int | None) -> dict[str, str] | None:
        if tag == "node":
            node_id = self._required(attrs, "id", tag, line)
            return self.nodes.setdefault(node_id, dict(self._defaults["node"]))
        if tag == "edge":
            a, b = (self._required(attrs, end, tag, line) for end in ("source", "target"))
            attributes = dict(self._defaults["edge"])
            self.edges.append(Edge(a, b, attributes, line))
            return attributes
        if tag == "key":
            key_id = self._required(attrs, "id", tag, line)
            # In yEd's drawings, the only text is the label.
            drawn = attrs.get("yfiles.type", "").endswith("graphics")
            self._key_names[key_id] = attrs.get("attr.name") or ("label" if drawn else key_id)
            self._key = self._key_names[key_id], attrs.get("for", "all")
        elif tag == "default":
            targets = [d for kind, d in self._defaults.items() if self._key[1] in (kind, "all")]
            self._text = targets, self._key[0], len(self._open), []
        elif tag == "data":
            key_id, owner = self._required(attrs, "key", tag, line), self._open[-1]
            targets = [] if owner is None else [owner]
            self._text = targets, self._key_names.get(key_id, key_id), len(self._open), []
        elif tag == "hyperedge":
            self._reading.skip("hyperedges")
        return None

    def characters(self, content: str) -> None:
        if self._text:
            self._text[3].append(content)

    def endElement(self, name: str) -> None:
        self._open.pop()
        if self._text and self._text[2] == len(self._open):
            targets, attribute, _, pieces = self._text
            for target in targets:
                target[attribute] = "".join(pieces).strip()
            self._text = None

    def _required(self, attrs: AttributesImpl, name: str, tag: str, line: int | None) -> str:
        if name not in attrs:
            raise self._reading.error(f"This <{tag}> has no {name}.", line)
        return attrs[name]
