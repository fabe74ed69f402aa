"""What a model planner may write, derived from the tool registry: as a schema and in words."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from advisor.llm.model import Schema
from advisor.llm.schemas import STRING, array, choice, closed, strict_schema
from advisor.tools.registry import TOOLS
from advisor.tools.workbench import Tool

MODEL_REFUSALS = (
    *("advice", "forecast", "tax_due", "legal_rate", "alert", "book", "focus", "tourist_rate"),
    *("other_data", "other_measure", "unknown_asset", "unknown_period", "unknown_term"),
    *("time_of_day", "condition", "unclear", "off_topic"),
)
_TYPES = {
    "string": "texto",
    "integer": "inteiro",
    "number": "número",
    "boolean": "true ou false",
    "object": "objeto",
}


@cache
def plan_schema(with_code: bool = True) -> Schema:
    """The Contract's plan, less what code fills in: each action, and the final SYNTHESIZE."""
    return closed(
        {
            "task_understanding": STRING,
            "complexity": choice("low", "medium", "high"),
            "steps": array({"anyOf": [_step(tool) for tool in _offered(with_code)]}),
            "refused": array(closed({"kind": choice(*MODEL_REFUSALS), "excerpt": STRING})),
            "choices": array(closed({"label": STRING, "question": STRING})),
        }
    )


def tool_list(with_code: bool) -> str:
    """For the prompt, since a local server never shows the schema to its model."""
    return "\n\n".join(
        "\n".join([f"### {tool.name}", tool.description, *_fields(strict_schema(tool.arguments))])
        for tool in _offered(with_code)
    )


def _offered(with_code: bool) -> list[Tool[Any]]:
    return [tool for tool in TOOLS.values() if with_code or tool.action != "CODE"]


def _step(tool: Tool[Any]) -> Schema:
    return closed(
        {
            "id": {"type": "integer"},
            "tool": choice(tool.name),
            "args": strict_schema(tool.arguments),
            "dependencies": array({"type": "integer"}),
            "description": STRING,
            "expected_output": STRING,
        }
    )


def _fields(schema: Schema, indent: str = "") -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        item = field.get("items", field)
        kind = " | ".join(f'"{value}"' for value in item.get("enum", [])) or _TYPES[item["type"]]
        if item is not field:
            kind = f"lista de {kind}"
        notes = dict.fromkeys(part.get("description", "") for part in (field, item))
        yield f"{indent}- {name} ({kind}) {' '.join(filter(None, notes))}".rstrip()
        yield from _fields(item, indent + "  ")
