"""Write a team as it is at one moment: lines for other programs to read, then its tables' rows."""

import hashlib
import json
from collections.abc import Generator, Iterator
from itertools import accumulate, chain, groupby
from typing import Any

from community_memory.database.migrate import applied
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.files.backup.tables import FORMAT_VERSION, kept_tables, on_table
from community_memory.files.writers.lines import json_line
from community_memory.knowledge.duplicates.dismissals import dismissed_pairs
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.write.restate import read_whole

SQL = load_sql(__file__)

_ROWS_PER_PAGE = 2_000
_LINE_CHARS = 1_000_000


def backup_lines(tx: Transaction) -> Generator[bytes]:
    checksum = hashlib.sha256()
    schema = max(applied(tx.connection))
    header = {"kind": "community_memory_backup", "version": FORMAT_VERSION, "schema": schema}
    for line in map(json_line, chain([header], readable_lines(tx), _rows(tx))):
        checksum.update(line)
        yield line
    yield json_line({"kind": "end", "sha256": checksum.hexdigest()})


def readable_lines(tx: Transaction) -> Iterator[dict[str, Any]]:
    """Users' programs read these, so kinds and fields may be added, but never removed."""
    yield from _selected(tx, "settings", "predicate", "source", "entity")
    for pair in dismissed_pairs(tx):
        named = map(read_entities(tx, pair).__getitem__, pair)
        yield {"kind": "dismissal", "entities": [_given(name=e.name, key=e.key) for e in named]}
    yield from _selected(tx, "decision", "succession")
    for page in tx.pages(SQL["relationship"], _ROWS_PER_PAGE):
        for whole in read_whole(tx, (row.relationship_id for row in page), by_key=True):
            yield {"kind": "relationship"} | whole.model_dump(mode="json", exclude_none=True)


def _selected(tx: Transaction, *kinds: str) -> Iterator[dict[str, Any]]:
    for kind in kinds:
        for page in tx.pages(SQL[kind], _ROWS_PER_PAGE, token=tx.ids.token):
            yield from (_given(kind=kind, **row._asdict()) for row in page)


def _given(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _rows(tx: Transaction) -> Iterator[dict[str, Any]]:
    for table, columns in kept_tables(tx).items():
        for page in tx.pages(on_table(SQL["rows"], table, columns), _ROWS_PER_PAGE):
            sizes = accumulate(len(row.text) for row in page)
            for _, part in groupby(zip(sizes, page, strict=True), lambda x: x[0] // _LINE_CHARS):
                rows = json.loads(f"[{','.join(row.text for _, row in part)}]")
                yield {"kind": "rows", "table": table, "columns": columns, "rows": rows}
