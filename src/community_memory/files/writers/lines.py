"""JSON Lines, and CSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import BinaryIO

from pydantic_core import to_json

from community_memory.communities.read import read_members, read_sources
from community_memory.detection.edges import Edge
from community_memory.files.writers.contents import MEMBERSHIP_COLUMNS, RunResults

# Spreadsheets take a cell that starts with one of these, in either width, as a formula. Where
# their delimiter is a semicolon or a tab, a cell can start inside one of ours.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[-+=@－＋＝＠])""")


def json_line(document: object) -> bytes:
    # Some readers split lines at these too.
    line = to_json(document).replace(b"\xe2\x80\xa8", rb"\u2028")
    return line.replace(b"\xe2\x80\xa9", rb"\u2029").replace(b"\xc2\x85", rb"\u0085") + b"\n"


def write_lines(output: BinaryIO, lines: Iterable[bytes]) -> int:
    return sum(1 for _ in map(output.write, lines))


def community_lines(results: RunResults) -> Iterator[bytes]:
    for community in results.communities:
        place = results.place(community)
        own = {field.name: getattr(community, field.name) for field in fields(community)}
        members, sources = read_members(results.tx, place), read_sources(results.tx, place)
        yield json_line(own | {"members": members, "sources": sources})


def edge_lines(edges: Iterable[Edge]) -> Iterator[bytes]:
    for e in edges:
        ends = {"a": e.a, "b": e.b}
        yield json_line(ends | {"weight": e.weight, "relationship_ids": e.relationship_ids})


def write_memberships(output: BinaryIO, results: RunResults) -> int:
    writer = csv.writer(codecs.getwriter("utf-8")(output))
    writer.writerow(MEMBERSHIP_COLUMNS)
    count = 0
    for row in results.memberships():
        writer.writerow(_FORMULA_START.sub(r"\1'", c) if isinstance(c, str) else c for c in row)
        count += 1
    return count
