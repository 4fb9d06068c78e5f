"""The file of the Model Context Protocol's reference memory server."""

from collections.abc import Iterable, Iterator
from typing import Any

from community_memory.files.report import Reading
from community_memory.files.rows.cells import is_blank
from community_memory.files.rows.records import Draft, read_drafts
from community_memory.knowledge.records import Statement

_Records = Iterable[tuple[int, dict[str, Any]]]


def is_memory_record(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    kind = str(record.get("type")).strip().lower()
    if "from" in record:
        return kind == "relation"
    return "name" in record and (kind == "entity" or "observations" in record)


def read_memory(records: _Records, reading: Reading) -> Iterator[Statement]:
    """Observations become literal values. A relation creates any entity that the file lacks."""
    reading.format = "MCP memory server"
    return read_drafts(_drafts(records, reading), reading)


def _drafts(records: _Records, reading: Reading) -> Iterator[Draft]:
    types: dict[str, Any] = {}
    used = set()
    # Entities first, as they give the types of the relations' ends.
    for line, record in sorted(records, key=lambda row: "from" in row[1]):
        if not is_memory_record(record):
            cause = 'Expected an "entity" with a "name", or a "relation" with "from" and "to".'
            raise reading.error(cause, line)
        record.pop("type", None)
        if "from" in record:
            a, predicate, b = (record.pop(key, None) for key in ("from", "relationType", "to"))
            kinds = {"subject_type": types.get(str(a)), "object_type": types.get(str(b))}
            used |= {str(a), str(b)}
            yield Statement(a, predicate, b, line=line)._replace(**kinds), record
            continue
        name, kind, given = (record.pop(k, None) for k in ("name", "entityType", "observations"))
        types.setdefault(str(name), kind)
        for text in given if isinstance(given, list) else filter(None, [given]):
            if is_blank(text):
                reading.skip("blank observations")
                continue
            used.add(str(name))
            yield Statement(name, "observation", value=text, subject_type=kind, line=line), record
    reading.skip("entities with no observation and no relation", len(types.keys() - used))
