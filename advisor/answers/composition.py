"""Builds the answer that a user gets from a draft and the results behind it."""

from collections.abc import Iterable
from typing import TypeVar

from advisor.answers import compliance, grounding
from advisor.answers.drafts import commentary, read_blocks, without_commentary
from advisor.answers.refusals import refusal
from advisor.answers.rendering import Printer
from advisor.domain.analysis import FinalStatus
from advisor.domain.answer import Answer, Source
from advisor.domain.article import Article
from advisor.domain.fact import Fact
from advisor.domain.plan import Findings
from advisor.domain.proposal import Proposal
from advisor.domain.run import BUILTIN, Brief
from advisor.domain.verdict import Fault

T = TypeVar("T")

UNJUDGED = "Omiti os comentários do redator, pois nenhum modelo os verificou (VERIFIER_MODEL)."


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

    Verification and delivery both call this, so what is verified is what is delivered. No word of
    a draft with a fault gets into the answer: it then has the tools' own.
    """
    blocks = read_blocks(draft)
    faults = grounding.check(blocks, brief.statements, brief.names)
    faults += compliance.check(commentary(blocks))
    notes = [note for findings in brief.findings for note in findings.limitations]
    if faults:
        blocks = read_blocks(plain_draft(brief))
    elif commentary(blocks) and brief.request.settings.models["verifier"] == BUILTIN:
        blocks = without_commentary(blocks)
        notes.append(UNJUDGED)
    missing = gaps(brief)
    rendered = Printer(brief).render(blocks, opening=[*missing, *_reading(brief, missing)])

    tables = [table for findings in brief.findings for table in findings.tables]
    tabled = {cell.fact_id for table in tables for row in table.rows for cell in row}
    shown = {fact.id: fact for fact in brief.facts if fact.id in tabled} | rendered.cited
    sources = [source for findings in brief.findings for source in findings.sources]
    answer = Answer(
        markdown=rendered.markdown,
        limitations=_distinct([*missing, *(brief.plan.assumptions if brief.plan else []), *notes]),
        mentions=rendered.mentions,
        commentary=rendered.commentary,
        choices=brief.plan.choices if brief.plan else [],
        proposal=_proposal(brief),
        tables=tables,
        sources=_distinct([*sources, *map(_as_source, rendered.articles.values())]),
        facts=[
            _with_code(shown[fact.id], findings)
            for findings in brief.findings
            for fact in findings.facts
            if fact.id in shown
        ],
    )
    return answer, faults


def plain_draft(brief: Brief) -> str:
    """The tools' own statements, in order."""
    return "\n\n".join(findings.summary for findings in brief.findings if findings.summary)


def _reading(brief: Brief, missing: list[str]) -> list[str]:
    """An answer that is unsure of the question says what it took it for."""
    readings = "; ".join(_distinct(found.reading for found in brief.findings if found.reading))
    return [f"Como li a pergunta: {readings}."] * bool(readings and refusal("doubtful") in missing)


def _proposal(brief: Brief) -> Proposal | None:
    """A level that is only to be reached lies on the far side of today's quote."""
    if not (brief.query.proposal and refusal("proposal") in gaps(brief)):
        return None
    proposal = brief.query.proposal.model_copy(deep=True)
    if (level := proposal.condition) and not level.direction:
        quotes = (f.value for f in brief.facts if (f.measure, f.asset) == ("quote", level.asset))
        level.direction = "below" if next(quotes, 0) > level.threshold else "above"
    return proposal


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
