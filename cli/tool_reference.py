"""Prints docs/tools.md from the registry."""

from pydantic.fields import FieldInfo

from advisor.toolkit.arguments import Arguments, Period
from advisor.tools import TOOLS


def reference() -> str:
    parts = [
        "# Tools",
        "Generated from the registry by `make docs`. The descriptions are those that the planner "
        "reads, so they are in Portuguese.",
    ]
    for tool in TOOLS.values():
        parts += [f"## {tool.name}", tool.description, _table(tool.arguments)]
    return "\n\n".join([*parts, "## A period", _table(Period)]) + "\n"


def _table(arguments: type[Arguments]) -> str:
    rows = [
        f"| `{name}` | {_default(field)} | {field.description or ''} |"
        for name, field in arguments.model_fields.items()
    ]
    return "\n".join(["| Argument | Default | |", "|---|---|---|", *rows])


def _default(field: FieldInfo) -> str:
    return (
        "required" if field.is_required() else "" if field.default is None else f"`{field.default}`"
    )


if __name__ == "__main__":
    print(reference(), end="")
