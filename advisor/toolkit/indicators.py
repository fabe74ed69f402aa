"""Technical indicators on one day, as facts. Each is computed over the whole history."""

from datetime import date

from advisor.analytics import indicators
from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.analytics.series import Quote, Series, at, change
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, rate_decimals
from advisor.toolkit import charts
from advisor.toolkit.workbench import Workbench

QUOTES_SHOWN = 130


def rsi_zone(rsi: Fact) -> str:
    if OVERSOLD <= rsi.value <= OVERBOUGHT:
        return "na faixa neutra"
    return f"na faixa chamada de {'sobrevenda' if rsi.value < OVERSOLD else 'sobrecompra'}"


class Indicators:
    def __init__(self, bench: Workbench, asset: Asset, asked: date | None) -> None:
        self._bench, self._asked = bench, bench.past_day(asked)
        [self.prices] = bench.load([asset], None, self._asked)
        self._quote = bench.quote_on(self.prices, self._asked)
        self.name, self.day = of_pair(asset), day(self._quote.day)
        self.context = (f" {self.name}", f" em {self.day}")
        self.price = self._record("quote", "Cotação", self.prices.closes, measure="quote")
        self._overlays = {"Cotação": self.prices.closes}
        bench.limitations.append(
            "Indicadores descrevem movimentos passados; não preveem os próximos."
        )

    def average(self, kind: str, length: int) -> tuple[Fact, Fact]:
        """The average, and the quote's distance from it."""
        compute, word = (
            (indicators.sma, "simples") if kind == "sma" else (indicators.ema, "exponencial")
        )
        label = f"Média móvel {word} de {length} pregões"
        self._overlays[label] = values = compute(self.prices.closes, length)
        fact = self._record(
            f"{kind}{length}",
            label,
            values,
            window=length,
            method=f"{kind.upper()}({length}), TA-Lib",
        )
        self._bench.text.names += [
            f"{name} de {length} {unit}"
            for name in ("média", "média móvel", f"média móvel {word}")
            for unit in ("pregões", "dias")
        ]
        distance = Quote(self._quote.day, change(fact.value, self._quote.value))
        label = f"Distância da cotação {self.name} à {label.lower()}"
        return fact, self._bench.rate(
            f"{kind}{length}_distance",
            label,
            self.prices,
            distance,
            unit=PERCENT,
            decimals=2,
            kind="change",
            measure="other",
            method="cotação ÷ média − 1",
        )

    def rsi(self, length: int, *, drawn: bool = True) -> Fact:
        values, label = indicators.rsi(self.prices.closes, length), f"RSI de {length} pregões"
        method = (
            f"RSI({length}) de Wilder, TA-Lib; de 0 a 100, com faixas em {OVERSOLD} e {OVERBOUGHT}"
        )
        self._bench.text.names.append(label)
        if drawn:
            limits = charts.level_marker(OVERSOLD) + charts.level_marker(OVERBOUGHT)
            self._draw(label, {label: values}, "RSI", limits)
        return self._record("rsi", label, values, unit="", decimals=2, window=length, method=method)

    def bollinger(self, length: int) -> list[Fact]:
        """Upper, middle and lower."""
        bands = indicators.bollinger(self.prices.closes, length)
        self._overlays |= {"Banda superior": bands.upper, "Banda inferior": bands.lower}
        method = f"Bollinger({length}, 2 desvios populacionais), TA-Lib"
        return [
            self._record(
                f"bollinger_{name}",
                f"Banda {word} de Bollinger",
                values,
                window=length,
                method=method,
            )
            for name, word, values in zip(
                bands._fields, ("superior", "central", "inferior"), bands, strict=True
            )
        ]

    def macd(self) -> list[Fact]:
        """Line, signal and histogram."""
        parts = indicators.macd(self.prices.closes)
        labels = ("Linha do MACD", "Sinal do MACD", "Histograma do MACD")
        self._draw(
            "MACD", dict(zip(labels[:2], parts[:2], strict=True)), "MACD", charts.level_marker(0)
        )
        decimals = rate_decimals(self._quote.value) + 1
        return [
            self._record(
                f"macd_{name}",
                label,
                values,
                unit="",
                decimals=decimals,
                method="MACD(12, 26, 9), TA-Lib",
            )
            for name, label, values in zip(parts._fields, labels, parts, strict=True)
        ]

    def show(self, facts: list[Fact]) -> None:
        """A table of the facts, and the price under its averages and bands."""
        rows = [(fact.label.removesuffix(f" {self.name}"), fact) for fact in [self.price, *facts]]
        self._bench.table(f"Indicadores {self.name} em {self.day}", ["Indicador", "Valor"], rows)
        if len(self._overlays) > 1:
            self._draw("Cotação e indicadores", self._overlays, charts.price_axis(self.prices), [])

    def _record(self, name: str, label: str, values: Series, **fields: object) -> Fact:
        fields = {"measure": "other", "asked": (self._asked,), **fields}
        return self._bench.rate(name, f"{label} {self.name}", self.prices, at(values, -1), **fields)

    def _draw(
        self, title: str, series: dict[str, Series], axis: str, extra: list[charts.Layer]
    ) -> None:
        recent = {name: values.iloc[-QUOTES_SHOWN:] for name, values in series.items()}
        layers = [charts.lines(recent, axis), *extra]
        self._bench.chart(f"{title} {self.name}", [self.prices], layers)
