"""JSON schemas in the subset that both vendors accept in strict mode.

Every field is required and every object closed. Vendors limit unions, so an optional string is a
plain one, where "" means absent. Bounds and defaults move into descriptions.
"""

import json
from typing import Any

from pydantic import BaseModel

from advisor.llm.model import Schema

STRING: Schema = {"type": "string"}

_NOTES = {
    "minimum": "Mínimo",
    "maximum": "Máximo",
    "exclusiveMinimum": "Maior que",
    "exclusiveMaximum": "Menor que",
    "minItems": "Mínimo de itens",
    "maxItems": "Máximo de itens",
    "minLength": "Mínimo de caracteres",
    "maxLength": "Máximo de caracteres",
    "pattern": "Formato",
    "default": "Padrão",
}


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


def strict_schema(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def restored(value: Any, schema: Schema) -> Any:
    """Undo the schema's conventions in a reply: absent fields go, and enums regain their case."""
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


def _shown(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _strict(node: Schema, definitions: dict[str, Schema]) -> Schema:
    node, notes = dict(node), []
    optional = {"type": "null"} in node.get("anyOf", [])
    if optional and len(node["anyOf"]) == 2:
        node = next(option for option in node.pop("anyOf") if option != {"type": "null"}) | node
    if reference := node.pop("$ref", None):
        node = definitions[reference.rpartition("/")[2]] | node
    kind = node.get("type")
    if not kind or (optional and kind != "string") or node.get("additionalProperties"):
        raise TypeError(f"No strict schema for a union, a dict or an optional non-string: {node}")

    if kind == "object":
        fields = node.get("properties", {})
        strict = closed({name: _strict(field, definitions) for name, field in fields.items()})
    elif kind == "array":
        strict = array(_strict(node["items"], definitions))
    else:
        strict = {"type": kind}
        if values := node.get("enum") or ([node["const"]] if "const" in node else None):
            strict["enum"] = [*values, ""] if optional else values

    if "description" in node:
        notes.append(node["description"])
    if node.get("format") == "date":
        notes.append("Data AAAA-MM-DD.")
    notes += [
        f"{label}: {_shown(node[key])}."
        for key, label in _NOTES.items()
        if node.get(key) is not None
    ]
    if optional:
        notes.append('Opcional: "" se não houver.')
    return strict | ({"description": " ".join(notes)} if notes else {})
