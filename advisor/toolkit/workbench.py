"""What a tool works with: prices come in; facts, statements, tables, charts and caveats go out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from threading import Event
from typing import Any

import pandas as pd

from advisor.analytics.series import Quote, at, change, position_on
from advisor.domain.answer import Cell, Chart, Source, Table
from advisor.domain.article import Article
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.plan import Findings
from advisor.domain.program import Program
from advisor.domain.run import StepCall
from advisor.errors import NoDataError
from advisor.market.closing_hours import ECB_MORNING
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, fact_text, rate_decimals
from advisor.sandbox.base import Sandbox
from advisor.sandbox.execution import Execution
from advisor.store.records import artifact_id
from advisor.toolkit import charts
from advisor.toolkit.tape import Tape
from advisor.toolkit.wording import Wording


class Workbench:
    def __init__(
        self,
        call: StepCall,
        tape: Tape,
        sandbox: Callable[[], Sandbox | None],
        cancelled: Event | None = None,
    ) -> None:
        self.call, self.tape = call, tape
        self._sandbox, self._cancelled = sandbox, cancelled
        self.as_of = call.request.as_of
        self.reading = ""
        self.text = Wording(call.step.id)
        self.used: list[Prices] = []
        self.facts: dict[str, Fact] = {}
        self.articles: dict[str, Article] = {}
        self.tables: list[Table] = []
        self.charts: list[Chart] = []
        self.limitations: list[str] = []
        self.gaps: list[str] = []
        self.stdout = ""

    def scratch(self) -> "Workbench":
        """A bench on the same data, whose caveats and sources are thrown away."""
        return Workbench(self.call, self.tape, self._sandbox)

    def load(
        self,
        assets: list[Asset],
        since: date | None,
        until: date,
        *,
        monthly_ok: bool = False,
        latest: bool = False,
        only: str | None = None,
    ) -> list[Prices]:
        """Prices from the last quote before `since` (None: the whole history), from one source."""
        loaded = self.tape.prices(self.call.request, assets, since, until, latest=latest, only=only)
        for prices in loaded:
            if prices.frequency == "monthly" and not monthly_ok:
                raise NoDataError(
                    f"A série “{prices.source}” é mensal, e o cálculo precisa de dados diários."
                )
            self.limitations += prices.notes
            self.gaps += prices.gaps
        self.used += loaded
        return loaded

    def headlines(self, query: str, first: date | None, last: date, count: int) -> list[str]:
        """The ids of the most relevant articles not yet found, oldest first."""
        found = self.tape.news(self.call.request, query, first, last, count + len(self.articles))
        self.limitations += found.notes
        fresh = [article for article in found.articles if article not in self.articles.values()]
        ids = []
        for article in sorted(fresh[:count], key=lambda article: article.published):
            ids.append(f"s{self.call.step.id}.n{len(self.articles) + 1}")
            self.articles[ids[-1]] = article
        return ids

    @property
    def program(self) -> Program:
        assert self.call.program
        return self.call.program

    def execute(self, frames: dict[str, pd.DataFrame], values: dict[str, float]) -> Execution:
        """Run the step's generated code."""
        if not (sandbox := self._sandbox()):
            raise NoDataError("Um cálculo pedia código, e aqui não há ambiente isolado para ele.")
        timeout = self.call.request.settings.code_timeout
        return sandbox.run(self.program, frames, values, timeout, self._cancelled)

    def column(self, prices: Prices, name: str) -> Prices:
        """Another column of the same rows, kept with the analysis like the closes."""
        values = prices.column(name)
        if name == "buy":
            values = replace(values, title=values.title.replace("venda", "compra", 1))
        self.used += [values] * bool(len(values.closes))
        return values

    def past_day(self, asked: date | None) -> date:
        """The day asked for, by default `as_of`."""
        if asked and asked > self.as_of:
            raise NoDataError(
                f"{day(asked)} está no futuro: a data de referência é {day(self.as_of)}, "
                "e não faço previsões."
            )
        return asked or self.as_of

    def quote_on(self, prices: Prices, asked: date) -> Quote:
        """The last quote on or before a day. Says so if it is from another day."""
        position = position_on(prices.closes, asked)
        name = of_pair(prices.asset)
        if position < 0:
            raise NoDataError(
                f"Não há cotação {name} em {day(asked)}: a série começa em {day(prices.first_day)}."
            )
        quote = at(prices.closes, position)
        if asked - quote.day > prices.longest_closure:
            self.gaps.append(
                f"Não tenho a cotação {name} de {day(asked)}: a última disponível antes dessa "
                f"data é de {day(quote.day)}."
            )
        elif quote.day != asked and not self.note_unfetched_days(prices, asked):
            self.limitations.append(
                f"Sem cotação em {day(asked)}, usei a anterior, de {day(quote.day)}."
            )
        return quote

    def note_unfetched_days(self, prices: Prices, until: date) -> bool:
        """Weekdays that could not be fetched must not pass for holidays."""
        later = pd.bdate_range(prices.last_day + timedelta(days=1), until)
        if not (prices.stopped_by and len(later)):
            return False
        self.gaps.append(
            f"Só tenho cotações {of_pair(prices.asset)} até {day(prices.last_day)} "
            f"({prices.stopped_by})."
        )
        return True

    def fact(
        self, name: str, label: str, value: float, method: str, *used: Prices, **fields: Any
    ) -> Fact:
        """Record a value computed from `used`; by default, a percentage."""
        fields = {"label": label, "value": value, "method": method, "unit": PERCENT, **fields}
        if used:
            fields = {
                "asset": " × ".join(dict.fromkeys(prices.asset for prices in used)),
                "source": ", ".join(dict.fromkeys(prices.source for prices in used)),
                "datasets": tuple(artifact_id(prices.packed) for prices in used),
                **fields,
            }
        fact = Fact(id=f"s{self.call.step.id}.{name}", **fields)
        self.facts[fact.id] = fact.model_copy(update={"text": fact_text(fact)})
        return self.facts[fact.id]

    def rate(self, name: str, label: str, prices: Prices, quote: Quote, **fields: Any) -> Fact:
        """Record a value in the asset's price, by default a day's quote."""
        defaults = {"unit": prices.currency, "decimals": rate_decimals(quote.value)}
        defaults |= {"start": quote.day, "end": quote.day, "measure": "quote"}
        method = fields.pop("method", "cotação diária da fonte")
        return self.fact(name, label, quote.value, method, prices, **(defaults | fields))

    def change(
        self, name: str, label: str, prices: Prices, old: Quote, new: Quote, **fields: Any
    ) -> Fact:
        """Record the percentage change between two quotes."""
        defaults = {"kind": "change", "measure": "change", "start": old.day, "end": new.day}
        is_one_move = position_on(prices.closes, new.day) - position_on(prices.closes, old.day) == 1
        if is_one_move and prices.source == "ecb" and "BRL" in prices.asset:
            self.limitations.append(ECB_MORNING)
        value = fields.pop("value", change(old.value, new.value))
        method = fields.pop("method", "cotação final ÷ cotação inicial − 1")
        return self.fact(name, label, value, method, prices, **(defaults | fields))

    def count(self, name: str, label: str, value: int, *used: Prices, **fields: Any) -> Fact:
        method = fields.pop("method", "contagem")
        return self.fact(name, label, value, method, *used, unit="", decimals=0, **fields)

    def chart(self, title: str, used: Sequence[Prices], layers: list[charts.Layer]) -> None:
        self.charts.append(charts.chart(title, used, layers))

    def input(self, fact_id: str) -> Fact:
        for fact in self.call.inputs:
            if fact.id == fact_id:
                return fact
        raise NoDataError("Esta etapa pede um valor que as etapas anteriores não calcularam.")

    def table(self, title: str, columns: list[str], rows: Sequence[Sequence[str | Fact]]) -> None:
        def cell(content: str | Fact) -> Cell:
            if isinstance(content, str):
                return Cell(text=content)
            return Cell(text=content.text, fact_id=content.id)

        cells = [[cell(content) for content in row] for row in rows]
        self.tables.append(Table(title=title, columns=columns, rows=cells))

    def findings(self) -> Findings:
        sources = [
            Source(
                name=prices.source,
                title=prices.title,
                url=prices.url,
                asset=prices.asset,
                start=prices.first_day,
                end=prices.last_day,
                dataset=artifact_id(prices.packed),
            )
            for prices in self.used
        ]
        return Findings(
            reading=self.reading,
            summary=self.text.draft,
            statements=list(self.text.statements.values()),
            names=list(dict.fromkeys(self.text.names)),
            facts=list(self.facts.values()),
            tables=self.tables,
            sources=list(dict.fromkeys(sources)),
            articles=self.articles,
            program=self.call.program,
            limitations=list(dict.fromkeys(self.limitations)),
            gaps=list(dict.fromkeys(self.gaps)),
        )
