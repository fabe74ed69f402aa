"""The user's amounts, rates and costs in a query, as tool arguments."""

from typing import Any

from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT
from advisor.domain.query import Amount, Number
from advisor.portuguese.currencies import INSTRUMENT_UNITS, currency_name
from advisor.toolkit.outline import Outline

SIGNS = {"rise": [1], "fall": [-1], "swing": [1, -1]}


def is_about(number: Number, asset: str) -> bool:
    """A follow-up may have moved the hypothesis to another currency."""
    return not number.of or number.of in asset or (number.is_inherited and number.role in SIGNS)


def money_arguments(asset: str, amount: Amount) -> dict[str, Any]:
    return {"asset": asset, "amount": amount.value, "currency": amount.currency}


def pairs_for(outline: Outline, amount: Amount) -> list[Asset]:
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
        return [Asset(f"{own}/{code}") for code in wanted or ["BRL"]]
    if not (wanted := wanted or [code for code in held if code != own]):
        outline.assumptions.append("A pergunta não cita a outra moeda; usei o dólar.")
    return [Asset(f"{code}/BRL") for code in dict.fromkeys(wanted or ["USD"])]


def cost_arguments(outline: Outline, amount: Amount) -> list[dict[str, Any]]:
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
