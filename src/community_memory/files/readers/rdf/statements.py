"""Turtle, and its subset N-Triples. Labels are names, IRIs are keys, and literals are values."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from community_memory.files.extras import needing
from community_memory.files.report import Reading
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

with needing("rdflib", "Reading Turtle or N-Triples"):
    from rdflib import RDF, BNode, Graph, Literal
    from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser

# A fixed base, so that a relative IRI gives the same key wherever the file lies.
_BASE = "file:///"
# Predicates that name their subject, best first: rdfs:label, skos:prefLabel, foaf:name and so on.
_LABELS = ("prefLabel", "label", "name", "title")
_TYPE = str(RDF.type)


class _Text(NamedTuple):
    text: str
    language: str


class _Triple(NamedTuple):
    subject: str
    predicate: str
    object: str | _Text
    line: int


class _Sink(RDFSink):
    """Takes triples in the file's order, with their lines, and literals as they are spelled."""

    def __init__(self, document_id: str) -> None:
        super().__init__(Graph())
        self.triples: list[_Triple] = []
        self.parser = SinkParser(self, baseURI=_BASE, turtle=True)
        self._document_id = document_id
        self._blank_nodes: dict[BNode, str] = {}

    def newSymbol(self, *args: str) -> Any:
        return _Iri(args[0])

    def newLiteral(self, s: str, dt: object, lang: str | None) -> Any:
        return _Text(s, (lang or "").lower())

    def makeStatement(self, quadruple: Any, why: object = None) -> None:
        _, predicate, subject, target = map(self._term, quadruple)
        if not (isinstance(subject, str) and isinstance(predicate, str)):
            raise ValueError("a literal can only be an object")
        self.triples.append(_Triple(subject, predicate, target, self.parser.lines + 1))

    def _term(self, term: Any) -> str | _Text:
        if isinstance(term, _Text):
            return term
        term = self.normalise(None, term)
        if isinstance(term, BNode):
            # The parser's own IDs are random, and importing a file again must change nothing.
            key = f"_:{self._document_id}-{len(self._blank_nodes) + 1}"
            return self._blank_nodes.setdefault(term, key)
        return _Text(str(term), "") if isinstance(term, Literal) else str(term)


class _Iri(str):
    """An IRI as written. The library's own class logs a warning for each untidy one."""

    __slots__ = ()


def read_rdf(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "RDF"
    triples = _parse(stream, reading)
    labels = _best_labels(triples)

    def name(iri: str) -> str:
        label = labels.get(iri)
        return label.object.text if label and isinstance(label.object, _Text) else _local_name(iri)

    types: dict[str, str] = {}
    for triple in triples:
        if triple.predicate == _TYPE and isinstance(triple.object, str):
            types[triple.subject] = min(
                name(triple.object), types.get(triple.subject, "\U0010ffff")
            )
    others = [triple for triple in triples if labels.get(triple.subject) is not triple]
    mentioned = {term for triple in others for term in triple[:3]}
    # A label that names nothing else would be lost, so it is kept as a value.
    others += [triple for iri, triple in labels.items() if iri not in mentioned]
    for subject, predicate, target, line in others:
        if isinstance(target, _Text) and not target.text.strip():
            reading.skip("empty literals")
            continue
        statement = Statement(
            name(subject),
            name(predicate) if predicate in labels else _words(_local_name(predicate)),
            subject_id=subject,
            subject_type=types.get(subject),
            file=reading.name,
            line=line,
        )
        if isinstance(target, _Text):
            yield statement._replace(value=target.text)
        elif predicate == _TYPE:
            # As an edge, a class would pull all of its instances into one community.
            yield statement._replace(value=name(target))
        else:
            kind = types.get(target)
            yield statement._replace(object=name(target), object_id=target, object_type=kind)


def _parse(stream: Stream, reading: Reading) -> list[_Triple]:
    blocks = []
    for block in stream.text_blocks():
        stream.check_document_size()
        blocks.append(block)
    text = re.sub(r"\A\s*```\w*|```\s*\Z", "", "".join(blocks)) + "\n"
    sink = _Sink(hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12])
    try:
        sink.parser.loadBuf(text)
    except RecursionError as error:
        cause = "Brackets are nested about a hundred levels deep or more, which is the limit."
        raise reading.error(cause, sink.parser.lines + 1) from error
    except Exception as error:  # The parser lets through whatever its own parts raise.
        why = error._why if isinstance(error, BadSyntax) else str(error)
        cause = f"This is not valid Turtle or N-Triples: {quoted(why)}."
        raise reading.error(cause, sink.parser.lines + 1) from error
    return sink.triples


def _best_labels(triples: list[_Triple]) -> dict[str, _Triple]:
    """Each subject's label, English or untagged if it has one, whatever the triples' order."""
    best: dict[str, tuple[tuple[bool, int, _Text], _Triple]] = {}
    for triple in triples:
        label = triple.object
        if not isinstance(label, _Text) or not label.text.strip():
            continue
        if (word := _local_name(triple.predicate)) in _LABELS:
            foreign = label.language.partition("-")[0] not in ("", "en")
            rank = foreign, _LABELS.index(word), label
            if triple.subject not in best or rank < best[triple.subject][0]:
                best[triple.subject] = rank, triple
    return {subject: triple for subject, (_, triple) in best.items()}


def _local_name(iri: str) -> str:
    if iri.startswith("_:"):
        return f"unnamed node {iri.rpartition('-')[2]}"
    last = re.split("[/#]" if "/" in iri else "[:#]", iri.rstrip("/#"))[-1]
    return unquote(last).replace("_", " ").strip() or iri


def _words(name: str) -> str:
    """``birthPlace`` as ``birth place``, which a question can match."""
    return re.sub("(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", name)
