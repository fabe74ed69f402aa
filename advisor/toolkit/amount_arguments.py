"""The user's amounts, rates and costs in a query, as tool arguments."""

from collections import defaultdict
from typing import Any

from advisor.answers.refusals import refusal
from advisor.calendars.iof import OPERATIONS
from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT
from advisor.domain.query import Amount, Number, Span
from advisor.portuguese.currencies import INSTRUMENT_UNITS, currency_name
from advisor.toolkit.outline import Outline

NO_FUTURE_RATE = "Não há cotação de data futura; usei a mais recente."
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


def foreign_amounts(outline: Outline) -> list[Amount]:
    return [amount for amount in outline.query.amounts if amount.currency not in (None, "BRL")]


def side_of(outline: Outline) -> str | None:
    return next((side for side in ("paying", "receiving") if outline.query.asks(side)), None)


def own_side(amount: Amount) -> str | None:
    return {"paid": "paying", "received": "receiving"}.get(amount.role)


def net_of(outline: Outline, steps: list[tuple[int, Amount]], fact: str) -> None:
    """Adds up a variation that each step gives for its amount."""
    facts = defaultdict(list)
    for step, amount in steps:
        facts[own_side(amount) or "either"].append(f"s{step}.{fact}")
    outline.call("net_result", tuple(sorted({step for step, _ in steps})), **facts)


def is_a_list(outline: Outline) -> bool:
    """Several conversions that are wanted together: their total, their mean rate or the best."""
    query = outline.query
    kinds = [number.role.replace("booked", "rate") for number in query.numbers]
    variants = max(*map(kinds.count, ("rate", "spread", "fee")), len(query.periods), 1)
    lines = len(query.amounts) * variants
    return (lines > 1 or "part" in kinds) and query.asks("total", "average_rate", "better_offer")


def sum_arguments(outline: Outline, only: Amount | None = None) -> dict[str, Any]:
    """The quantities and percentages of the amount. A sum that cannot be read is refused."""
    query, found = outline.query, dict[str, Any]()
    query = query.model_copy(update={"amounts": [only]}) if only else query
    roles = {number.role for number in query.numbers}
    # Of several amounts, it is not known which one a quantity is about. And a share beside
    # another sum is most often interest or an instalment, which have rules of their own.
    if (len(query.amounts) > 1 and not is_a_list(outline)) or (
        "share" in roles and bool(roles & {"times", "discount"})
    ):
        outline.gaps += [refusal("arithmetic")] * query.asks("arithmetic")
        return found
    if len(query.amounts) == 1 and (times := outline.take("times")):
        found["times"] = [number.value for number in times]
    if len(query.amounts) == 1:
        own = (None, query.amounts[0].currency)
        if less := [n for n in query.numbers if n.role == "less" and n.unit in own]:
            found["less"] = [number.value for number in less]
            outline.used += less
    for role, unit in (
        ("share", PERCENT),
        ("discount", PERCENT),
        ("markup", PERCENT),
        ("split", None),
    ):
        given = [n for n in query.numbers if n.role == role and (n.unit == PERCENT) == bool(unit)]
        if len(given) == 1:
            found[f"{role}_percent" if unit else role] = given[0].value
            outline.used += given
    has_a_cost = any(n.role in ("fee", "spread", "iof") for n in query.numbers)
    # "E 4 dias?" was taken for a period.
    has_a_length = any(span.grain == "rolling" for span in query.periods)
    if query.asks("arithmetic") and (has_a_length or not (found or has_a_cost)):
        outline.gaps.append(refusal("arithmetic"))
    return found


def cost_arguments(
    outline: Outline, amount: Amount, *, is_each_offers: bool = False
) -> list[dict[str, Any]]:
    """The costs as arguments: once, or for each side if the user's is not known.

    With `is_each_offers`, spreads and fees are left to the offers that they belong to.
    """
    query, costs = outline.query, dict[str, Any]()
    has_own_iof = is_each_offers and offers_differ_in_iof(outline)
    for name in [] if has_own_iof else ["iof"] if is_each_offers else ["spread", "iof"]:
        if stated := [n for n in query.numbers if n.role == name and n.unit in (PERCENT, None)]:
            costs[f"{name}_percent"] = stated[0].value
            outline.used.append(stated[0])
    if (
        len(fees := [n for n in query.numbers if n.role == "fee" and n.unit != PERCENT]) == 1
        and not is_each_offers
    ):
        costs |= {"fee": fees[0].value, "fee_currency": fees[0].unit}
        outline.used += fees
    if "spread" in query.named("cost") and not (
        any(n.role == "spread" for n in query.numbers) or query.asks("my_rate")
    ):
        outline.gaps.append(
            "Não incluí o spread, que varia conforme a operação: informe o percentual."
        )
    operations = [name for name in OPERATIONS if query.asks(name)]
    wants_iof = ("iof" in query.named("cost") or query.asks("card", "iof")) and not has_own_iof
    if wants_iof and "iof_percent" not in costs and len(operations) != 1:
        outline.gaps.append(
            "Não incluí o IOF, que depende da operação: informe o percentual, ou diga se é no "
            "cartão, em espécie, uma remessa ou um recebimento."
        )
    elif wants_iof and "iof_percent" not in costs:
        costs["iof_operation"] = operations[0]
    if has_own_iof:
        return [costs]
    if not (costs or (is_each_offers and any(n.role in ("spread", "fee") for n in query.numbers))):
        return [{}]
    if len(operations) == 1 and amount.role == "amount":
        return [costs | {"side": "paying" if OPERATIONS[operations[0]].is_outflow else "receiving"}]
    if amount.role == "amount":
        outline.assumptions.append("Você não diz se paga ou recebe a moeda; mostro os dois casos.")
        return [costs | {"side": side} for side in ("paying", "receiving")]
    verb, side = ("vende", "receiving") if amount.role == "received" else ("compra", "paying")
    outline.assumptions.append(f"Nos custos, entendi que você {verb} a moeda estrangeira.")
    return [costs | {"side": side}]


def offers_differ_in_iof(outline: Outline) -> bool:
    stated = sum(number.role == "iof" for number in outline.query.numbers)
    return max(stated, len(outline.query.named("operation"))) > 1


def parts_of(outline: Outline) -> tuple[list[tuple[Number, Number | None]], list[Number]]:
    """Each part of the amount with the rate that follows it, and the rates that are left."""
    parts, others = list[tuple[Number, Number | None]](), []
    for number in outline.take("part", "rate", "booked", "budget", "target"):
        if number.role == "part":
            parts.append((number, None))
        elif (
            parts and not parts[-1][1] and (not parts[-1][0].day or parts[-1][0].day == number.day)
        ):
            parts[-1] = (parts[-1][0], number)
        else:
            others.append(number)
    return parts, others


def supposes_a_rate(outline: Outline) -> bool:
    """One rate for one amount, which can be set against the rate that it was booked at."""
    targets = [number for number in outline.query.numbers if number.role in ("target", "rate")]
    has_moves = any(number.role in (*SIGNS, "part") for number in outline.query.numbers)
    return len(targets) == len(outline.query.amounts) == 1 and not has_moves


def own_rates(outline: Outline, amount: Amount, shared: list[Number]) -> list[Number]:
    if any(each.rates for each in outline.query.amounts):
        return amount.rates
    return shared


def own_spans(outline: Outline, amount: Amount) -> list[Span]:
    """Without a period that only says where its day lies: "em 30/12, todos de 2024"."""
    if not any(each.periods for each in outline.query.amounts):
        return outline.query.periods
    return [span for span in amount.periods if span.grain == "day"] or amount.periods
