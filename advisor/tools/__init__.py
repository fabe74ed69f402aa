"""A file for each tool that a plan can call. `TOOLS` finds them, in the order of an answer."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from advisor.toolkit.tool import Tool

_FOUND = (import_module(f"{__name__}.{module.name}").TOOL for module in iter_modules(__path__))
TOOLS: dict[str, Tool[Any]] = {
    tool.name: tool for tool in sorted(_FOUND, key=lambda tool: tool.position)
}
