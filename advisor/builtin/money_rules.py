"""Reads amounts, costs and hypotheses: conversion, exchange variation and "what if"."""

import re
from typing import Any

from advisor.builtin.clauses import Clause, amount_of, use, value_of
from advisor.builtin.reading import Reading
from advisor.builtin.scanner import CUES, Token
from advisor.language.currencies import CODES, INSTRUMENT_UNITS, currency_name
from advisor.language.directions import DIRECTION
from advisor.language.text import words
from advisor.market.feeds import inverse
from advisor.models.fact import PERCENT

_INTRODUCES_A_RATE = re.compile(r"\b(?:a|para|pra|bater|(?:cotacao|taxa|cambio) de|to|at) $")
_FEE_OR_STEP = re.compile(
    r"\b(?:(?:tarifa|taxa|custo|comissao)(?: fixa)? de|sub(?:ir|isse)|ca(?:ir|isse)) $"
)
# No currency that people ask about by its price costs more reais than this.
HIGHEST_RATE = 20
_FALLS = words(r"ca(?:ir|isse|ia)|falls?|drops?")


def is_money(unit: str | None) -> bool:
    return unit in CODES


def plan_money(clause: Clause, reading: Reading) -> bool:
    """Plan what the clause asks about amounts or hypotheses, if anything."""
    rates = _stated_rates(clause, reading)
    amounts = use(
        [t for t in clause.figures(is_money) if t not in rates and _is_amount(t, reading)]
    )
    costs = _costs(clause, reading) if amounts else {}
    if costs:
        costs["side"] = _side(amounts[0], reading)
    percents = clause.figures(lambda unit: unit == PERCENT)
    if clause.says("what_if") and (percents or rates):
        _scenarios(clause, reading, amounts, use(percents), use(rates))
        if costs:
            reading.gaps.append("Não somo spread nem IOF a uma hipótese; pergunte em separado.")
        return True
    if clause.says("what_if") and (clause.says("change") or clause.figures(is_money)):
        reading.gaps.append("Dê a hipótese em % ou como cotação: “se subir 5%”, “se for a R$ 6”.")
        use(clause.tokens)
        return True
    if (
        amounts
        and reading.hints("would_be_worth")
        and len(clause.of("span")) > 1
        and amounts[0].value.unit == "BRL"
    ):
        reading.gaps.append(
            "Não calculo ida e volta; converta na primeira data e pergunte de novo."
        )
    for amount in amounts:
        for asset in _pairs(clause, reading, amount.value.unit):
            money = {"amount": amount_of(amount), "currency": amount.value.unit}
            if rates:
                for rate in use(rates):
                    reading.call(
                        "convert", asset=asset, stated_rate=value_of(rate), **money, **costs
                    )
            else:
                _convert(clause, reading, asset, money, costs)
    return bool(amounts)


def _is_amount(figure: Token, reading: Reading) -> bool:
    """Not a fee, a step or a price: "tarifa de R$ 20", "subir R$ 0,50", "esteve a R$ 4"."""
    before = reading.text[: figure.start]
    is_price = before.endswith(" a ") and amount_of(figure) < HIGHEST_RATE
    return not (is_price or _FEE_OR_STEP.search(before))


def _convert(
    clause: Clause, reading: Reading, asset: str, money: dict[str, Any], costs: dict[str, Any]
) -> None:
    held = asset if asset.startswith(money["currency"]) else inverse(asset)
    compares = reading.hints("dearer_or_cheaper")
    is_interval = len({token.value.first for token in clause.days}) == 2 or any(
        token.value.grain == "between_days" for token in clause.stretches
    )
    if not compares and (levels := clause.asks("mean", "max", "min")):
        for period in reading.periods(clause):
            names = list(dict.fromkeys(token.value for token in levels))
            step = reading.call("period_stats", asset=asset, period=period, measures=names)
            for name in names:
                reading.call(
                    "convert",
                    (step,),
                    asset=asset,
                    rate_fact=f"s{step}.{name}",
                    **money,
                    **costs,
                )
    elif not costs and len(clause.days) == 1 and reading.hints("profit"):
        clause.asks("change")
        since = {
            "start": clause.take("span")[0].value.first,
            "end": reading.today,
            "between_days": True,
        }
        reading.call("exchange_variation", asset=held, amount=money["amount"], period=since)
    elif not costs and (is_interval or (clause.has_period and (compares or clause.says("change")))):
        clause.asks("change", "max", "min")
        for period in reading.periods(clause):
            reading.call("exchange_variation", asset=held, amount=money["amount"], period=period)
    else:
        for day in reading.days(clause):
            reading.call("convert", asset=asset, day=day, **money, **costs)


