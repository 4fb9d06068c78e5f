"""Nodes and edges with attributes, as statements: GraphML, node-link JSON and NetworkX.

LightRAG and nano-graphrag wrap text in quotes and join repeated findings with ``<SEP>``.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from community_memory.files.columns import FIELDS, cell_text, column_word
from community_memory.files.dates import with_iso_dates
from community_memory.files.reading import Reading, quoted
from community_memory.knowledge.records import Statement

Attributes = Mapping[str, object]

#: One edge gives a statement for each of its keywords in each of its documents.
MAX_STATEMENTS_PER_EDGE = 100_000

_SEPARATOR = "<SEP>"
_UNKNOWN = ("unknown", "unknown_source")
# Such an ID is a node's position in one file, and would join unrelated nodes of two files.
_POSITION = re.compile(r"n?[0-9]+(?:::n[0-9]+)*")
_ORIGINS = {"source": ("filepath", "source", "document"), "chunks": ("sourceid",)}
_NODE_WORDS = {
    "name": ("name", "label", "title", "entityname", "entityid"),
    "key": ("key",),
    "type": ("entitytype", "type", "labels", "kind"),
    "description": ("description",),
    **_ORIGINS,
}
_PLAIN_FIELDS = FIELDS[FIELDS.index("polarity") :]
_EDGE_WORDS = {
    "predicate": ("predicate", "relation", "relationship", "relationtype", "label", "type", "kind"),
    "keywords": ("keywords",),
    "evidence": ("evidence", "description"),
    **_ORIGINS,
    **{field: (column_word(field),) for field in _PLAIN_FIELDS},
}

_word = lru_cache(maxsize=1024)(column_word)


class Edge(NamedTuple):
    a: str
    b: str
    attributes: Attributes
    line: int | None


@dataclass(frozen=True, slots=True)
class _Node:
    name: str
    key: str | None = None
    type: str | None = None


def graph_statements(
    nodes: Mapping[str, Attributes], edges: Iterable[Edge], reading: Reading
) -> Iterator[Statement]:
    return with_iso_dates(_statements(nodes, edges, reading), reading)


def with_chunks(text: str, chunks: Iterable[str]) -> str:
    """Evidence, with where it was found. Chunks of one document are not separate sources."""
    named = ", ".join(chunks)
    return f"{text}\n[chunks: {named}]".lstrip() if named else text


def _statements(
    nodes: Mapping[str, Attributes], edges: Iterable[Edge], reading: Reading
) -> Iterator[Statement]:
    found = {
        node_id: _pick(attributes, _NODE_WORDS, reading, None)
        for node_id, attributes in nodes.items()
    }
    known = _identify(found)
    unused = set(nodes)
    for node_id, texts in found.items():
        node = known[node_id]
        pairs = _bounded(_parts(texts.get("description")), _documents(texts), reading, None)
        for description, source in pairs:
            unused.discard(node_id)
            yield Statement(
                node.name,
                "description",
                value=description,
                subject_id=node.key,
                subject_type=node.type,
                source=source,
                file=f"{reading.name}, node {quoted(node_id)}",
            )
    for edge in edges:
        unused -= {edge.a, edge.b}
        a, b = (known.get(end) or _Node(_unwrapped(end)) for end in (edge.a, edge.b))
        yield from _edge_statements(a, b, edge, reading)
    reading.skip("nodes with no edge and no description", len(unused))


def _identify(found: Mapping[str, Mapping[str, str]]) -> dict[str, _Node]:
    names = {id_: _unwrapped(texts.get("name", id_)) or id_ for id_, texts in found.items()}
    bearers = Counter(name.casefold() for name in names.values())
    nodes = {}
    for node_id, texts in found.items():
        name, key = names[node_id], texts.get("key")
        if key is None and name != _unwrapped(node_id):
            if not _POSITION.fullmatch(node_id):
                key = node_id
            elif bearers[name.casefold()] > 1:
                key = f"{name} ({node_id})"
        kinds = (kind.lstrip(":") for kind in _parts(texts.get("type")))
        nodes[node_id] = _Node(name, key, next((k for k in kinds if k.lower() != "unknown"), None))
    return nodes


def _edge_statements(a: _Node, b: _Node, edge: Edge, reading: Reading) -> Iterator[Statement]:
    texts = _pick(edge.attributes, _EDGE_WORDS, reading, edge.line)
    predicates = [texts.get("predicate", "")]
    if "keywords" in texts and predicates[0]:
        reading.leave_out(["keywords"])
    elif "keywords" in texts:
        predicates = _parts(re.sub("[,，]", _SEPARATOR, texts["keywords"])) or predicates
    evidence = with_chunks("\n".join(_parts(texts.get("evidence"))), _parts(texts.get("chunks")))
    base = Statement(
        a.name,
        object=b.name,
        subject_id=a.key,
        object_id=b.key,
        subject_type=a.type,
        object_type=b.type,
        evidence=evidence,
        file=reading.name,
        line=edge.line,
        **{field: texts[field] for field in _PLAIN_FIELDS if field in texts},
    )
    for predicate, source in _bounded(predicates, _documents(texts), reading, edge.line):
        yield base._replace(predicate=predicate, source=source)


def _bounded(
    texts: list[str], documents: list[str], reading: Reading, line: int | None
) -> Iterable[tuple[str, str]]:
    if len(texts) * len(documents) > MAX_STATEMENTS_PER_EDGE:
        cause = f"One node or edge makes over {MAX_STATEMENTS_PER_EDGE:,} statements, the limit."
        raise reading.error(cause, line)
    return product(texts, documents)


def _documents(texts: Mapping[str, str]) -> list[str]:
    return [name for name in _parts(texts.get("source")) if name not in _UNKNOWN] or [""]


def _pick(
    attributes: Attributes,
    wanted: Mapping[str, tuple[str, ...]],
    reading: Reading,
    line: int | None,
) -> dict[str, str]:
    """The text of each wanted attribute, under the first of its names that has any."""
    names = {_word(name): name for name, value in attributes.items() if value not in (None, "")}
    chosen = reading.options.columns if wanted is _EDGE_WORDS else {}
    texts = {}
    for role, words in wanted.items():
        for word in [_word(str(chosen[role] or ""))] if role in chosen else words:
            if word in names:
                name = names.pop(word)
                if text := _attribute_text(attributes[name], name, reading, line):
                    texts[role] = text
                if role in chosen:
                    reading.columns[role] = name
                break
    reading.leave_out(names.values())
    return texts


def _attribute_text(value: object, name: str, reading: Reading, line: int | None) -> str:
    try:
        several = value if isinstance(value, list | tuple) else [value]
        return _SEPARATOR.join(filter(None, map(cell_text, several))).strip()
    except ValueError as error:
        raise reading.error(f"Can't read the attribute {quoted(name)}: {error}.", line) from error


def _parts(text: str | None) -> list[str]:
    parts = (_unwrapped(part) for part in (text or "").split(_SEPARATOR))
    return list(dict.fromkeys(filter(None, parts)))


def _unwrapped(text: str) -> str:
    """Without the quotes around it. Models often drop one of the two."""
    text = text.strip()
    if text.startswith('"') and text.endswith('"'):
        return text[1:-1].strip()
    return text.strip('"').strip() if text.count('"') == 1 and text[0] == '"' else text
