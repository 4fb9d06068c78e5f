"""Nodes and edges with attributes, as statements. Every graph format ends here."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from community_memory.files import statement_graph
from community_memory.files.report import Reading
from community_memory.files.rows.attributes import (
    ORIGIN_ROLES,
    AttributeReader,
    Attributes,
    attribute_word,
)
from community_memory.files.rows.columns import FIELDS, ON_REQUEST, column_word
from community_memory.files.rows.dates import with_iso_dates
from community_memory.files.rows.directions import lacks_direction
from community_memory.files.rows.nodes import Node, Nodes
from community_memory.knowledge.records import Statement
from community_memory.search.chunks import with_chunks

_PLAIN_FIELDS = FIELDS[FIELDS.index("polarity") :]
_EDGE_ROLES = {
    "predicate": (
        *("predicate", "labele", "relation", "relationship", "relationtype"),
        *("label", "type", "kind", "interaction"),
    ),
    "keywords": ("keywords",),
    "evidence": ("evidence", "description"),
    **ORIGIN_ROLES,
    **{field: (column_word(field),) for field in _PLAIN_FIELDS},
    **dict.fromkeys(ON_REQUEST, ()),
}
_PASSED_ON = frozenset((*_PLAIN_FIELDS, *ON_REQUEST))


class Edge(NamedTuple):
    a: str
    b: str
    attributes: Attributes
    line: int | None
    #: As the format declares it. An attribute that says otherwise overrides this.
    undirected: bool = False


def graph_statements(
    nodes: Mapping[str, Attributes], edges: Iterable[Edge], reading: Reading
) -> Iterator[Statement]:
    if statement_graph.is_ours(nodes):
        return with_iso_dates(statement_graph.read(nodes, edges, reading), reading)
    return with_iso_dates(_Graph(nodes, reading).statements(edges), reading)


class _Graph:
    def __init__(self, nodes: Mapping[str, Attributes], reading: Reading) -> None:
        self._reading = reading
        from_lightrag = any(
            "entity_type" in attributes or "source_id" in attributes
            for attributes in nodes.values()
        ) or all(node_id.startswith('"') for node_id in nodes or [""])
        self._reader = AttributeReader(reading, wrapped=from_lightrag)
        chosen = reading.options.columns
        self._roles = {
            role: (attribute_word(str(chosen[role] or "")),) if role in chosen else words
            for role, words in _EDGE_ROLES.items()
        }
        self._direction_chosen = "undirected" in chosen
        self._nodes = Nodes(nodes, self._reader, str(chosen.get("subject") or ""))

    def statements(self, edges: Iterable[Edge]) -> Iterator[Statement]:
        yield from self._nodes.descriptions()
        for edge in edges:
            yield from self._edge_statements(edge)
        self._nodes.count_unused()

    def _edge_statements(self, edge: Edge) -> Iterator[Statement]:
        reader = self._reader
        a, b = (self._nodes.use(end) or Node(reader.bare(end)) for end in (edge.a, edge.b))
        attributes, undirected = self._take_direction(edge)
        texts = reader.pick(attributes, self._roles, edge.line, reported=self._roles)
        said = "\n".join(reader.parts(texts.get("evidence")))
        evidence = with_chunks(said, reader.parts(texts.get("chunks")))
        plain = {field: text for field, text in texts.items() if field in _PASSED_ON}
        if undirected:
            plain.setdefault("undirected", "true")
        for predicate, source in reader.cited(self._predicates(texts), texts):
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

    def _take_direction(self, edge: Edge) -> tuple[Attributes, bool]:
        """Gephi's ``Type: Undirected`` and the like give the direction, and are no predicate."""
        rest, undirected = {}, edge.undirected
        for name, value in edge.attributes.items():
            if (said := lacks_direction(attribute_word(name), value)) is None:
                rest[name] = value
            else:
                undirected = said
        return rest, undirected and not self._direction_chosen

    def _predicates(self, texts: Mapping[str, str]) -> list[str]:
        if "keywords" not in texts:
            return [texts.get("predicate", "")]
        if "predicate" in texts:
            self._reading.leave_out(["keywords"])
            return [texts["predicate"]]
        lists = self._reader.parts(texts["keywords"])
        keywords = dict.fromkeys(k.strip(' "') for part in lists for k in re.split("[,，]", part))
        # When LightRAG's language model omits the keywords, the edge's weight lands in their place.
        words = [keyword for keyword in keywords if any(map(str.isalpha, keyword))]
        self._reading.skip("keywords with no letter in them", len(keywords) - len(words))
        return words or [""]
