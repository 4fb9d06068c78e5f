"""Pajek's networks (.net). Arcs have a direction, edges have none, and one file may have both.

NetworkX's parser is not used, as it silently misreads valid files: it takes a second section's
heading for an edge, and reads only the first neighbour in an ``*Arcslist``.
"""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from community_memory.files.report import Reading
from community_memory.files.rows.graphs import TIMELESS, Edge, declines_times, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

_WORD = re.compile(r'"(?P<quoted>[^"]*)"|(?P<times>\[[-0-9*, ]+\])|(?P<bare>\S+)')
_CHARACTER = re.compile(r"&#(?:[0-9]{1,7}|x[0-9a-fA-F]{1,6});")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_NUMBER = re.compile(r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_SECTIONS = ("*network", "*vertices", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def read_pajek(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "Pajek"
    nodes: dict[str, dict[str, str]] = {}
    edges: list[Edge] = []
    # Relations are numbered. A section may name its own, and a line may choose another.
    relations: dict[str, str] = {}
    section = relation = ""
    # In a two-mode network's matrix, the columns are the vertices after those of the first mode.
    row = first_mode = 0

    def add(line: int, a: str, b: str, attributes: dict[str, str], own: str = "") -> None:
        if name := relations.get(own or relation):
            attributes.setdefault("relation", name)
        edges.append(Edge(a, b, attributes, line, section.startswith("*edges")))

    for line, words in _lines(stream, reading):
        if words[0].startswith("*"):
            section, row = words[0].lower(), 0
            if section not in _SECTIONS or (section == "*vertices" and (nodes or edges)):
                cause = f"A network has no section {quoted(words[0])} here. Save it alone, as .net."
                raise reading.error(cause, line)
            if section == "*vertices" and re.fullmatch("[0-9]{1,9}", "".join(words[2:3])):
                first_mode = int(words[2])
            # As in: *Arcs :2 "reports to"
            numbered = re.fullmatch(r":\s*([0-9]+)\s*(.*)", " ".join(words[1:]))
            relation = numbered[1] if numbered else ""
            if numbered and numbered[2]:
                relations[relation] = numbered[2]
        elif section == "*vertices":
            if not words[0].isdigit():
                raise reading.error("A vertex's line starts with its number.", line)
            nodes[words[0]] = _attributes(words[2:]) | ({"label": words[1]} if words[1:] else {})
        elif section in ("*arcs", "*edges"):
            own = words.pop(0).rstrip(":") if words[0].endswith(":") else ""
            if len(words) < 2:
                raise reading.error("An arc or an edge needs two vertices.", line)
            add(line, words[0], words[1], _attributes(words[2:]), own)
        elif section.endswith("list"):
            for other in words[1:]:
                add(line, words[0], other, {})
        elif section == "*matrix":
            row += 1
            for column, weight in enumerate(words, first_mode + 1):
                if weight.strip("0.+-"):
                    add(line, str(row), str(column), {"weight": weight})
        else:
            raise reading.error("A Pajek network starts with *Vertices.", line)
    return graph_statements(nodes, edges, reading)


def _lines(stream: Stream, reading: Reading) -> Iterator[tuple[int, list[str]]]:
    for line, text in stream.filled_lines():
        stream.check_document_size()
        found = [] if text.startswith(("%", "#")) else _WORD.findall(text)
        for _, times, _ in found:
            # A range that ends in * has not ended.
            if times and not (times.rstrip(" ]").endswith("*") or declines_times(reading)):
                cause = f"The time range {quoted(times)} ends, but at no date. {TIMELESS}"
                raise reading.error(cause, line)
        if words := [quote or bare for quote, times, bare in found if not times]:
            yield line, [_CHARACTER.sub(lambda c: html.unescape(c[0]), word) for word in words]


def _attributes(words: list[str]) -> dict[str, str]:
    """The pairs of a key and a value that follow the weight, or the position and the shape."""
    start = next((at for at, word in enumerate(words) if not _NUMBER.fullmatch(word)), len(words))
    start += start < len(words) and words[start] in _SHAPES
    pairs = list(pairwise(words[start:]))[::2]
    return {"label" if key == "l" else key: value for key, value in pairs}
