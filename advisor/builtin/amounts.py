"""Plans what is asked about the user's amounts: conversion, exchange variation and "what if"."""

from typing import Any

from advisor.builtin.outline import Outline, as_period, intervals
from advisor.builtin.rates import quotes
from advisor.language.currencies import INSTRUMENT_UNITS, currency_name
from advisor.market.feeds import inverse
from advisor.models.fact import PERCENT
from advisor.models.query import Amount, Number
from advisor.understanding.requests import refusal

_SIGNS = {"rise": [1], "fall": [-1], "swing": [1, -1]}


def conversions(outline: Outline) -> None:
    query = outline.query
    if not query.amounts:
        if not (query.subjects or query.asks("quote")):
            outline.gaps.append("Qual valor você quer converter?")
        quotes(outline)
    rates = outline.take("rate", "booked", "budget", *["target"] * (not query.asks("scenario")))
    paired_rates = any(amount.rates for amount in query.amounts)
    paired_days = any(amount.periods for amount in query.amounts)
    references = [name for name in query.requests if name in ("mean", "max", "min")]
    foreign = {amount.currency for amount in query.amounts} - {"BRL"}
    if len(foreign) > 1 and not paired_rates and any(not rate.of for rate in rates):
        outline.gaps.append(refusal("unpaired"))
        return
    for amount in query.amounts:
        own_rates = amount.rates if paired_rates else rates
        spans = amount.periods if paired_days else query.periods
        if any(span.first > outline.today for span in spans):
            outline.assumptions.append("Não há cotação de data futura; usei a mais recente.")
        spans = [span for span in spans if span.first <= outline.today]
        for asset in _pairs(outline, amount):
            bases: list[tuple[tuple[int, ...], dict[str, Any]]] = []
            bases += [((), {"stated_rate": n.value}) for n in own_rates if _is_of(n, asset)]
            periods = [as_period(span) for span in spans if span.grain != "day"]
            for period in (periods if paired_days else outline.periods()) if references else []:
                step = outline.call("period_stats", asset=asset, period=period, measures=references)
                bases += [((step,), {"rate_fact": f"s{step}.{name}"}) for name in references]
            dated = [span for span in spans if span.grain == "day" or not references]
            is_beside = references and (dated or references != ["mean"])
            if not bases or is_beside or query.asks("gain_loss"):
                bases += [((), {"day": day}) for day in outline.days(dated)]
            for after, basis in bases:
                for costs in _costs(outline, amount):
                    outline.call("convert", after, **_money(asset, amount), **basis, **costs)


def compare_amounts(outline: Outline) -> None:
    query = outline.query
    if not query.has_two_plain_amounts:
        outline.gaps.append(refusal("better_offer"))
        conversions(outline)
        return
    first, second = query.amounts
    # "Passa de um milhão de dólares?" is asked in dollars.
    is_a_limit = query.asks("whether") and "BRL" not in (first.currency, second.currency)
    outline.call(
        "compare_amounts",
        amount=first.value,
        currency=first.currency,
        other_amount=second.value,
        other_currency=second.currency,
        in_currency=next(iter(query.against), second.currency if is_a_limit else "BRL"),
        day=min(outline.days()[0], outline.today),
    )
    if is_a_limit and not query.against:
        conversions(outline)


def gain_or_loss(outline: Outline) -> None:
    query, days = outline.query, sorted(set(outline.named_days))
    if outline.take("rate", "booked", "budget") or (
        any(a.periods for a in query.amounts) and (len(days) <= len(query.amounts))
    ):
        outline.gaps.append(
            "Ainda não calculo ganho ou perda a partir de uma taxa sua, nem entre valores "
            "diferentes. Mostro as conversões, sem a diferença."
        )
        conversions(outline)
        return
    if not any(span.first < outline.today for span in query.periods):
        outline.gaps.append("Entre quais datas? Dê o dia inicial, e o final se não for hoje.")
        outline.offers.append("gain_loss")
        return
    if not query.amounts:
        outline.assumptions.append("A pergunta não dá um valor; mostro a variação da cotação.")
    amounts: list[Amount | None] = [*query.amounts]
    for amount in amounts or [None]:
        spans = (amount and amount.periods) or query.periods
        periods = [as_period(span) for span in spans if span.grain != "day"]
        days = sorted({span.first for span in spans if span.grain == "day"})
        if len(days) > 1 or (days and not periods):
            periods += intervals(days if len(days) > 1 else [days[0], outline.today])
        for period in periods:
            for asset in _pairs(outline, amount) if amount else outline.assets():
                if not amount:
                    outline.call("period_stats", asset=asset, period=period, measures=["change"])
                    continue
                held = asset if asset.startswith(str(amount.currency)) else inverse(asset)
                outline.call("exchange_variation", asset=held, amount=amount.value, period=period)
    if any(amount.currency == "BRL" for amount in query.amounts):
        outline.gaps.append("Não calculo ida e volta: mostro quanto os reais valiam em cada data.")


