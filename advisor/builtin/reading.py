"""What a clause is about, and the steps and notes gathered while reading a question."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from advisor.builtin.clauses import Clause, use, value_of
from advisor.builtin.scanner import CUES, Length, Token
from advisor.language.currencies import INSTRUMENT_UNITS, Mention, currency_name
from advisor.language.directions import DIRECTION
from advisor.language.periods import Span, unit_length
from advisor.language.printing import day
from advisor.language.text import fold
from advisor.models.fact import PERCENT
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

    def call(self, tool: str, after: tuple[int, ...] = (), /, **args: Any) -> int:
        """Add a step, unless the same one exists, and return its id."""
        for step in self.steps:
            if (step.tool, step.args) == (tool, args):
                return step.id
        assets = args.get("assets") or [args.get("asset") or args.get("rate", "")]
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

    def over_periods(
        self, clause: Clause, tool: str, *, all_time: bool = False, **args: Any
    ) -> None:
        for asset in self.assets(clause):
            for period in self.periods(clause, all_time=all_time):
                self.call(tool, asset=asset, period=period, **args)

    def on_days(self, clause: Clause, tool: str, **args: Any) -> None:
        for asset in self.assets(clause):
            for day_asked in self.days(clause):
                self.call(tool, asset=asset, day=day_asked, **args)

    def hints(self, cue: str, *tokens: Token) -> bool:
        """Whether a cue of the vocabulary stands in these tokens, or else in the question."""
        text = " ".join(self.text[token.start : token.end] for token in tokens) or self.text
        return bool(CUES[cue].search(text))

    def follows(self, words: str, token: Token) -> bool:
        return self.text[: token.start].endswith(words)

    def assets(self, clause: Clause) -> list[str]:
        """A lone foreign currency is priced in reais; the real, in dollars."""
        pairs: list[str] = [token.value for token in clause.take("pair")]
        mentions: list[Mention] = [token.value for token in clause.take("currency")]
        mentions.sort(key=lambda mention: mention.start)
        in_pairs = {code for pair in pairs for code in pair.split("/")}
        mentions = [mention for mention in mentions if mention.code not in in_pairs]
        subjects = [m for m in mentions if not self._is_counterpart(m, mentions)]
        others = [m.code for m in mentions if m not in subjects]
        if not subjects and not pairs:
            # "Impacto no dólar em reais": the first is the subject after all.
            subjects, others = mentions[:1], others[1:]
        for code in dict.fromkeys(mention.code for mention in subjects):
            if code in INSTRUMENT_UNITS:
                pairs.append(code)
                if unpriced := [c for c in others if c != INSTRUMENT_UNITS[code]]:
                    self.gaps.append(f"Não tenho {currency_name(code)} em {unpriced[0]}.")
                continue
            counterparts = [other for other in others if other != code]
            pairs += [f"{code}/{c}" for c in counterparts or ["USD" if code == "BRL" else "BRL"]]
        if not pairs:
            self.assumptions.append("A pergunta não cita a moeda; usei o dólar em reais.")
        return list(dict.fromkeys(pairs)) or ["USD/BRL"]

    def _is_counterpart(self, mention: Mention, mentions: list[Mention]) -> bool:
        if mention.code in INSTRUMENT_UNITS:
            return False
        earlier = [other for other in mentions if other.end <= mention.start]
        if not earlier:
            plural_first = re.search(r"quant[oa]s $", self.text[: mention.start])
            return len(mentions) > 1 and (mention.is_counterpart or bool(plural_first))
        link = self.text[earlier[-1].end : mention.start]
        if re.search(r"\bque (?:[oa] )?$", link):
            return False
        if re.fullmatch(r",? (?:e|ou|and) (?:d?[oa] |ao )?|, (?:ao )?", link):
            return self._is_counterpart(earlier[-1], mentions)
        joined = link in ("/", "-") or (mention.code == "BRL" and link.strip() in ("", "x", "vs"))
        beaten = re.search(r"(?:ganhou|perdeu)\b.* d[oa] $", link)
        return mention.is_counterpart or joined or bool(beaten)

    def periods(self, clause: Clause, *, all_time: bool = False) -> list[dict[str, Any]]:
        """The clause's periods as tool arguments; by default the last twelve months."""
        for token in clause.of("length"):
            # No indicator or event took it, so it is a period, also for the next rule that asks.
            token.kind = token.kind if token.used else "latest"
        found = [self.rolling(token.value) for token in clause.take("latest")]
        tokens = clause.take("span")
        if not found and len(tokens) == 1 and clause.stretches and self.follows("ate ", tokens[0]):
            return [{"end": tokens[0].value.last}]
        spans: list[Span] = [token.value for token in tokens]
        found += [
            {"start": span.first, "end": span.last, "between_days": span.grain == "between_days"}
            for span in spans
            if span.grain != "day"
        ]
        days = sorted({span.first for span in spans if span.grain == "day"})
        if found:
            return [period for n, period in enumerate(found) if period not in found[:n]]
        if len(days) == 2:
            return [{"start": days[0], "end": days[1], "between_days": True}]
        if all_time or clause.says("all_time"):
            return [{"end": days[0] if days else self.today}]
        first = self.rolling(Length(12, "meses"), days[-1] if days else None)
        self.assumptions.append(
            f"A pergunta não dá o período; usei os 12 meses desde {day(first['start'])}."
        )
        return [first]

    def rolling(self, length: Length, end: date | None = None) -> dict[str, Any]:
        end = end or self.today
        if not length.unit:
            return {"end": end, "last_quotes": length.size}
        # No series is older, and a date has a smallest year.
        before = end - unit_length(length.unit) * min(length.size, 36_500 // days_in(length.unit))
        return {"start": before + relativedelta(days=1), "end": end}

    def days(self, clause: Clause) -> list[date]:
        """The days that the clause asks about. A period stands for its last day."""
        days = []
        for token in clause.take("span"):
            span: Span = token.value
            if span.grain in ("day", "between_days"):
                days += [span.first, span.last]
            elif span.first > self.today:
                days.append(span.first)
            else:
                days.append(min(span.last, self.today))
                self.assumptions.append(f"Para o período pedido, usei o dia {day(days[-1])}.")
        return list(dict.fromkeys(days)) or [self.today]

    def premise(self, clause: Clause) -> dict[str, Any]:
        """The direction and size of a change that the question takes for granted."""
        said = [DIRECTION.fullmatch(fold(t.text)) for t in clause.measures if t.value == "change"]
        directions = {"rise" if match["up"] else "fall" for match in said if match}
        premise: dict[str, Any] = {}
        if len(directions) == 1 and not self.hints("asks_amount"):
            premise["assumed_direction"] = directions.pop()
        if said and len(percents := clause.figures(lambda unit: unit == PERCENT)) == 1:
            premise["assumed_percent"] = value_of(use(percents)[0])
        return premise


def days_in(unit: str) -> int:
    length = unit_length(unit)
    return length.years * 365 + length.months * 30 + length.days
