"""Nodes and edges with attributes, as statements: GraphML, node-link JSON and NetworkX.

LightRAG and nano-graphrag wrap text in quotes and join repeated findings with ``<SEP>``.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from community_memory.files.report import Reading
from community_memory.files.rows.cells import cell_text
from community_memory.files.rows.columns import FIELDS, column_word
from community_memory.files.rows.dates import with_iso_dates
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import fold, quoted
from community_memory.search.chunks import with_chunks

Attributes = Mapping[str, object]
#: For each role, the attributes that may fill it, best first.
Roles = Mapping[str, tuple[str, ...]]

#: One edge gives a statement for each of its keywords in each of its documents.
MAX_STATEMENTS_PER_EDGE = 100_000

_SEPARATOR = "<SEP>"
_UNKNOWN = ("unknown", "unknown_source")
# Such an ID is a node's position in one file, and would join unrelated nodes of two files.
_POSITION = re.compile(r"n?[0-9]+(?:::n[0-9]+)*")
_ORIGINS = {"source": ("filepath", "source", "document"), "chunks": ("sourceid",)}
_NODE_ROLES = {
    "name": ("name", "label", "title", "entityname", "entityid"),
    "key": ("key",),
    "type": ("entitytype", "type", "labels", "kind"),
    "description": ("description",),
    **_ORIGINS,
}
_PLAIN_FIELDS = FIELDS[FIELDS.index("polarity") :]
_EDGE_ROLES = {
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


class _Node(NamedTuple):
    name: str
    key: str | None = None
    type: str | None = None


def graph_statements(
    nodes: Mapping[str, Attributes], edges: Iterable[Edge], reading: Reading
) -> Iterator[Statement]:
    return with_iso_dates(_Graph(nodes, reading).statements(edges), reading)


class _Graph:
    def __init__(self, nodes: Mapping[str, Attributes], reading: Reading) -> None:
        self._reading = reading
        # In any other graph, quotes are part of the text.
        self._wrapped = any(
            "entity_type" in attributes or "source_id" in attributes
            for attributes in nodes.values()
        ) or all(node_id.startswith('"') for node_id in nodes or [""])
        chosen = reading.options.columns
        self._edge_roles = {
            role: (_word(str(chosen[role] or "")),) if role in chosen else words
            for role, words in _EDGE_ROLES.items()
        }
        self._texts = {id_: self._pick(found, _NODE_ROLES, None) for id_, found in nodes.items()}
        self._nodes = self._identify()

    def statements(self, edges: Iterable[Edge]) -> Iterator[Statement]:
        unused = set(self._nodes)
        for node_id, texts in self._texts.items():
            name, key, kind = self._nodes[node_id]
            for description, source in self._cited(self._parts(texts.get("description")), texts):
                unused.discard(node_id)
                yield Statement(
                    name,
                    "description",
                    value=description,
                    subject_id=key,
                    subject_type=kind,
                    source=source,
                    file=f"{self._reading.name}, node {quoted(node_id)}",
                )
        for edge in edges:
            unused -= {edge.a, edge.b}
            yield from self._edge_statements(edge)
        self._reading.skip("nodes with no edge and no description", len(unused))

    def _identify(self) -> dict[str, _Node]:
        names = {id_: self._bare(texts.get("name", id_)) for id_, texts in self._texts.items()}
        bearers = Counter(map(fold, names.values()))
        nodes = {}
        for node_id, texts in self._texts.items():
            name, key = names[node_id], texts.get("key")
            if key is None and name != self._bare(node_id):
                if not _POSITION.fullmatch(node_id):
                    key = node_id
                elif bearers[fold(name)] > 1:
                    key = f"{name} ({node_id})"
            kinds = (kind.lstrip(":") for kind in self._parts(texts.get("type")))
            nodes[node_id] = _Node(name, key, next((k for k in kinds if _known(k)), None))
        return nodes

    def _edge_statements(self, edge: Edge) -> Iterator[Statement]:
        a, b = (self._nodes.get(end) or _Node(self._bare(end)) for end in (edge.a, edge.b))
        texts = self._pick(edge.attributes, self._edge_roles, edge.line)
        said = "\n".join(self._parts(texts.get("evidence")))
        evidence = with_chunks(said, self._parts(texts.get("chunks")))
        plain = {field: texts[field] for field in _PLAIN_FIELDS if field in texts}
        for predicate, source in self._cited(self._predicates(texts), texts):
            yield Statement(
                a.name,
                predicate,
                b.name,
                subject_id=a.key,
                object_id=b.key,
                subject_type=a.type,
                object_type=b.type,
                source=source,
                evidence=evidence,
                file=self._reading.name,
                line=edge.line,
                **plain,
            )

    def _predicates(self, texts: Mapping[str, str]) -> list[str]:
        if "keywords" not in texts:
            return [texts.get("predicate", "")]
        if "predicate" in texts:
            self._reading.leave_out(["keywords"])
            return [texts["predicate"]]
        lists = self._parts(texts["keywords"])
        keywords = dict.fromkeys(k.strip(' "') for part in lists for k in re.split("[,，]", part))
        # A model that skips a field shifts its weight, or stray punctuation, into this one.
        words = [keyword for keyword in keywords if any(map(str.isalpha, keyword))]
        self._reading.skip("keywords with no letter in them", len(keywords) - len(words))
        return words or [""]

    def _cited(self, said: list[str], texts: Mapping[str, str]) -> Iterable[tuple[str, str]]:
        """Each thing said, with each document that says it."""
        documents = list(filter(_known, self._parts(texts.get("source")))) or [""]
        if len(said) * len(documents) > MAX_STATEMENTS_PER_EDGE:
            raise self._reading.error(
                f"One node or edge makes over {MAX_STATEMENTS_PER_EDGE:,} statements, the limit."
            )
        return product(said, documents)

    def _pick(self, attributes: Attributes, roles: Roles, line: int | None) -> dict[str, str]:
        names = {_word(name): name for name, value in attributes.items() if not _absent(value)}
        texts = {}
        for role, words in roles.items() if names else ():
            for word in words:
                if word in names:
                    name = names.pop(word)
                    if text := self._text(name, attributes[name], line):
                        texts[role] = text
                    if roles is self._edge_roles:
                        self._reading.columns.setdefault(role, name)
                    break
        self._reading.leave_out(names.values())
        return texts

    def _text(self, name: str, value: object, line: int | None) -> str:
        try:
            several = value if isinstance(value, list | tuple) else [value]
            return _SEPARATOR.join(filter(None, map(cell_text, several))).strip()
        except ValueError as error:
            cause = f"Can't read the attribute {quoted(name)}: {error}."
            raise self._reading.error(cause, line) from error

    def _parts(self, text: str | None) -> list[str]:
        if text is None:
            return []
        return list(dict.fromkeys(filter(None, map(self._bare, text.split(_SEPARATOR)))))

    def _bare(self, text: str) -> str:
        """Without the quotes around it. Models often drop one of the two, or add a third."""
        bare = text.strip()
        if not self._wrapped:
            return bare
        if bare.startswith('"') and bare.endswith('"'):
            bare = bare[1:-1]
        if bare.count('"') % 2:
            bare = bare[1:] if bare.startswith('"') else bare.removesuffix('"')
        return bare.strip()


def _known(text: str) -> bool:
    return text.lower() not in _UNKNOWN


def _absent(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value)
