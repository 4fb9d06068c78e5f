"""Mend FastAPI's OpenAPI document, so that a generated client's types say what is really so."""

import json
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

_TRACED = {
    "community": ("Community", "StaleCommunity"),
    "relationship": ("Relationship",),
    "entity": ("Entity",),
    "conflict": ("AbridgedConflict",),
    "run": ("Run",),
}


def mend(document: Schema) -> None:
    schemas = document["components"]["schemas"]
    operations = [each for path in document["paths"].values() for each in path.values()]
    taken = set(_names_in([each.get("requestBody") for each in operations], schemas))
    for name, schema in schemas.items():
        if name in taken:
            _move_defaults_to_descriptions(schema)
        elif "properties" in schema:
            # A reply always has all of its fields, even those that have a default in Python.
            schema["required"] = list(schema["properties"])
    _split_by_kind(schemas["Trace"])


def _names_in(node: Any, schemas: Schema) -> Iterator[str]:
    """The components that a part of the document refers to, directly or not."""
    if isinstance(node, dict) and "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        yield name
        yield from _names_in(schemas[name], schemas)
    elif isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _names_in(inner, schemas)


def _move_defaults_to_descriptions(schema: Schema) -> None:
    """Generators take a field with a default to be always present, and so require it."""
    for field in schema.get("properties", {}).values():
        if "default" in field:
            default = json.dumps(field.pop("default"))
            field["description"] = (
                f"{field.get('description', '')} By default, `{default}`.".strip()
            )


def _split_by_kind(trace: Schema) -> None:
    """One alternative for each kind, so that testing ``kind`` narrows the type of ``record``."""
    properties, required = trace.pop("properties"), trace.pop("required")
    trace["anyOf"] = [
        {
            "type": "object",
            "title": f"{kind.title()}Trace",
            "required": required,
            "properties": properties
            | {
                "kind": {"type": "string", "const": kind},
                "record": {"anyOf": [{"$ref": f"#/components/schemas/{name}"} for name in records]},
            },
        }
        for kind, records in _TRACED.items()
    ]
    del trace["type"]
