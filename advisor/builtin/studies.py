"""Plans indicators, backtests, event studies and the search for news."""

from datetime import timedelta
from typing import Any

from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.builtin.outline import Outline, Period, as_period
from advisor.language.periods import days_in, rolling
from advisor.language.printing import day, quotes
from advisor.market.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, named_events
from advisor.models.plan import Step
from advisor.models.query import Number
from advisor.tools.event_study import ANY_DATE
from advisor.understanding.requests import refusal

DEFAULT_WINDOW = 5
# More events of one kind than this are studied together.
MAX_SINGLE_STUDIES = 3
# Numbers that only restate how an indicator is defined here.
_FIXED = {"macd": (12, 26, 9), "bollinger": (2,)}


def indicators(outline: Outline) -> None:
    query = outline.query
    names, lengths = query.named("indicator"), outline.take("length")
    if lengths and not names:
        names = ["sma"]
    if not names:
        outline.on_days("technical_summary")
    levels = {number.value for number in outline.take("level")}
    usual_level = OVERBOUGHT if query.asks("up") else OVERSOLD
    is_plain = len(names) == 1 and len(lengths) < 2 and levels <= {usual_level}
    side = outline.direction("above", "below") if query.asks("whether") and is_plain else None
    for name in names:
        # Beside an average, a length is the average's unless it was written next to the other.
        own = [n for n in lengths if n.of in (name, None) and n.value not in _FIXED.get(name, ())]
        # To the tool 0 means "the usual"; a typed 0 is as invalid as 1.
        for length in [max(_in_quotes(outline, n), 1) for n in own] or [0]:
            outline.on_days("indicator", indicator=name, length=length, asks_if=side)


def backtests(outline: Outline) -> None:
    names = outline.query.named("indicator")
    lengths = [int(number.value) for number in outline.take("length")]
    other_levels = {number.value for number in outline.take("level")} - {OVERSOLD, OVERBOUGHT}
    strategies: list[dict[str, Any]] = [
        {"strategy": strategy, "length": lengths[0] if lengths else 0}
        for name, strategy in (("rsi", "rsi_reversal"), ("bollinger", "bollinger_bounce"))
        if name in names
    ]
    own = [length for length in lengths if length not in _FIXED["bollinger"]]
    if {"ema", "macd"} & set(names) or other_levels or (strategies and len(own) > 1):
        outline.gaps.append(refusal("other_rule") + " Só o número de pregões pode mudar.")
        return
    if not strategies:
        if len(lengths) % 2:
            outline.gaps.append("Um cruzamento precisa de duas médias, como em “20 e 50”.")
            return
        if not lengths:
            outline.assumptions.append("A pergunta não dá as médias; usei as de 20 e 50 pregões.")
        for pair in zip(lengths[::2] or [20], lengths[1::2] or [50], strict=True):
            strategies.append({"strategy": "sma_crossover", "fast": min(pair), "slow": max(pair)})
    costs: list[dict[str, Any]] = [
        {"cost_percent": cost.value} for cost in outline.take("spread", unit="%")
    ]
    for chosen in strategies:
        for cost in costs or [{}]:
            outline.over_periods("backtest", **chosen, **cost)


def events(outline: Outline) -> None:
    query, assets = outline.query, outline.assets()
    windows = {_in_quotes(outline, length) for length in outline.take("length")}
    windows |= {5 if "semana" in w else 21 if "m" in w[0] else 1 for w in query.named("window")}
    # A specific name absorbs a vague one: "a eleição ... o 1º turno".
    names = sorted(query.named("event"), key=lambda name: ("+" in name, " " not in name))
    kinds = [set(name.split()[0].split("+")) for name in names]
    names = [name for n, name in enumerate(names) if not any(kinds[n] & k for k in kinds[:n])]
    single = [CalendarEvent(first, ANY_DATE, "") for first in outline.named_days if not names]
    if not (names or single):
        unknown = [part.text for part in query.unread if part.kind == "unknown_event"]
        outline.gaps.append(refusal("unknown_event", unknown))
        query.requests = [each for each in query.requests if each not in ("event", "event_series")]
    for name in names:
        found = _events(outline, name)
        if len(found) <= (1 if query.asks("event_series") else MAX_SINGLE_STUDIES):
            single += found
            continue
        for kind in dict.fromkeys(event.kind for event in found):
            bounds = {"kind": kind, "start": found[0].day, "end": found[-1].day}
            for asset in assets:
                for window in sorted(windows) or [DEFAULT_WINDOW]:
                    outline.call("event_series", asset=asset, window=window, **bounds)
    # Every study reports the next quote too.
    for window in sorted(windows - {1}) or sorted(windows) or [DEFAULT_WINDOW]:
        for event in dict.fromkeys(single):
            for asset in assets:
                args = {"kind": event.kind, "day": event.day, **outline.premise()}
                outline.call("event_study", asset=asset, window=window, **args)


