"""One tool on its own, with no plan and no model."""

from datetime import date
from typing import Any

from advisor.agent.composition import compose
from advisor.models.answer import Answer
from advisor.models.plan import Findings, Step
from advisor.models.run import Brief, StepCall
from advisor.tools.registry import TOOLS, run_tool
from advisor.tools.toolbox import Toolbox


def look_up(
    toolbox: Toolbox, name: str, args: dict[str, Any], as_of: date | None, source: str | None
) -> tuple[Findings, Answer]:
    """What the tool found, and the same as an answer in its own words."""
    tool = TOOLS[name]
    request = toolbox.settings.request(tool.title, as_of, source)
    if source:
        toolbox.market.check_source(source)
    step = Step(id=1, action=tool.action, description=tool.title, tool=name, args=args)
    result = run_tool(StepCall(request=request, step=step, inputs=[]), toolbox)
    brief = Brief(request=request, results=[result])
    return brief.findings[0], compose(brief.findings[0].summary, brief)[0]
