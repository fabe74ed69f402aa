"""Puts a draft through the gates and the verifier, and computes the verdict."""

import asyncio
import re
from itertools import pairwise

from advisor.answers import compliance, grounding
from advisor.answers.composition import compose
from advisor.domain.answer import Answer
from advisor.domain.run import BUILTIN, Brief, Reply, Review
from advisor.domain.verdict import Marks, judge, refuse
from advisor.portuguese.text import fold
from advisor.roles.interface import Roles

_QUOTATION_MARK = re.compile(r"[\"“”«»‘`]|(?<!\w)'")
WITHHELD = "O verificador fez ressalvas ao rascunho."


async def review_draft(roles: Roles, brief: Brief) -> Reply[Review]:
    answer, faults = await asyncio.to_thread(compose, brief.draft or "", brief)
    settings = brief.request.settings
    if faults:
        verification, details = refuse(faults, settings.dimensions), [f.detail for f in faults]
        return Reply(value=Review(verification=verification, for_writer=details, for_planner=[]))
    reply = await roles.verify(brief, answer)
    if not (marks := reply.value):
        return Reply(problem=reply.problem, usage=reply.usage)
    if missing := [name for name in settings.dimensions if name not in marks.dimensions]:
        return Reply(problem=f"notas incompletas: faltam {', '.join(missing)}", usage=reply.usage)

    def fit_for_clients(remarks: list[str]) -> list[str]:
        return [r for r in remarks if brief.model == BUILTIN or _reveals_nothing(r, answer, brief)]

    issues = await asyncio.to_thread(fit_for_clients, marks.issues)
    public = Marks(
        dimensions={name: marks.dimensions[name] for name in settings.dimensions},
        issues=issues if issues == marks.issues else [*issues, WITHHELD],
        suggestions=await asyncio.to_thread(fit_for_clients, marks.suggestions),
        answered=marks.answered,
    )
    verification = judge(public, settings.min_score)
    low = [
        f"Nota baixa em {k}: {v}." for k, v in public.dimensions.items() if v < settings.min_score
    ]
    remarks = [*marks.issues, *marks.suggestions, *low]
    review = Review(verification=verification, for_writer=remarks, for_planner=remarks)
    return Reply(value=review, usage=reply.usage)


def _reveals_nothing(remark: str, answer: Answer, brief: Brief) -> bool:
    """A verifier's remark is a model's text too: it must pass the gates and not quote the draft."""
    unapproved = " ".join(passage.text for passage in answer.commentary)
    quotes = _QUOTATION_MARK.search(remark) or _phrases(remark) & _phrases(unapproved)
    has_a_figure = any(grounding.commentary_faults([remark], brief.names))
    return not (quotes or has_a_figure or compliance.check([remark]))


def _phrases(text: str) -> set[tuple[str, str]]:
    """Neighbouring words, the short ones aside. Two in common make a quotation."""
    return set(pairwise(re.findall(r"\w{4,}", fold(text))))
