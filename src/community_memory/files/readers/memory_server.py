"""The file of the Model Context Protocol's reference memory server."""

from collections.abc import Iterable, Iterator
from typing import Any

from community_memory.files.report import Reading
from community_memory.files.rows.cells import is_blank, statement_from
from community_memory.knowledge.records import Statement

_KEYS = {"type", "name", "entityType", "observations", "from", "to", "relationType"}


def is_memory_record(record: object) -> bool:
    if not isinstance(record, dict):
        return False
    kind = str(record.get("type")).strip().lower()
    if "from" in record:
        return kind == "relation"
    return "name" in record and (kind == "entity" or "observations" in record)


def read_memory(
    records: Iterable[tuple[int, dict[str, Any]]], reading: Reading
) -> Iterator[Statement]:
    """Observations become literal values. A relation creates any entity that the file lacks."""
    reading.format = "MCP memory server"
    types: dict[str, object] = {}
    undescribed: set[str] = set()
    relations = []
    for line, record in records:
        if not is_memory_record(record):
            cause = 'Expected an "entity" with a "name", or a "relation" with "from" and "to".'
            raise reading.error(cause, line)
        reading.leave_out(key for key in record if key not in _KEYS)
        if "from" in record:
            relations.append((line, record))  # Held back: its entities' types may come later.
            continue
        name, kind = record["name"], record.get("entityType")
        types.setdefault(str(name), kind)
        observations = record.get("observations") or []
        if not isinstance(observations, list):
            observations = [observations]
        said = [text for text in observations if not is_blank(text)]
        reading.skip("blank observations", len(observations) - len(said))
        if not said:
            undescribed.add(str(name))
        for text in said:
            fields = {"subject": name, "subject_type": kind, "predicate": "observation"}
            yield statement_from(fields | {"value": text}, file=reading.name, line=line)
    for line, record in relations:
        subject, target = record["from"], record.get("to")
        undescribed -= {str(subject), str(target)}
        fields = {
            "subject": subject,
            "subject_type": types.get(str(subject)),
            "predicate": record.get("relationType"),
            "object": target,
            "object_type": types.get(str(target)),
        }
        yield statement_from(fields, file=reading.name, line=line)
    reading.skip("entities with no observation and no relation", len(undescribed))
