"""XML, for the formats that are written in it. The parser fetches nothing."""

import re
from collections.abc import Iterator
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from community_memory.errors import BadInput
from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

MAX_DEPTH = 200
MAX_ENTITY_CHARS = 300

_ENTITY_REFERENCE = re.compile("&(?!#|(?:amp|lt|gt|quot|apos);)")


class Handler(ContentHandler):
    """Parses within limits, and reports faults by line. Subclasses give ``enter`` and ``leave``."""

    #: Whether the file may declare short entities, as ontologies do for their namespaces.
    takes_abbreviations = False

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.reading = reading
        self.depth = 0
        self.started = False
        self.parser = _Parser(self.takes_abbreviations)
        self.parser.setContentHandler(self)

    @property
    def line(self) -> int | None:
        return self.parser.getLineNumber()

    def parse(self, stream: Stream) -> None:
        reading = self.reading
        try:
            # XML declares its own encoding, which only the user's word overrides.
            for block in stream.text_blocks() if reading.options.encoding else stream.byte_blocks():
                stream.check_document_size()
                self.parser.feed(block)
            self.parser.close()
        except SAXParseException as error:
            cause = f"This is not well-formed XML: {error.getMessage()}."
            raise reading.error(cause, error.getLineNumber()) from error
        except DefusedXmlException as error:
            cause = "The file declares XML entities or an outside DTD, which are never expanded"
            if self.takes_abbreviations:
                cause += f" unless they are plain text of at most {MAX_ENTITY_CHARS} characters"
            raise reading.error(f"{cause}. Remove them from its DOCTYPE.") from error
        except (LookupError, ValueError) as error:
            if self.started or isinstance(error, BadInput):
                raise
            cause = f"The XML's own encoding can't be used ({error}). Name it with --encoding."
            raise reading.error(cause) from error

    def enter(self, name: str, attrs: AttributesImpl) -> None:
        """An element has started. ``depth`` is 1 for the root."""

    def leave(self, name: str) -> None:
        """The element at ``depth`` has ended."""

    def required(self, attrs: AttributesImpl, name: str, tag: str) -> str:
        if name not in attrs:
            raise self.reading.error(f"This <{tag}> has no {name}.", self.line)
        return attrs[name]

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self.started = True
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.reading.error(f"The XML is nested over {MAX_DEPTH} levels deep.", self.line)
        self.enter(name, attrs)

    def endElement(self, name: str) -> None:
        self.leave(name)
        self.depth -= 1


class GraphHandler(Handler):
    """Keeps every node and edge, as an edge may come before its ends."""

    #: The format's name, which is also its root element's.
    format: str

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.nodes: dict[str, dict[str, str]] = {}
        self.edges: list[Edge] = []

    def statements(self, stream: Stream) -> Iterator[Statement]:
        self.reading.format = self.format
        self.parse(stream)
        return graph_statements(self.nodes, self.edges, self.reading)

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if not self.started and name.rpartition(":")[2] != self.format.lower():
            raise self.reading.error(
                f"This XML is not {self.format}: it starts with {quoted(name)}."
            )
        super().startElement(name, attrs)


class _Parser(DefusedExpatParser):
    def __init__(self, takes_abbreviations: bool) -> None:
        super().__init__()
        self._takes_abbreviations = takes_abbreviations

    def defused_entity_decl(
        self, name: str, is_parameter: bool, value: str | None, *outside: str | None
    ) -> None:
        # One entity inside another is what lets a few lines expand to gigabytes.
        plain = value is not None and not is_parameter and not _ENTITY_REFERENCE.search(value)
        if not (self._takes_abbreviations and plain and len(value or "") <= MAX_ENTITY_CHARS):
            raise DefusedXmlException(name)
