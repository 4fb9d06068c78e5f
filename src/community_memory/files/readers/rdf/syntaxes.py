"""Turtle and its relatives, RDF/XML and JSON-LD, as triples. Nothing is ever fetched."""

import hashlib
import io
import json
import re
from collections.abc import Callable
from typing import Any
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from community_memory.files.extras import needing
from community_memory.files.readers.json_values import Values
from community_memory.files.readers.markup import parse_xml
from community_memory.files.readers.rdf.blank_nodes import with_stable_keys
from community_memory.files.readers.rdf.triples import Term, Text, Triple
from community_memory.files.report import Reading
from community_memory.files.streams import Stream, check_expansion
from community_memory.knowledge.text import quoted

with needing("pyoxigraph", "Reading RDF"):
    import pyoxigraph
    from pyoxigraph import RdfFormat

# The parser recurses into both of these, and a process doesn't survive its running out of stack.
MAX_JSON_LD_DEPTH = 100
MAX_TRIPLE_TERMS = 1_000

# A fixed base, so that a relative IRI gives the same key wherever the file lies.
_BASE = "file:///"
_PLACE = re.compile(r"^Parser error [^:]*: ")
_BLANK_LABEL = re.compile(r"_:[\w.-]*[\w-]")
_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org(?:/|/docs/jsonldcontext\.json(?:ld)?)?")
# All that its context adds to the vocabulary is which properties hold addresses or dates.
_SCHEMA_ORG_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
}


def parse_turtle(stream: Stream, reading: Reading, *, quads: bool) -> list[Triple]:
    """TriG's grammar holds Turtle's and N-Triples', but not N-Quads'."""
    text = stream.whole_text() + "\n"
    if text.count("<<(") > MAX_TRIPLE_TERMS:
        raise reading.error(f"There are more triple terms than the limit of {MAX_TRIPLE_TERMS:,}.")
    document = text.encode(errors="replace")
    lines = _Lines(document)
    syntax, name = (RdfFormat.N_QUADS, "N-Quads") if quads else (RdfFormat.TRIG, "Turtle")
    labels = set(_BLANK_LABEL.findall(text))
    return _Parser(document, reading, labels).parse(lines, syntax, name, lambda: lines.number)


def parse_rdf_xml(stream: Stream, reading: Reading) -> list[Triple]:
    """By way of our XML parser, as the RDF library would expand any entity, takes only UTF-8,
    and doesn't notice a file that was cut short."""
    writer = XMLGenerator(copy := io.StringIO(), "utf-8")

    def start(tag: str, attributes: dict[str, str], _line: int) -> None:
        writer.startElement(tag, AttributesImpl(attributes))
        check_expansion(reading, stream.packed_bytes, copy.tell())  # A DTD may give long defaults.

    for _ in parse_xml(stream, reading, start, writer.endElement, writer.characters, entities=True):
        check_expansion(reading, stream.packed_bytes, copy.tell())
    document = copy.getvalue().encode()
    return _Parser(document, reading).parse(document, RdfFormat.RDF_XML, "RDF/XML")


def parse_json_ld(values: Values, stream: Stream, reading: Reading) -> list[Triple]:
    """Numbers arrive as text, and so keep their spelling: JSON-LD would make 1.10 into 1.1E0."""
    items = []
    for line, value in values:
        stream.check_document_size()
        items.append(_self_contained(value, 0, line, reading))
    document = json.dumps(items).encode()
    return _Parser(document, reading).parse(document, RdfFormat.JSON_LD, "JSON-LD")


class _Parser:
    """``labels`` are the blank nodes that a Turtle file names. Its others stand in brackets."""

    def __init__(self, document: bytes, reading: Reading, labels: set[str] | None = None) -> None:
        self._reading = reading
        self._labels = labels
        self._document_id = hashlib.sha256(document).hexdigest()[:12]
        self._resources: dict[object, str] = {}
        self._blank_nodes: set[Term] = set()

    def parse(
        self, source: Any, syntax: RdfFormat, name: str, line: Callable[[], int] | None = None
    ) -> list[Triple]:
        triples = []
        try:
            # Lenient, as public data is full of IRIs with spaces and the like.
            for quad in pyoxigraph.parse(source, syntax, base_iri=_BASE, lenient=True):
                if not isinstance(quad.graph_name, pyoxigraph.DefaultGraph):
                    self._reading.note("Named graphs were read as one, without their names.")
                if isinstance(target := quad.object, pyoxigraph.Triple):
                    self._reading.skip("triples about other triples")
                    continue
                subject, predicate = self._resource(quad.subject), self._resource(quad.predicate)
                triples.append(Triple(subject, predicate, self._term(target), line and line()))
        except SyntaxError as error:
            cause = f"This is not valid {name}: {quoted(_PLACE.sub('', error.msg))}."
            raise self._reading.error(cause, error.lineno if line else None) from error
        if not self._blank_nodes:
            return triples
        bracketed = () if self._labels is None else self._blank_nodes - self._labels
        return with_stable_keys(triples, self._document_id, bracketed)

    def _term(self, term: Any) -> Term:
        if isinstance(term, pyoxigraph.Literal):
            return Text(term.value, (term.language or "").lower())
        return self._resource(term)

    def _resource(self, term: Any) -> str:
        if (known := self._resources.get(term)) is None:
            known = term.value
            if isinstance(term, pyoxigraph.BlankNode):
                self._blank_nodes.add(known := f"_:{known}")
            self._resources[term] = known
        return known


class _Lines:
    """Gives the parser a line at a time, which tells us the line that each triple ends on."""

    _NEXT = re.compile(rb"\s*[^\n]*\n?")

    def __init__(self, document: bytes) -> None:
        self.number = 1
        self._document = document
        self._at = self._counted = 0

    def read(self, size: int) -> bytes:
        piece = self._NEXT.match(self._document, self._at, self._at + size)[0]  # type: ignore[index]
        self._at += len(piece)
        self.number += self._document.count(b"\n", self._counted, self._at - 1)
        self._counted = max(self._at - 1, 0)
        return piece


def _self_contained(value: Any, depth: int, line: int, reading: Reading) -> Any:
    """The value with no context that would have to be fetched."""
    if depth > MAX_JSON_LD_DEPTH:
        raise reading.error(f"The JSON-LD is nested over {MAX_JSON_LD_DEPTH} levels deep.", line)
    if isinstance(value, list):
        return [_self_contained(item, depth + 1, line, reading) for item in value]
    if not isinstance(value, dict):
        return value
    whole = {key: _self_contained(item, depth + 1, line, reading) for key, item in value.items()}
    if whole.get("@version") == "1.1":
        whole["@version"] = 1.1
    if "@import" in whole:
        whole = _local_context(whole.pop("@import"), line, reading) | whole
    if (context := whole.get("@context")) is not None:
        parts = context if isinstance(context, list) else [context]
        whole["@context"] = [
            _local_context(part, line, reading) if isinstance(part, str) else part for part in parts
        ]
    return whole


def _local_context(address: object, line: int, reading: Reading) -> dict[str, str]:
    if _SCHEMA_ORG.fullmatch(str(address).strip()):
        return _SCHEMA_ORG_CONTEXT
    raise reading.error(
        f"The JSON-LD's context is at {quoted(address)}, and an import fetches nothing. Put the "
        "context itself in place of its address, or save the file in expanded form.",
        line,
    )
