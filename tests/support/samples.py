"""Each tool's own sample call, moved to another asset or day."""

import json

from advisor.tools import TOOLS


def tool_calls(asset, as_of):
    offline = {name: tool.sample for name, tool in TOOLS.items() if tool.stands_alone}
    text = json.dumps(offline).replace("2025-06-18", str(as_of))
    return json.loads(text.replace('"USD/BRL"', f'"{asset}"').replace('"USD"', f'"{asset[:3]}"'))


# It holds the numbers that the calls attribute to the user.
QUESTION = "; ".join(
    sorted(
        {
            str(value).replace(".", ",")
            for tool in TOOLS.values()
            for value in tool.sample.values()
            if isinstance(value, int | float)
        }
    )
)
