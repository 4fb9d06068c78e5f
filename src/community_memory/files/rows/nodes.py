"""A graph's nodes as entities: the name, key and type of each, and what describes it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from community_memory.files.rows.attributes import (
    ORIGIN_ROLES,
    AttributeReader,
    Attributes,
    is_known,
)
from community_memory.files.rows.columns import column_word
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import fold

NAME_WORDS = ("name", "label", "title", "entityname", "entityid", "caption")

# Such an ID is a node's position in one file, and would join unrelated nodes of two files.
_POSITION = re.compile(r"n?[0-9]+(?:::n[0-9]+)*")
_ROLES = {
    "key": ("key",),
    "type": ("labelv", "entitytype", "type", "labels", "kind", "nodetype"),
    "description": ("description",),
    **ORIGIN_ROLES,
}


class Node(NamedTuple):
    name: str
    key: str | None = None
    type: str | None = None


class Nodes:
    """``named_by`` is the attribute that the user chose for the names, if any."""

    def __init__(
        self, nodes: Mapping[str, Attributes], reader: AttributeReader, named_by: str | None = None
    ) -> None:
        self._reader = reader
        roles = {"subject": (column_word(named_by),) if named_by else NAME_WORDS, **_ROLES}
        pick = reader.picker(roles, reported=("subject",) if named_by else ())
        self._texts = {}
        for node_id, attributes in nodes.items():
            self._texts[node_id], rest = pick(attributes, None)
            reader.reading.leave_out(rest)
        self._nodes = self._identify()
        self._unused = set(self._nodes)

    def use(self, node_id: str) -> Node | None:
        """The node at one end of an edge, if it was declared."""
        self._unused.discard(node_id)
        return self._nodes.get(node_id)

    def descriptions(self) -> Iterator[Statement]:
        reader = self._reader
        for node_id, texts in self._texts.items():
            name, key, kind = self._nodes[node_id]
            for description, source in reader.cited(reader.parts(texts.get("description")), texts):
                self._unused.discard(node_id)
                yield Statement(
                    name,
                    "description",
                    value=description,
                    subject_id=key,
                    subject_type=kind,
                    source=source,
                    file=reader.reading.name,
                )

    def count_unused(self) -> None:
        self._reader.reading.skip("nodes with no edge and no description", len(self._unused))

    def _identify(self) -> dict[str, Node]:
        bare = self._reader.bare
        names = {id_: bare(texts.get("subject", id_)) for id_, texts in self._texts.items()}
        bearers = Counter(map(fold, names.values()))
        nodes = {}
        for node_id, texts in self._texts.items():
            name, key = names[node_id], texts.get("key")
            if key is None and name != bare(node_id):
                if not _POSITION.fullmatch(node_id):
                    key = node_id
                elif bearers[fold(name)] > 1:
                    key = f"{name} ({node_id})"
            kinds = (kind.lstrip(":") for kind in self._reader.parts(texts.get("type")))
            nodes[node_id] = Node(name, key, next(filter(is_known, kinds), None))
        return nodes
