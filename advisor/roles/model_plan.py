"""Turns a model's JSON into a plan. Whatever reaches a client is written or vetted by code."""

import re
from typing import Any

from pydantic import BaseModel, Json

from advisor.answers.labels import is_harmless
from advisor.answers.refusals import refusal
from advisor.domain.answer import Choice
from advisor.domain.plan import Plan, Step, writer_step
from advisor.domain.run import Brief
from advisor.llm.replies import read_json, validated
from advisor.llm.schemas import inlined, restored
from advisor.roles.plan_schema import MODEL_REFUSALS
from advisor.tools import TOOLS
from advisor.understanding.requests import MAX_CHOICES

# Refused whatever the model planned, since it might answer a neighbouring question instead.
ALWAYS_REFUSED = {"proposal", "other_alert"} | MODEL_REFUSALS.keys() & {
    *("advice", "forecast", "tourist_rate", "time_of_day", "tax_due", "legal_rate", "alert")
}
MAX_TEXT_LENGTH = 400


class _Step(BaseModel):
    id: int
    action: str = ""
    tool: str = ""
    args: dict[str, Any] | Json[dict[str, Any]] = {}
    dependencies: list[int] = []
    description: str = ""
    expected_output: str = ""

    @property
    def is_writer(self) -> bool:
        return "SYNTHESIZE" in (self.action.upper(), self.tool.upper())


class _Refused(BaseModel):
    kind: str
    excerpt: str = ""


class _Proposal(BaseModel):
    """The planner's schema or the Contract's plan. Other keys, `gaps` among them, are ignored."""

    task_understanding: str = ""
    complexity: str = ""
    steps: list[_Step] = []
    refused: list[_Refused] = []
    choices: list[Choice] = []


def read_plan(text: str, brief: Brief) -> Plan:
    """A plan that has yet to pass `planning.checked`."""
    proposal = validated(_Proposal, restored(read_json(text, "steps"), {}))
    steps = [_step(step, brief) for step in proposal.steps]
    if not any(step.is_writer for step in proposal.steps):
        ids = [step.id for step in steps]
        steps.append(writer_step(max(ids, default=0) + 1, ids))
    if brief.query.asks("reasons", "headlines"):
        # Whatever the model thinks, a question about reasons is not whole without news.
        for step in steps:
            step.args |= {"essential": True} if step.action == "RAG_SEARCH" else {}
    titles = [TOOLS[step.tool].title for step in steps if step.tool in TOOLS]
    summary = "; ".join(dict.fromkeys(titles)) or "Nada a calcular"
    complexity = proposal.complexity.lower()
    choices = [
        choice
        for choice in proposal.choices[:MAX_CHOICES]
        if all(_vetted(text, "", brief) for text in (choice.label, choice.question))
    ]
    fields = {
        "task_understanding": _vetted(proposal.task_understanding, summary, brief),
        "complexity": complexity if complexity in ("low", "high") else "medium",
        "steps": steps,
        "gaps": _gaps(proposal.refused, bool(choices), brief),
        "choices": choices,
    }
    return validated(Plan, fields)


def _step(step: _Step, brief: Brief) -> Step:
    if step.is_writer:
        return writer_step(step.id, step.dependencies)
    if not (tool := TOOLS.get(step.tool.lower() or step.action.lower())):
        # `planning.checked` refuses it, and lists the tools that exist.
        return Step(id=step.id, action="DATA_FETCH", description="", tool=step.tool)
    return Step(
        id=step.id,
        action=tool.action,
        description=_vetted(step.description, tool.title, brief),
        dependencies=step.dependencies,
        expected_output=_vetted(step.expected_output, tool.title, brief),
        tool=tool.name,
        args=restored(step.args, inlined(tool.arguments)),
    )


def refused_by_code(brief: Brief) -> list[str]:
    return _gaps([], False, brief)


def _gaps(refused: list[_Refused], has_choices: bool, brief: Brief) -> list[str]:
    found_by_code = [*brief.query.requests, *(part.kind for part in brief.query.unread)]
    excerpts: dict[str, list[str]] = {kind: [] for kind in found_by_code if kind in ALWAYS_REFUSED}
    for part in refused:
        kind = part.kind.lower() if part.kind.lower() in MODEL_REFUSALS else "condition"
        words = re.escape(part.excerpt.strip())
        verbatim = re.search(rf"(?<!\w){words}(?!\w)", brief.user_text, re.IGNORECASE)
        excerpts.setdefault(kind, []).append(verbatim[0] if verbatim else "")
    if excerpts.keys() & {"proposal", "other_alert"}:
        excerpts.pop("alert", None)
    if has_choices and not excerpts:
        excerpts["unclear"] = []
    return [refusal(kind, found) for kind, found in excerpts.items()]


def _vetted(text: str, title: str, brief: Brief) -> str:
    """The model's words, or the title where they advise, link or bring a figure of their own."""
    text = " ".join(text.split())
    return (
        text if 0 < len(text) <= MAX_TEXT_LENGTH and is_harmless(text, brief.user_text) else title
    )