def _events(outline: Outline, name: str) -> list[CalendarEvent]:
    known, today = named_events(name), outline.today
    missing = f"O calendário, que termina em {day(CALENDAR_ENDS)}, não traz " + " nem ".join(
        KIND_NAMES[kind] for kind in name.split()[0].split("+")
    )
    if not outline.query.periods:
        past = [event for event in known if event.day < today]
        if not past:
            outline.gaps.append(f"{missing} antes de {day(today)}.")
        elif len(past) > 1 and not outline.query.asks("event_series"):
            outline.assumptions.append(
                f"A pergunta não dá a data; usei o evento mais recente: {past[-1].name}, "
                f"em {day(past[-1].day)}."
            )
            return past[-1:]
        return past
    found = []
    is_alone = len(outline.query.named("event")) == 1
    for span in outline.query.periods:
        inside = [event for event in known if span.first <= event.day <= span.last]
        found += [event for event in inside if event.day <= today] or inside[:1]
        if not inside and is_alone and span.grain == "day":
            outline.assumptions.append(
                f"{missing} em {day(span.first)}; estudei a data que você deu."
            )
            found.append(CalendarEvent(span.first, ANY_DATE, ""))
        elif not inside and is_alone:
            outline.gaps.append(f"{missing} de {day(span.first)} a {day(span.last)}.")
    if not found and not is_alone:
        outline.gaps.append(f"{missing} no período pedido.")
    return sorted(found)


def _in_quotes(outline: Outline, length: Number) -> int:
    days = days_in(length.unit) if length.unit and length.unit.islower() else 1
    size = int(length.value) * (
        1 if days == 1 else round(days * 5 / 7) if days < 30 else days // 30 * 21
    )
    if days > 1:
        outline.assumptions.append(f"Li “{length.text}” como {quotes(size)}.")
    return size


def headlines(outline: Outline) -> None:
    query, periods = outline.query, [as_period(span) for span in outline.query.periods]
    # The last month holds only chance matches for an event of another time.
    if not periods and set(query.named("event")) - {"copom", "fomc"}:
        periods = [{"end": outline.today}]
    elif not periods:
        outline.assumptions.append("A pergunta não dá o período; procurei no último mês.")
        periods = [as_period(rolling(1, "mes", end=outline.today))]
    for period in periods:
        outline.call("news", query=query.topic or "dólar câmbio", period=period, essential=True)


def reasons(outline: Outline) -> None:
    """The news around each move that the other steps measure."""
    measured = [step for step in outline.steps if step.tool != "quote"] or outline.steps
    for step in list(measured):
        side = step.args.get("direction") if step.tool == "daily_moves" else None
        days = {"direction": side} if side in ("rise", "fall") else {}
        for asset, period in _moves(step):
            outline.call("news_on_moves", asset=asset, period=period, essential=True, **days)


def _moves(step: Step) -> list[tuple[str, Period]]:
    args = step.args
    match step.tool:
        case "period_stats" | "daily_moves" | "exchange_variation":
            return [(args["asset"], args["period"])]
        case "compare":
            return [(asset, period) for asset in args["assets"] for period in args["periods"]]
        case "quote":
            return [(args["asset"], {"end": args["day"], "last_quotes": 1})]
        case "event_study":
            end = args["day"] + timedelta(days=args["window"] * 7 // 5)
            return [(args["asset"], {"start": args["day"], "end": end, "between_days": True})]
    return []
