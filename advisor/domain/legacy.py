"""Results that release 0.1.0 computed, for its runs that are still in flight."""

import re

from advisor.domain.plan import Findings
from advisor.domain.statement import Statement

_MARKDOWN = re.compile(r"^- |\*\*|\\")
# After these words, that release printed a change as "queda de 0,47%".
_BEFORE_A_CHANGE = re.compile(r"\b(teve|[Hh]ouve|uma) (?=\{\{)")


def with_statements(findings: Findings, step_id: int) -> Findings:
    """Its summary cited facts; each line of it becomes a statement."""
    if findings.statements or not findings.summary:
        return findings
    statements = [
        Statement(
            id=f"s{step_id}.line_{number}",
            text=_BEFORE_A_CHANGE.sub(r"\1 variação de ", _MARKDOWN.sub("", line)),
        )
        for number, line in enumerate(filter(None, findings.summary.splitlines()), 1)
    ]
    summary = "\n\n".join("{{" + statement.id + "}}" for statement in statements)
    return findings.model_copy(update={"statements": statements, "summary": summary})
