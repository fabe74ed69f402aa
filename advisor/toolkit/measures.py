"""The statistics of one asset over one period, each as a fact and a sentence."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from advisor.analytics import series
from advisor.analytics.risk import deepest_drawdown
from advisor.analytics.series import Quote
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day
from advisor.toolkit.window import Window
from advisor.toolkit.wording import (
    asset_moved,
    cite,
    size,
)
from advisor.toolkit.workbench import Workbench

MeasureName = Literal["change", "mean", "max", "min", "volatility", "drawdown", "range"]
VOLATILITY_METHOD = "desvio-padrão amostral dos retornos logarítmicos diários × √252"


@dataclass(frozen=True)
class Measured:
    fact: Fact
    sentence: str
    """It names its subject and its period in the words of the window's context."""
    marks: list[tuple[Quote, str]] = field(default_factory=list)
    """Points to call out on the chart."""


@dataclass(frozen=True)
class Subject:
    bench: Workbench
    window: Window
    name: str
    """The fact's name; its companions add a suffix."""
    label: str

    @property
    def where(self) -> str:
        return "".join(self.window.context)

    @property
    def asset(self) -> Asset:
        return self.window.prices.asset


def _change(subject: Subject) -> Measured:
    bench, window, prices = subject.bench, subject.window, subject.window.prices
    old, new, name = window.base, window.final, subject.name
    fact = bench.change(name, subject.label, prices, old, new, asked=window.asked)
    label = f"Cotação {of_pair(subject.asset)}"
    first = bench.rate(f"{name}_from", f"{label} de partida", prices, old)
    last = bench.rate(f"{name}_to", f"{label} no fim do período", prices, new)
    bench.rate(
        f"{name}_amount",
        f"{subject.label}, em moeda",
        prices,
        Quote(new.day, new.value - old.value),
        decimals=last.decimals,
        kind="change",
        measure="change",
        start=old.day,
        asked=window.asked,
        method="cotação final − cotação inicial",
    )
    # A period known only by its days is said once, by the days of its quotes.
    when = "" if window.phrase.startswith("de ") else f" {window.phrase}"
    path = f"de {cite(first)} em {day(old.day)} para {cite(last)} em {day(new.day)}"
    if old.day == new.day:
        path = f"pois só há uma cotação: {cite(last)}, em {day(new.day)}"
    return Measured(fact, f"{asset_moved(subject.asset, fact)}{when}, {path}")


def _mean(subject: Subject) -> Measured:
    window = subject.window
    fact = subject.bench.rate(
        subject.name,
        subject.label,
        window.prices,
        Quote(window.final.day, float(window.inside.mean())),
        measure="mean",
        method=f"média simples das {len(window.inside)} cotações do período",
        **window.dates,
    )
    return Measured(fact, f"a cotação média{subject.where} foi de {cite(fact)}")


def _extreme(measure: Literal["max", "min"], subject: Subject) -> Measured:
    window, word = subject.window, "máxima" if measure == "max" else "mínima"
    quote = (series.highest if measure == "max" else series.lowest)(window.inside)
    fact = subject.bench.rate(
        subject.name,
        subject.label,
        window.prices,
        quote,
        measure=measure,
        method=f"{word} entre as cotações do período, não intradiária",
    )
    text = f"a {word}{subject.where} foi de {cite(fact)}"
    return Measured(fact, f"{text}, em {day(quote.day)}", [(quote, fact.text)])


def _volatility(subject: Subject) -> Measured:
    window = subject.window
    returns = series.between(series.log_returns(window.prices.closes), window.first, window.last)
    fact = subject.bench.fact(
        subject.name,
        subject.label,
        series.volatility(returns),
        VOLATILITY_METHOD,
        window.prices,
        measure="volatility",
        **window.dates,
    )
    return Measured(fact, f"a volatilidade anualizada{subject.where} foi de {cite(fact)}")


def _drawdown(subject: Subject) -> Measured:
    bench, window, prices = subject.bench, subject.window, subject.window.prices
    peak, trough = deepest_drawdown(window.inside)
    method = "menor valor de cotação ÷ máxima anterior − 1, dentro do período"
    fact = bench.change(
        subject.name, subject.label, prices, peak, trough, measure="other", method=method
    )
    text = f"a maior queda{subject.where}, de um pico a um vale (drawdown), foi de {size(fact)}"
    if peak == trough:
        return Measured(fact, text)
    high = bench.rate(f"{subject.name}_peak", "Pico do drawdown", prices, peak)
    low = bench.rate(f"{subject.name}_trough", "Vale do drawdown", prices, trough)
    return Measured(
        fact,
        f"{text}: de {cite(high)} em {day(peak.day)} para {cite(low)} em {day(trough.day)}",
        [(peak, f"Pico: {high.text}"), (trough, f"Vale: {low.text}")],
    )


def _range(subject: Subject) -> Measured:
    window = subject.window
    width = Quote(window.final.day, float(window.inside.max() - window.inside.min()))
    fact = subject.bench.rate(
        subject.name,
        subject.label,
        window.prices,
        width,
        measure="other",
        method="máxima − mínima",
        **window.dates,
    )
    return Measured(fact, f"a amplitude{subject.where}, da mínima à máxima, foi de {cite(fact)}")


MEASURES: dict[MeasureName, tuple[str, Callable[[Subject], Measured]]] = {
    "change": ("Variação", _change),
    "mean": ("Média", _mean),
    "max": ("Máxima", partial(_extreme, "max")),
    "min": ("Mínima", partial(_extreme, "min")),
    "volatility": ("Volatilidade", _volatility),
    "drawdown": ("Drawdown", _drawdown),
    "range": ("Amplitude", _range),
}


def measure(bench: Workbench, window: Window, name: MeasureName, fact_name: str) -> Measured:
    title, compute = MEASURES[name]
    if window.prices.frequency == "monthly" and name in ("volatility", "drawdown"):
        raise NoDataError(f"{title}: a série é mensal, e essa medida precisa de cotações diárias.")
    label = f"{title} {of_pair(window.prices.asset)} {window.phrase}"
    return compute(Subject(bench, window, fact_name, label))
