"""A tool's JSON Schemas, in the plain form that every client and model API takes."""

from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]


def inlined(schema: Schema) -> Schema:
    """The same schema with each ``$ref`` replaced by its target, as several clients reject them."""
    definitions = schema.get("$defs", {})

    def expand(node: Any) -> Any:
        if isinstance(node, list):
            return [expand(each) for each in node]
        if not isinstance(node, dict):
            return node
        target = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
        merged = target | node
        if isinstance(merged.get("title"), str):  # It only repeats a name, and costs tokens.
            del merged["title"]
        return {name: expand(merged[name]) for name in merged if name not in ("$ref", "$defs")}

    whole: Schema = expand(schema)
    return whole


def alternatives(schema: Schema) -> list[Schema]:
    """The forms that a field may take, other than null."""
    return [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]


def abridged(schema: Schema, arguments: Mapping[str, str]) -> Schema:
    """Only the named fields, at any depth and in that order, each with its new description."""
    form = alternatives(schema)[0]
    short: Schema = {key: form[key] for key in ("type", "enum", "required") if key in form}
    if "items" in form:
        short["items"] = abridged(form["items"], arguments)
    if "properties" in form:
        short["properties"] = {
            name: abridged(form["properties"][name], arguments)
            | ({"description": description} if description else {})
            for name, description in arguments.items()
            if name in form["properties"]
        }
    return short
