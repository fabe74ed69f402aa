"""JSON schemas: the subset that both vendors accept in strict mode, and those of arguments."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel

from advisor.llm.model import Schema

STRING: Schema = {"type": "string"}


def closed(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def choice(*names: str) -> Schema:
    return {"type": "string", "enum": list(names)}


def _whole(model: type[BaseModel]) -> Schema:
    """Its schema with no references, and each optional field as its plain type."""
    schema = model.model_json_schema()
    return _inlined(schema, schema.get("$defs", {}))


inlined: Callable[[type[BaseModel]], Schema] = cache(_whole)


def restored(value: Any, schema: Schema) -> Any:
    """A reply as it was meant: empty fields go, and enums regain their case."""
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {
            name: restored(item, fields.get(name, {}))
            for name, item in value.items()
            if item not in ("", None)
        }
    if isinstance(value, list):
        return [restored(item, schema.get("items", {})) for item in value]
    if isinstance(value, str):
        return next((n for n in schema.get("enum", []) if str(n).lower() == value.lower()), value)
    return value


def _inlined(node: Schema, definitions: dict[str, Schema]) -> Schema:
    node = next(iter(node.get("anyOf", [])), {}) | node
    node = definitions.get(node.get("$ref", "").rpartition("/")[2], {}) | node
    if "items" in node:
        node["items"] = _inlined(node["items"], definitions)
    if fields := node.get("properties"):
        node["properties"] = {name: _inlined(field, definitions) for name, field in fields.items()}
    return node