def scenarios(outline: Outline) -> None:
    query = outline.query
    targets = outline.take("target", "level") or outline.take("rate")
    hypotheses = [(rate, {"target_rate": rate.value}) for rate in targets]
    for move in outline.take(*_SIGNS, unit=PERCENT):
        hypotheses += [(move, {"change_percent": sign * move.value}) for sign in _SIGNS[move.role]]
    if not hypotheses:
        outline.gaps.append("Dê a hipótese em % ou como cotação: “se subir 5%”, “se for a R$ 6”.")
    days = [day for day in outline.named_days if day <= outline.today] or [outline.today]
    held: list[tuple[str, Amount | None]] = [
        (asset, amount) for amount in query.amounts for asset in _pairs(outline, amount)
    ]
    if held and "BRL" in query.subjects and any(n.role in _SIGNS for n, _ in hypotheses):
        outline.gaps.append("Dê a hipótese sobre a moeda do valor, como em “se o dólar subir 10%”.")
        return
    for asset, amount in held or [(asset, None) for asset in outline.assets()]:
        value = amount.value if amount and asset.startswith(str(amount.currency)) else 0
        own = [hypothesis for number, hypothesis in hypotheses if _is_of(number, asset)]
        if hypotheses and not own:
            outline.gaps.append(f"A hipótese não é sobre {currency_name(asset[:3])}.")
        for hypothesis in own:
            step = outline.call("scenario", asset=asset, amount=value, day=days[0], **hypothesis)
            for costs in _costs(outline, amount) if amount else []:
                if amount and (costs or not value):
                    rate = {"rate_fact": f"s{step}.new_rate"}
                    outline.call("convert", (step,), **_money(asset, amount), **rate, **costs)


def _is_of(number: Number, asset: str) -> bool:
    """A follow-up may have moved the hypothesis to another currency."""
    return not number.of or number.of in asset or (number.is_inherited and number.role in _SIGNS)


def _money(asset: str, amount: Amount) -> dict[str, Any]:
    return {"asset": asset, "amount": amount.value, "currency": amount.currency}


def _pairs(outline: Outline, amount: Amount) -> list[str]:
    """The pairs that convert an amount, priced in reais where reais take part."""
    query, own = outline.query, amount.currency
    if not own:
        return []
    named = [code for each in query.subjects for code in each.split("/")]
    held = [str(other.currency) for other in query.amounts]
    # Beside another request, a currency that is named may be that request's subject.
    if own != "BRL" and not query.asks("quote", "change"):
        named = [code for code in named if code not in held]
    elif own != "BRL":
        named = []
    wanted = [code for code in query.against if code != own] or [c for c in named if c != own]
    if instruments := [code for code in wanted if code in INSTRUMENT_UNITS]:
        outline.gaps.append(
            f"Só converto entre moedas, e {currency_name(instruments[0])} não é uma."
        )
        return []
    if own != "BRL":
        return [f"{own}/{code}" for code in wanted or ["BRL"]]
    if not (wanted := wanted or [code for code in held if code != own]):
        outline.assumptions.append("A pergunta não cita a outra moeda; usei o dólar.")
    return [f"{code}/BRL" for code in dict.fromkeys(wanted or ["USD"])]


def _costs(outline: Outline, amount: Amount) -> list[dict[str, Any]]:
    """The costs as arguments: once, or for each side if the user's is not known."""
    query, costs = outline.query, {}
    for name, title in (("spread", "spread"), ("iof", "IOF")):
        if stated := [n for n in query.numbers if n.role == name and n.unit in (PERCENT, None)]:
            costs[f"{name}_percent"] = stated[0].value
            outline.used.append(stated[0])
        elif name in query.named("cost") or (name == "iof" and query.asks("card")):
            outline.gaps.append(
                f"Não incluí o {title}, que varia conforme a operação: informe o percentual."
            )
    if not costs:
        return [{}]
    if amount.role == "amount" and amount.currency != "BRL" and not query.asks("card"):
        outline.assumptions.append("Você não diz se paga ou recebe a moeda; mostro os dois casos.")
        return [costs | {"side": side} for side in ("paying", "receiving")]
    verb, side = ("vende", "receiving") if amount.role == "received" else ("compra", "paying")
    outline.assumptions.append(f"Nos custos, entendi que você {verb} a moeda estrangeira.")
    return [costs | {"side": side}]
