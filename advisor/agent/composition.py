"""Builds the answer that a user gets from a draft and the results behind it."""

from collections.abc import Iterable
from typing import TypeVar

from advisor.agent import compliance, grounding
from advisor.agent.rendering import render
from advisor.language.printing import escape_markdown
from advisor.models.analysis import FinalStatus
from advisor.models.answer import Answer, Source
from advisor.models.article import Article
from advisor.models.fact import Fact
from advisor.models.plan import Findings
from advisor.models.run import Brief
from advisor.models.verdict import Fault

T = TypeVar("T")


def gaps(brief: Brief) -> list[str]:
    """Each part of the question that was refused or left unanswered, with the reason."""
    found = list(brief.plan.gaps) if brief.plan else []
    for step in brief.results:
        found += step.result.gaps if step.result else [step.stderr]
    return _distinct(found)


def status_of(brief: Brief) -> FinalStatus:
    """Of a run whose draft was approved."""
    return "complete" if not gaps(brief) else "partial" if brief.findings else "declined"


def compose(draft: str, brief: Brief) -> tuple[Answer, list[Fault]]:
    """The answer without its charts, and what the gates hold against the draft.

    Verification and delivery both call this, so what is verified is what is delivered.
    """
    rendered = render(draft, brief.facts, brief.articles)
    sources = _distinct(source for findings in brief.findings for source in findings.sources)
    sources += map(_as_source, rendered.articles)
    mentions, faults = grounding.check(rendered, brief, sources)
    known = {fact.id: fact for fact in brief.facts}
    typed = {
        m.fact_id: known[m.fact_id].model_copy(update={"text": m.text}) for m in mentions[::-1]
    }
    faults += compliance.check(rendered.own_words)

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
        mentions=mentions,
        choices=brief.plan.choices if brief.plan else [],
        tables=tables,
        sources=sources,
        facts=[
            _with_code(shown[fact.id], findings)
            for findings in brief.findings
            for fact in findings.facts
            if fact.id in shown
        ],
    )
    return answer, faults


def plain_draft(brief: Brief) -> str:
    """A draft made only of the tools' own paragraphs."""
    readings = "; ".join(_distinct(found.reading for found in brief.findings if found.reading))
    paragraphs = _distinct(findings.summary for findings in brief.findings if findings.summary)
    return "\n\n".join([*paragraphs, *[f"*Como li a pergunta:* {readings}."] * bool(readings)])


def _as_source(article: Article) -> Source:
    return Source(
        kind="news",
        name=article.source,
        title=article.title,
        url=article.url,
        start=article.day,
        end=article.day,
    )


def _with_code(fact: Fact, findings: Findings) -> Fact:
    if fact.generated and findings.program:
        return fact.model_copy(update={"code": findings.program.text})
    return fact


def _distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))
