"""Puts a draft through the gates and the verifier, and computes the verdict."""

import re
from itertools import pairwise

from advisor.agent.composition import compose
from advisor.agent.roles import Roles
from advisor.language.text import fold
from advisor.models.run import Brief, Reply, Review
from advisor.models.verdict import Marks, judge

_QUOTATION_MARK = re.compile(r"[\"“”«»‘`]|(?<!\w)'")
WITHHELD = "O verificador fez ressalvas ao rascunho."


async def review_draft(roles: Roles, brief: Brief) -> Reply[Review]:
    answer, faults = compose(brief.draft or "", brief)
    reply = await roles.verify(brief, answer)
    if not (marks := reply.value):
        return Reply(problem=reply.problem, usage=reply.usage)
    settings = brief.request.settings
    if missing := [name for name in settings.dimensions if name not in marks.dimensions]:
        return Reply(problem=f"notas incompletas: faltam {', '.join(missing)}", usage=reply.usage)

    def fit_for_clients(remarks: list[str]) -> list[str]:
        return [remark for remark in remarks if _reveals_nothing(remark, answer.markdown, brief)]

    issues = fit_for_clients(marks.issues)
    public = Marks(
        dimensions={name: marks.dimensions[name] for name in settings.dimensions},
        issues=issues if issues == marks.issues else [*issues, WITHHELD],
        suggestions=fit_for_clients(marks.suggestions),
        answered=marks.answered,
    )
    verification = judge(public, faults, settings.min_score)
    low = [
        f"Nota baixa em {k}: {v}." for k, v in public.dimensions.items() if v < settings.min_score
    ]
    remarks = [*marks.issues, *marks.suggestions, *low]
    review = Review(
        verification=verification,
        for_writer=[*(fault.detail for fault in faults), *remarks],
        for_planner=remarks,
    )
    return Reply(value=review, usage=reply.usage)


def _reveals_nothing(remark: str, draft: str, brief: Brief) -> bool:
    """A verifier's remark is a model's text too: it must pass the gates and not quote the draft."""
    quotes = _QUOTATION_MARK.search(remark) or _phrases(remark) & _phrases(draft)
    return not (quotes or compose(remark, brief)[1])


def _phrases(text: str) -> set[tuple[str, str]]:
    """Neighbouring words, the short ones aside. Two in common make a quotation."""
    return set(pairwise(re.findall(r"\w{4,}", fold(text))))