def _pairs(clause: Clause, reading: Reading, currency: str) -> list[str]:
    """The pairs that convert an amount in `currency`, priced in reais where reais take part."""
    named = [token.value.code for token in clause.take("currency")]
    named += [code for token in clause.take("pair") for code in token.value.split("/")]
    others = [code for code in dict.fromkeys(named) if code != currency]
    if instruments := [code for code in others if code in INSTRUMENT_UNITS]:
        reading.gaps.append(
            f"Só converto entre moedas, e {currency_name(instruments[0])} não é uma."
        )
        return []
    if not others and currency == "BRL":
        reading.assumptions.append("A pergunta não cita a outra moeda; usei o dólar.")
        others = ["USD"]
    return [
        f"{code}/BRL" if currency == "BRL" else f"{currency}/{code}" for code in others or ["BRL"]
    ]


def _stated_rates(clause: Clause, reading: Reading) -> list[Token]:
    """Figures given as a price: "com o dólar a R$ 5,50"."""
    figures = clause.figures(lambda unit: unit in (None, "BRL"))
    has_other_use = len(clause.figures(is_money)) > 1 or clause.says("what_if")
    return [
        token
        for token in figures
        if _INTRODUCES_A_RATE.search(reading.text[: token.start])
        and (has_other_use or (not token.value.unit and clause.figures(is_money)))
    ]


def _costs(clause: Clause, reading: Reading) -> dict[str, Any]:
    """Each cost word takes the nearest percentage; "spread" and "IOF" choose first."""
    costs: dict[str, Any] = {}
    named = clause.take("cost")
    pairs = [
        (word, percent)
        for word in named
        for percent in clause.figures(lambda unit: unit == PERCENT)
        if not re.search(r",| e |\+", _between(word, percent, reading))
        and len(_between(word, percent, reading)) < 30
    ]
    pairs.sort(
        key=lambda pair: (
            pair[0].text.lower() != pair[0].value,
            len(_between(pair[0], pair[1], reading)),
        )
    )
    for word, percent in pairs:
        if not percent.used and f"{word.value}_percent" not in costs:
            costs[f"{word.value}_percent"] = value_of(use([percent])[0])
    for word in named:
        waived = re.search(r"\b(?:sem|nem) $", reading.text[: word.start])
        if word.text.lower() == word.value and f"{word.value}_percent" not in costs and not waived:
            reading.gaps.append(
                f"Não incluí o {word.text}: informe o percentual, que varia conforme a operação."
            )
    return costs


def _between(first: Token, second: Token, reading: Reading) -> str:
    return reading.text[min(first.end, second.end) : max(first.start, second.start)]


def _side(amount: Token, reading: Reading) -> str:
    """Whether the user pays for the foreign currency or receives it, by the nearest verb."""
    verbs = [
        (m.start(), side)
        for side in ("paying", "receiving")
        for m in CUES[side].finditer(reading.text)
    ]
    before = max((verb for verb in verbs if verb[0] < amount.start), default=None)
    side = (before or min(verbs, default=(0, "receiving")))[1]
    if amount.value.unit == "BRL" and not re.search(r"receb\w+ $", reading.text[: amount.start]):
        # Reais that are not received are spent on the other currency.
        side = "paying"
    verb = "compra" if side == "paying" else "vende"
    reading.assumptions.append(f"Nos custos, entendi que você {verb} a moeda estrangeira.")
    return side


def _scenarios(
    clause: Clause,
    reading: Reading,
    amounts: list[Token],
    percents: list[Token],
    rates: list[Token],
) -> None:
    clause.asks("change", "crossing")
    hypotheses = [{"target_rate": value_of(rate)} for rate in rates]
    for percent in percents:
        hypotheses += [{"change_percent": s * value_of(percent)} for s in _signs(percent, reading)]
    held = {token.value.unit: token for token in amounts}
    subjects = reading.assets(clause) if clause.of("pair", "currency") or not held else []
    if (
        held
        and not any(not t.value.is_counterpart for t in clause.of("currency"))
        and not clause.of("pair")
    ):
        subjects = [pair for code in held for pair in _pairs(clause, reading, code)]
    for amount in amounts:
        # The hypothesis is about another currency than the amount's.
        amount.used = any(asset.startswith(amount.value.unit) for asset in subjects)
    for asset in subjects:
        values = [amount_of(token) for token in amounts if asset.startswith(token.value.unit)]
        for day in reading.days(clause):
            for hypothesis in hypotheses:
                for value in values or [0]:
                    reading.call("scenario", asset=asset, amount=value, day=day, **hypothesis)


def _signs(percent: Token, reading: Reading) -> list[int]:
    """By its own sign, "5% de queda", "subir ou cair 5%", or the last verb before it."""
    if percent.value.sign:
        return [percent.value.sign]
    before = reading.text[: percent.start]
    moves = sorted([*DIRECTION.finditer(before), *_FALLS.finditer(before)], key=re.Match.start)
    if reading.text.startswith(" de ", percent.end) and (
        after := DIRECTION.match(reading.text, percent.end + 4)
    ):
        moves = [after]
    if " ou " in before[-20:] and len({move.lastgroup == "up" for move in moves}) > 1:
        return [1, -1]
    return [1 if not moves or moves[-1].lastgroup == "up" else -1]
