from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from advisor.analytics import backtest as strategies
from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD, Simulation
from advisor.analytics.risk import deepest_drawdown
from advisor.analytics.series import Series, at
from advisor.language.currencies import pair_name
from advisor.language.printing import day
from advisor.models.fact import Fact
from advisor.tools import charts
from advisor.tools.arguments import STATED, Arguments, Asset, Period
from advisor.tools.money import stated_cost
from advisor.tools.window import Window, open_windows
from advisor.tools.wording import (
    cite,
    size,
)
from advisor.tools.workbench import Tool, Workbench


class BacktestArguments(Arguments):
    asset: Asset
    period: Period
    strategy: Literal["sma_crossover", "rsi_reversal", "bollinger_bounce"]
    fast: int = Field(20, ge=2, le=1000, description="A média curta do cruzamento.")
    slow: int = Field(50, ge=3, le=2000, description="A média longa do cruzamento.")
    length: int = Field(0, ge=0, le=1000, description="Pregões do RSI ou das bandas. 0: o usual.")
    cost_percent: Annotated[float, STATED] = Field(
        0, ge=0, lt=100, description="Custo por operação, em %, só se o usuário deu."
    )

    @model_validator(mode="after")
    def _usable_lengths(self) -> Self:
        if self.fast >= self.slow or self.length == 1:
            raise ValueError("fast deve ser menor que slow, e length não pode ser 1")
        return self


def backtest(arguments: BacktestArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period, whole_history=True)
    name, rule, signal = _strategy(arguments, window.prices.closes)
    bench.reading = f"backtest de {name} em {asset} {window.phrase}"
    if at(signal, 0).day > window.base.day:
        bench.limitations.append(
            f"O indicador só existe a partir de {day(at(signal, 0).day)}; antes disso a "
            "simulação fica fora do mercado."
        )
    runs = {
        "Estratégia": strategies.simulate(window.path, signal, arguments.cost_percent / 100),
        "Comprar e manter": strategies.simulate(window.path, pd.Series(1.0, window.path.index), 0),
    }
    ours = _figures(bench, window, "strategy", f"da estratégia de {name}", rule, runs["Estratégia"])
    held = _figures(
        bench,
        window,
        "hold",
        "de comprar e manter",
        "sempre posicionada, sem custos",
        runs["Comprar e manter"],
    )
    rows = [(title, ours.get(title, "–"), held.get(title, "–")) for title in ours | held]
    title = f"Backtest de {name} em {asset} {window.phrase}"
    bench.table(title, ["Medida", *runs], rows)
    curves = {label: run.equity * 100 - 100 for label, run in runs.items()}
    bench.charts.append(
        charts.chart(title, [window.prices], [charts.lines(curves, "Retorno acumulado (%)")])
    )
    bench.limitations += [
        f"Regra simulada: {rule}.",
        "A simulação opera à cotação do dia do sinal, sem juros nem impostos. "
        "Resultado passado não garante resultado futuro.",
    ]
    costs = "sem custos"
    if percent := arguments.cost_percent:
        cost = stated_cost(bench, "cost", "Custo por operação", percent)
        costs = f"com custo de {cite(cost)} por operação"
    bench.text.names.append(name)
    setting = f"No backtest de {name} com {pair_name(asset)} {window.phrase}, {costs}, "
    own, other = ours["Retorno"], held["Retorno"]
    verdict = (
        "o mesmo" if own.text == other.text else "mais" if own.value > other.value else "menos"
    )
    text = f"a estratégia rendeu {verdict} que comprar e manter: {cite(own)} contra {cite(other)}."
    bench.text.say("return", setting + text, setting)
    text = (
        f"a maior queda da estratégia, de um pico a um vale, foi de {size(ours['Drawdown'])}; "
        f"a de comprar e manter, de {size(held['Drawdown'])}."
    )
    bench.text.say("drawdown", setting + text, setting)
    trades = ours["Operações"]
    text = f"a estratégia fez {cite(trades)} {'operação' if trades.value == 1 else 'operações'}."
    bench.text.say("trades", setting + text, setting)
    if "Sharpe" in ours and "Sharpe" in held:
        text = (
            f"o índice de Sharpe da estratégia foi de {cite(ours['Sharpe'])}; "
            f"o de comprar e manter, de {cite(held['Sharpe'])}."
        )
        bench.text.offer("sharpe", setting + text, setting)


def _strategy(arguments: BacktestArguments, closes: Series) -> tuple[str, str, Series]:
    if arguments.strategy == "sma_crossover":
        fast, slow = arguments.fast, arguments.slow
        rule = f"posicionada enquanto a média simples de {fast} pregões supera a de {slow}"
        name = f"cruzamento de médias de {fast} e {slow} pregões"
        return name, rule, strategies.sma_crossover(closes, fast, slow)
    if arguments.strategy == "rsi_reversal":
        length = arguments.length or 14
        rule = f"entra com o RSI abaixo de {OVERSOLD} e sai com ele acima de {OVERBOUGHT}"
        return (
            f"reversão pelo RSI de {length} pregões",
            rule,
            strategies.rsi_reversal(closes, length),
        )
    length = arguments.length or 20
    rule = "entra abaixo da banda inferior e sai ao alcançar a banda central"
    name = f"repique nas bandas de Bollinger de {length} pregões"
    return name, rule, strategies.bollinger_bounce(closes, length)


def _figures(
    bench: Workbench, window: Window, key: str, of: str, rule: str, run: Simulation
) -> dict[str, Fact]:
    prices, equity = window.prices, run.equity
    figures = {
        "Retorno": bench.change(
            f"{key}_return",
            f"Retorno {of}",
            prices,
            at(equity, 0),
            at(equity, -1),
            asked=window.asked,
            method=f"retornos diários compostos; {rule}",
        ),
        "Drawdown": bench.change(
            f"{key}_drawdown",
            f"Drawdown máximo {of}",
            prices,
            *deepest_drawdown(equity),
            measure="other",
            method="maior queda do patrimônio, de um pico a um vale",
        ),
    }
    if run.sharpe is not None:
        figures["Sharpe"] = bench.fact(
            f"{key}_sharpe",
            prices,
            label=f"Sharpe {of}",
            value=run.sharpe,
            unit="",
            method="média ÷ desvio-padrão dos retornos diários × √252, sem taxa livre de risco",
            **window.dates,
        )
    figures["Operações"] = bench.count(
        f"{key}_trades",
        f"Operações {of}",
        run.trades,
        prices,
        method="entradas mais saídas",
        **window.dates,
    )
    return figures


TOOL = Tool(
    name="backtest",
    action="INDICATOR_CALC",
    title="Backtest",
    description="Simula uma estratégia no passado, contra comprar e manter: retorno, Sharpe, "
    "drawdown e operações.",
    arguments=BacktestArguments,
    run=backtest,
)
