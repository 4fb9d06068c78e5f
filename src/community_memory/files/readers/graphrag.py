"""The output folder of Microsoft's GraphRAG, as Parquet or as CSV.

Titles identify entities there: its IDs are drawn afresh by each indexing, so they are not keys.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from community_memory.files.readers.delimited import delimited_rows
from community_memory.files.report import Reading, shown_name
from community_memory.files.rows.cells import is_blank, statement_from
from community_memory.files.rows.tables import records_below, take_head
from community_memory.files.streams import open_stream
from community_memory.files.unnamed import ReadablePath
from community_memory.knowledge.records import Statement
from community_memory.search.chunks import with_chunks

# GraphRAG can be set to start each chunk with its document's title.
_PREPENDED_TITLE = re.compile(r"title: (.{1,300})\.\n")
# In CSV, a list is written as Python, NumPy or JSON prints it: ['a', 'b'], ['a' 'b'] or ["a"].
_LIST_ITEM = re.compile(r"""[^\s,'"\[\]]+""")
_LISTS = ("text_unit_ids", "document_ids")

_Rows = Iterator[tuple[int, dict[str, Any]]]


def read_graphrag(relationships: ReadablePath, reading: Reading) -> Iterator[Statement]:
    """Read the folder that holds this table of relationships."""
    reading.format = "GraphRAG output"
    folder = _Folder(relationships, reading)
    documents = _documents_by_chunk(folder)
    types: dict[str, object] = {}
    undescribed = set()
    for file, line, row in folder.rows("entities", "title", "name", "type", "description"):
        title = row.get("title", row.get("name"))
        types.setdefault(str(title), row.get("type"))
        if is_blank(title) or is_blank(row.get("description")):
            undescribed.add(str(title))
            continue
        fields = {"subject": title, "subject_type": row.get("type"), "predicate": "description"}
        for source in _chunks_by_source(row, documents):
            described = fields | {"value": row["description"], "source": source}
            yield statement_from(described, file=file, line=line)
    for file, line, row in folder.rows("relationships", "source", "target", "description"):
        subject, target = row["source"], row["target"]
        if is_blank(subject) or is_blank(target):
            # Extraction does produce these, and a user can hardly edit them out of Parquet.
            reading.skip("relationships with an unnamed end")
            continue
        undescribed -= {str(subject), str(target)}
        fields = {
            "subject": subject,
            "subject_type": types.get(str(subject)),
            "object": target,
            "object_type": types.get(str(target)),
            "evidence": row.get("description"),
        }
        edge = statement_from(fields, file=file, line=line)
        for source, chunks in _chunks_by_source(row, documents).items():
            yield edge._replace(source=source, evidence=with_chunks(edge.evidence or "", chunks))
    reading.skip("entities with no name, or with no description or relationship", len(undescribed))
    reading.leave_out(["weight"])
    reading.note("GraphRAG's own communities, reports and claims were left out.")


class _Folder:
    def __init__(self, relationships: ReadablePath, reading: Reading) -> None:
        self._relationships = relationships
        self._reading = reading

    def rows(self, table: str, *names: str) -> Iterator[tuple[str, int, dict[str, Any]]]:
        """A table's rows, each with its file and number. A missing table has none."""
        path = self._relationships.with_name(
            self._relationships.name.replace("relationships", table)
        )
        if not path.is_file():
            return
        reading = replace(self._reading, name=shown_name(path))
        required = {"source", "target"} if table == "relationships" else set()
        read = _csv_rows if path.name.endswith(".csv") else _parquet_rows
        for line, row in read(path, [*names, "text_unit_ids"], required, reading):
            yield reading.name, line, row


def _parquet_rows(
    path: ReadablePath, names: list[str], required: set[str], reading: Reading
) -> _Rows:
    from community_memory.files.readers.parquet import Table

    with path.open("rb") as file:
        table = Table(file, reading)
        _require(required, table.names, reading)
        yield from enumerate(table.records(names), 1)


def _csv_rows(path: ReadablePath, names: list[str], required: set[str], reading: Reading) -> _Rows:
    with open_stream(path, reading, lambda _: None) as stream:
        rows = delimited_rows(stream, reading)
        head = take_head(rows, reading)
        words = [[cell.strip().lower() for cell in cells] for _, cells in head]
        start = next((at for at, row in enumerate(words) if set(row) & set(names)), 0)
        header, present = (head[start][1], words[start]) if head else ([], [])
        _require(required, present, reading)
        for line, cells in records_below(header, chain(head[start + 1 :], rows), reading):
            yield (
                line,
                {
                    name: _list_items(cell) if name in _LISTS else cell.strip()
                    for name, cell in zip(present, cells, strict=True)
                    if name in names
                },
            )


def _list_items(cell: str) -> list[str]:
    """Without the dots that NumPy puts in the middle of a long list."""
    return [item for item in _LIST_ITEM.findall(cell) if item != "..."]


def _require(required: set[str], present: list[str], reading: Reading) -> None:
    if not required <= set(present):
        raise reading.error("The table has no 'source' and 'target' columns.")


def _documents_by_chunk(folder: _Folder) -> dict[str, list[str]]:
    """A document goes by its title, or by its ID where the folder gives none."""
    titles = {
        str(row.get("id")): str(row["title"])
        for _, _, row in folder.rows("documents", "id", "title")
        if not is_blank(row.get("title"))
    }
    documents = {}
    for _, _, row in folder.rows("text_units", "id", "document_id", "document_ids", "text"):
        ids = _ids(row.get("document_id") or row.get("document_ids"))
        documents[str(row.get("id"))] = ids
        if len(ids) == 1 and (prepended := _PREPENDED_TITLE.match(str(row.get("text")))):
            titles.setdefault(ids[0], prepended[1])
    return {chunk: [titles.get(id_, id_) for id_ in ids] for chunk, ids in documents.items()}


def _chunks_by_source(row: dict[str, Any], documents: dict[str, list[str]]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for chunk in _ids(row.get("text_unit_ids")):
        for source in documents.get(chunk) or [""]:
            grouped.setdefault(source, []).append(chunk)
    return grouped or {"": []}


def _ids(cell: object) -> list[str]:
    return list(dict.fromkeys(str(x) for x in (cell if isinstance(cell, list) else [cell]) if x))
