"""Builds the answer that a user gets from a draft and the results behind it."""

from collections.abc import Iterable
from typing import TypeVar

from advisor.agent import compliance, grounding
from advisor.agent.rendering import render
from advisor.language.printing import escape_markdown
from advisor.models.answer import Answer
from advisor.models.run import Brief
from advisor.models.verdict import Fault

T = TypeVar("T")


def gaps(brief: Brief) -> list[str]:
    """Each part of the question that was refused or left unanswered, with the reason."""
    found = list(brief.plan.gaps) if brief.plan else []
    for step in brief.results:
        found += step.result.gaps if step.result else [step.stderr]
    return _distinct(found)


def compose(draft: str, brief: Brief) -> tuple[Answer, list[Fault]]:
    """The answer without its charts, and what the gates hold against the draft.

    Verification and delivery both call this, so what is verified is what is delivered.
    """
    rendered = render(draft, brief.facts)
    sources = _distinct(source for findings in brief.findings for source in findings.sources)
    typed, faults = grounding.check(rendered, brief, sources)
    faults += compliance.check(rendered.markdown)

    tables = [table for findings in brief.findings for table in findings.tables]
    tabled = {cell.fact_id for table in tables for row in table.rows for cell in row}
    shown = {fact.id: fact for fact in brief.facts if fact.id in tabled} | typed | rendered.cited
    missing = gaps(brief)
    caveats = [note for findings in brief.findings for note in findings.limitations]
    answer = Answer(
        markdown="\n\n".join([*map(escape_markdown, missing), rendered.markdown]).strip(),
        limitations=_distinct(
            [*missing, *(brief.plan.assumptions if brief.plan else []), *caveats]
        ),
        tables=tables,
        sources=sources,
        facts=[shown[fact.id] for fact in brief.facts if fact.id in shown],
    )
    return answer, faults


def plain_draft(brief: Brief) -> str:
    """A draft made only of the tools' own paragraphs."""
    if not brief.findings:
        return ""
    readings = "; ".join(_distinct(findings.reading for findings in brief.findings))
    paragraphs = _distinct(findings.summary for findings in brief.findings)
    return "\n\n".join([*paragraphs, f"*Como li a pergunta:* {readings}."])


def _distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))
