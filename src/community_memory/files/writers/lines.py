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


def write_json_lines(output: BinaryIO, documents: Iterable[object]) -> int:
    count = 0
    for document in documents:
        # Some readers split lines at these too.
        line = to_json(document).replace(b"\xe2\x80\xa8", rb"\u2028")
        output.write(line.replace(b"\xe2\x80\xa9", rb"\u2029").replace(b"\xc2\x85", rb"\u0085"))
        output.write(b"\n")
        count += 1
    return count


def community_documents(results: RunResults) -> Iterator[dict[str, object]]:
    for community in results.communities:
        place = results.place(community)
        yield {field.name: getattr(community, field.name) for field in fields(community)} | {
            "members": read_members(results.tx, place),
            "sources": read_sources(results.tx, place),
        }


def edge_documents(edges: Iterable[Edge]) -> Iterator[dict[str, object]]:
    for e in edges:
        yield {"a": e.a, "b": e.b, "weight": e.weight, "relationship_ids": e.relationship_ids}


def write_memberships(output: BinaryIO, results: RunResults) -> int:
    writer = csv.writer(codecs.getwriter("utf-8")(output))
    writer.writerow(MEMBERSHIP_COLUMNS)
    count = 0
    for row in results.memberships():
        writer.writerow(_FORMULA_START.sub(r"\1'", c) if isinstance(c, str) else c for c in row)
        count += 1
    return count
