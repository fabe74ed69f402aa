from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from advisor.analytics import backtest as strategies
from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD, Holding, Simulation
from advisor.analytics.risk import deepest_drawdown
from advisor.analytics.series import Series, at
from advisor.answers.refusals import refusal
from advisor.domain.fact import PERCENT, Fact
from advisor.market.prices import Prices
from advisor.portuguese.currencies import pair_name
from advisor.portuguese.printing import day
from advisor.toolkit import charts
from advisor.toolkit.arguments import STATED, AnyAsset, Arguments, Period
from advisor.toolkit.money_facts import stated
from advisor.toolkit.outline import Outline
from advisor.toolkit.tables import Figures
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import cite, size
from advisor.toolkit.workbench import Workbench


class BacktestArguments(Arguments):
    asset: AnyAsset
    period: Period
    strategy: Literal["sma_crossover", "rsi_reversal", "bollinger_bounce"]
    fast: int = Field(20, ge=2, le=1000, description="A média curta do cruzamento.")
    slow: int = Field(50, ge=3, le=2000, description="A média longa do cruzamento.")
    length: int | None = Field(None, ge=0, le=1000, description="Pregões do RSI ou das bandas.")
    cost_percent: Annotated[float | None, STATED] = Field(
        None, ge=0, lt=100, description="Custo por operação, em %, só se o usuário deu."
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
        "Estratégia": strategies.simulate(window.path, signal, (arguments.cost_percent or 0) / 100),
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
    _list_holdings(bench, window.prices, runs["Estratégia"].holdings)
    curves = {label: run.equity * 100 - 100 for label, run in runs.items()}
    bench.chart(title, [window.prices], [charts.lines(curves, "Retorno acumulado (%)")])
    bench.limitations += [
        f"Regra simulada: {rule}.",
        "A simulação opera à cotação do dia do sinal, sem juros nem impostos. "
        "Resultado passado não garante resultado futuro.",
    ]
    costs = "sem custos"
    if percent := arguments.cost_percent:
        cost = stated(bench, "cost", "Custo por operação", percent, PERCENT)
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


def _list_holdings(bench: Workbench, prices: Prices, holdings: list[Holding]) -> None:
    figures = Figures(bench, len(holdings), 3, change_method="saída ÷ entrada − 1, sem custos")
    rows = [
        (
            day(entry.day),
            figures.rate(f"entry_{n}", f"Cotação da entrada {n}", prices, entry),
            day(exit.day) + " (em aberto)" * is_open,
            figures.rate(f"exit_{n}", f"Cotação da saída {n}", prices, exit),
            figures.change(
                f"holding_{n}", f"Resultado da posição {n}", prices, entry, exit, measure="other"
            ),
        )
        for n, (entry, exit, is_open) in enumerate(holdings, 1)
    ]
    if rows:
        columns = ["Entrada", "Cotação de entrada", "Saída", "Cotação de saída", "Sem custos"]
        figures.table("Operações da simulação", columns, rows)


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
            f"Sharpe {of}",
            run.sharpe,
            "média ÷ desvio-padrão dos retornos diários × √252, sem taxa livre de risco",
            prices,
            unit="",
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


def plan(outline: Outline) -> None:
    names = outline.query.named("indicator")
    lengths = [int(number.value) for number in outline.take("length")]
    other_levels = {number.value for number in outline.take("level")} - {OVERSOLD, OVERBOUGHT}
    rules: list[dict[str, Any]] = [
        {"strategy": strategy, "length": lengths[0] if lengths else None}
        for name, strategy in (("rsi", "rsi_reversal"), ("bollinger", "bollinger_bounce"))
        if name in names
    ]
    # A 2 only restates the width of the bands.
    own = [length for length in lengths if length != 2]
    if {"ema", "macd"} & set(names) or other_levels or (rules and len(own) > 1):
        outline.gaps.append(refusal("other_rule") + " Só o número de pregões pode mudar.")
        return
    if not rules:
        if len(lengths) % 2:
            outline.gaps.append("Um cruzamento precisa de duas médias, como em “20 e 50”.")
            return
        if not lengths:
            outline.assumptions.append("A pergunta não dá as médias; usei as de 20 e 50 pregões.")
        for pair in zip(lengths[::2] or [20], lengths[1::2] or [50], strict=True):
            rules.append({"strategy": "sma_crossover", "fast": min(pair), "slow": max(pair)})
    costs: list[dict[str, Any]] = [
        {"cost_percent": cost.value} for cost in outline.take("spread", unit="%")
    ]
    for chosen in rules:
        for cost in costs or [{}]:
            outline.over_periods("backtest", **chosen, **cost)


TOOL = Tool(
    name="backtest",
    title="Backtest",
    description="Simula uma estratégia no passado, contra comprar e manter: retorno, Sharpe, "
    "drawdown e operações.",
    arguments=BacktestArguments,
    run=backtest,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}, "strategy": "rsi_reversal"},
    position=210,
    is_heavy=True,
    serves={
        "backtest": Offer(
            "Um cruzamento de médias",
            "Backtest do cruzamento de médias de 20 e 50 {of_asset} {period}",
        )
    },
    reads=("length",),
    plan=plan,
)
