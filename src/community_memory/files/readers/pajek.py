"""Pajek's networks (.net). Arcs have a direction, edges have none, and one file may have both.

NetworkX's parser is not used, as it silently misreads valid files: it takes a second section's
heading for an edge, and reads only the first neighbour in an ``*Arcslist``.
"""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

_WORD = re.compile(r'"(?P<quoted>[^"]*)"|(?P<times>\[[-0-9*, ]+\])|(?P<bare>\S+)')
_CHARACTER = re.compile(r"&#(?:[0-9]{1,7}|x[0-9a-fA-F]{1,6});")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_NUMBER = re.compile(r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_PAIRS = ("*arcs", "*edges")
_LISTS = ("*arcslist", "*edgeslist")


def read_pajek(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "Pajek"
    network = _Network(reading)
    for line, text in stream.filled_lines():
        stream.check_document_size()
        if text.startswith(("%", "#")):
            continue
        found = _WORD.findall(text)
        reading.skip("time ranges, as Pajek's are not dates", sum(bool(t) for _, t, _ in found))
        words = [quote or bare for quote, times, bare in found if not times]
        if words:
            network.read(line, [_CHARACTER.sub(lambda c: html.unescape(c[0]), w) for w in words])
    return graph_statements(network.nodes, network.edges, reading)


class _Network:
    def __init__(self, reading: Reading) -> None:
        self.nodes: dict[str, dict[str, str]] = {}
        self.edges: list[Edge] = []
        self._reading = reading
        self._section = ""
        # Relations are numbered. A section may name its own, and a line may choose another.
        self._relation_names: dict[str, str] = {}
        self._relation = ""
        self._rows = 0
        # In a two-mode network's matrix, the columns are the vertices after this many.
        self._first_mode = 0

    def read(self, line: int, words: list[str]) -> None:
        if words[0].startswith("*"):
            self._start_section(line, words)
        elif self._section == "*vertices":
            if not words[0].isdigit():
                raise self._reading.error("A vertex's line starts with its number.", line)
            named = {"label": words[1]} if len(words) > 1 else {}
            self.nodes[words[0]] = _attributes(words[2:]) | named
        elif self._section in _PAIRS:
            relation = words.pop(0).rstrip(":") if words[0].endswith(":") else None
            if len(words) < 2:
                raise self._reading.error("An arc or an edge needs two vertices.", line)
            self._add(line, words[0], words[1], _attributes(words[2:]), relation)
        elif self._section in _LISTS:
            for other in words[1:]:
                self._add(line, words[0], other, {})
        elif self._section == "*matrix":
            self._rows += 1
            for column, weight in enumerate(words, self._first_mode + 1):
                if weight.strip("0.+-"):
                    self._add(line, str(self._rows), str(column), {"weight": weight})
        else:
            raise self._reading.error("A Pajek network starts with *Vertices.", line)

    def _start_section(self, line: int, words: list[str]) -> None:
        self._section, self._rows = words[0].lower(), 0
        if self._section not in ("*network", "*vertices", "*matrix", *_PAIRS, *_LISTS) or (
            self._section == "*vertices" and (self.nodes or self.edges)
        ):
            raise self._reading.error(
                f"A network has no section {quoted(words[0])} here. If this is a project (.paj), "
                "save one of its networks from Pajek as .net.",
                line,
            )
        if self._section == "*vertices" and re.fullmatch("[0-9]{1,9}", "".join(words[2:3])):
            self._first_mode = int(words[2])
        # As in: *Arcs :2 "reports to"
        numbered = re.fullmatch(r":\s*([0-9]+)\s*(.*)", " ".join(words[1:]))
        self._relation = numbered[1] if numbered else ""
        if numbered and numbered[2]:
            self._relation_names[numbered[1]] = numbered[2]

    def _add(
        self, line: int, a: str, b: str, attributes: dict[str, str], relation: str | None = None
    ) -> None:
        if name := self._relation_names.get(relation or self._relation):
            attributes.setdefault("relation", name)
        undirected = self._section.startswith("*edges")
        self.edges.append(Edge(a, b, attributes, line, undirected))


def _attributes(words: list[str]) -> dict[str, str]:
    """The pairs of a key and a value that follow the weight, or the position and the shape."""
    start = next((at for at, word in enumerate(words) if not _NUMBER.fullmatch(word)), len(words))
    start += start < len(words) and words[start] in _SHAPES
    pairs = list(pairwise(words[start:]))[::2]
    return {"label" if key == "l" else key: value for key, value in pairs}
