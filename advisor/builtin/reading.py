"""What a clause is about, and the steps and notes gathered while reading a question."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from advisor.builtin.clauses import Clause
from advisor.language.currencies import Mention
from advisor.language.periods import Span
from advisor.language.printing import day
from advisor.models.plan import Step
from advisor.tools.registry import TOOLS


@dataclass
class Reading:
    text: str
    """The folded question."""
    today: date
    steps: list[Step] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    def call(self, tool: str, *, after: tuple[int, ...] = (), **args: Any) -> int:
        """Add a step, unless the same one exists, and return its id."""
        for step in self.steps:
            if (step.tool, step.args) == (tool, args):
                return step.id
        assets = args.get("assets") or [args.get("asset", "")]
        step = Step(
            id=len(self.steps) + 1,
            action=TOOLS[tool].action,
            description=f"{TOOLS[tool].title} {', '.join(assets)}".strip(),
            dependencies=list(after),
            expected_output="Fatos com data, fonte e método",
            tool=tool,
            args=args,
        )
        self.steps.append(step)
        return step.id

    def assets(self, clause: Clause) -> list[str]:
        """A lone foreign currency is priced in reais; the real, in dollars."""
        pairs: list[str] = [token.value for token in clause.take("pair")]
        mentions: list[Mention] = [token.value for token in clause.take("currency")]
        in_pairs = {code for pair in pairs for code in pair.split("/")}
        mentions = [mention for mention in mentions if mention.code not in in_pairs]
        subjects = [m for m in mentions if not self._is_counterpart(m, mentions)]
        others = [m.code for m in mentions if m not in subjects]
        if not subjects and not pairs:
            # "Impacto no dólar em reais": the first is the subject after all.
            subjects, others = mentions[:1], others[1:]
        for code in dict.fromkeys(mention.code for mention in subjects):
            counterparts = [other for other in others if other != code]
            pairs += [f"{code}/{c}" for c in counterparts or ["USD" if code == "BRL" else "BRL"]]
        if not pairs:
            self.assumptions.append("A pergunta não cita a moeda; usei o dólar em reais.")
        return list(dict.fromkeys(pairs)) or ["USD/BRL"]

    def _is_counterpart(self, mention: Mention, mentions: list[Mention]) -> bool:
        earlier = [other for other in mentions if other.end <= mention.start]
        if not earlier:
            plural_first = re.search(r"quant[oa]s $", self.text[: mention.start])
            return len(mentions) > 1 and (mention.is_counterpart or bool(plural_first))
        link = self.text[earlier[-1].end : mention.start]
        if re.search(r"\bque (?:[oa] )?$", link):
            return False
        if re.fullmatch(r",? (?:e|ou|and) (?:d?[oa] |ao )?|, (?:[oa] )?", link):
            return self._is_counterpart(earlier[-1], mentions)
        joined = link in ("/", "-") or (mention.code == "BRL" and link.strip() in ("", "x", "vs"))
        beaten = re.search(r"(?:ganhou|perdeu)\b.* d[oa] $", link)
        return mention.is_counterpart or joined or bool(beaten)

    def periods(self, clause: Clause) -> list[dict[str, Any]]:
        """The clause's periods as tool arguments; by default the last twelve months."""
        found = [
            {"start": self.today, "end": self.today, "last_quotes": token.value}
            for token in clause.take("last_quotes")
        ]
        spans: list[Span] = [token.value for token in clause.take("span")]
        days = sorted({span.first for span in spans if span.grain == "day"})
        stretches = [span for span in spans if span.grain != "day"]
        found += [
            {"start": span.first, "end": span.last, "between_days": span.grain == "between_days"}
            for span in stretches
        ]
        if len(days) == 2 and not found:
            return [{"start": days[0], "end": days[1], "between_days": True}]
        # "Até agora" beside a period only says where it ends.
        wants_days = clause.asks("change") or days != [self.today]
        found += [
            {"start": d, "end": d} for d in days if wants_days and not (found and d == self.today)
        ]
        if not found:
            first = self.today - relativedelta(years=1) + relativedelta(days=1)
            self.assumptions.append(
                f"A pergunta não dá o período; usei os últimos 12 meses, desde {day(first)}."
            )
            found = [{"start": first, "end": self.today}]
        return found

    def days(self, clause: Clause) -> list[date]:
        """The days that the clause asks about. A period stands for its last day."""
        spans: list[Span] = [token.value for token in clause.take("span")]
        days = [span.first for span in spans if span.grain == "day"]
        for span in spans:
            if span.grain == "between_days":
                days += [span.first, span.last]
            elif span.grain != "day":
                days.append(span.first if span.first > self.today else min(span.last, self.today))
        return list(dict.fromkeys(days)) or [self.today]
