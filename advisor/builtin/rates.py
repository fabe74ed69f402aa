"""Plans what is asked about rates: quotes, measures of a period, records and levels."""

from datetime import date
from itertools import combinations, product

from advisor.builtin.outline import Outline, as_period, intervals
from advisor.language.currencies import CODES
from advisor.language.periods import ONE_DAY
from advisor.models.query import Span
from advisor.tools.measures import MEASURES

_OVERVIEW = ["change", "max", "min", "mean", "volatility"]
_COMPARISON = ["change", "volatility"]


def quotes(outline: Outline) -> None:
    if outline.query.asks("versus_past"):
        return
    is_alone = len(outline.query.requests) == 1
    named = list(dict.fromkeys([*outline.query.subjects, *outline.query.against]))
    side = outline.direction("more", "less") if outline.query.asks("than") and is_alone else None
    if side and len(named) == 2 and all(code in CODES and code != "BRL" for code in named):
        # "O euro vale mais que o dólar?"
        day = outline.days()[0]
        outline.call("quote", asset="/".join(named), day=day, asks_if_worth=side, yes_or_no=True)
        outline.query.subjects, outline.query.against = named, []
    spans = [span for span in outline.query.periods if span.grain == "day" or is_alone]
    for asset in outline.assets():
        for day in outline.days(spans or outline.stretches):
            premise = outline.premise() if outline.query.asks("change") else {}
            outline.call("quote", asset=asset, day=day, **({} if outline.stretches else premise))
        # "O dólar em julho" has no one rate.
        for span in outline.stretches if is_alone else []:
            period, measures = as_period(span), ["change", "mean", "max", "min"]
            outline.call("period_stats", asset=asset, period=period, measures=measures)


def measures(outline: Outline) -> None:
    query, days = outline.query, outline.named_days
    names: list[str] = [name for name in query.requests if name in MEASURES]
    if query.asks("versus_past", "gain_loss", "event", "event_series", "backtest", "convert"):
        # Those report them in their own terms.
        reported = ["mean", "max", "min"] if query.asks("convert") else list(MEASURES)
        kept = {query.requests[0]} - {"mean", "max", "min"} if query.asks("versus_past") else set()
        if query.asks("event") and any((s.last - s.first).days < 360 for s in outline.stretches):
            kept = {query.requests[0]}
        names = [name for name in names if name not in reported or name in kept]
    if query.asks("reasons") and not query.asks("daily_moves", "event"):
        names.insert(0, "change")
    if query.asks("overview"):
        has_sides = len(outline.assets()) > 1 or len(outline.stretches) > 1
        names += _COMPARISON if has_sides else _OVERVIEW
    has_period = outline.stretches or query.asks("all_time") or len(set(days)) > 1
    is_an_edge = any(span.edge_of for span in query.periods)
    if names and days and not has_period and not is_an_edge:
        # One day has a quote and a change, but no high, low or mean of its own.
        if {"max", "min", "range"} & set(names) and not query.asks("overview"):
            candles(outline)
        outline.on_days("quote", **outline.premise())
        kept = set() if query.asks("overview") else {"volatility", "drawdown"}
        names = [name for name in names if name in kept]
    elif names and ((days and outline.stretches) or (not query.periods and "change" in names)):
        for asset in outline.assets():
            for day in days or [outline.today]:
                premise = outline.premise() if _is_about_today(outline) else {}
                outline.call("quote", asset=asset, day=day, **premise)
    if names:
        _statistics(outline, list(dict.fromkeys(names)))
    extremes = [name for name in names if name in ("max", "min")]
    if extremes and not query.periods and not query.asks("overview"):
        # With no period, "o dólar mais alto" may well mean ever.
        outline.over_periods("period_stats", all_time=True, measures=extremes)


def _is_about_today(outline: Outline) -> bool:
    """With no period and no figure, "o dólar subiu?" gets the day's yes or no."""
    query = outline.query
    is_bare = not (query.periods or query.numbers or query.asks("all_time", "than"))
    return is_bare and query.asks("whether")


def _statistics(outline: Outline, names: list[str]) -> None:
    assets, periods = outline.assets(), outline.periods()
    # The week, the month and the year so far are no rivals.
    are_nested = len({min(period["end"], outline.today) for period in periods}) == 1
    asks = outline.query.asks
    is_a_contest = asks("than") or (
        asks("whether") and asks("up", "down") and "change" not in names
    )
    asks_of_each = asks("whether") and not is_a_contest
    for group in [[period] for period in periods] if are_nested else [periods]:
        if len(assets) * len(group) > 1 and not asks_of_each:
            outline.call(
                "compare",
                assets=assets,
                periods=group,
                measures=names,
                lowest_first=outline.query.asks("down"),
                yes_or_no=is_a_contest,
            )
            continue
        premise = outline.premise() if "change" in names and not _is_about_today(outline) else {}
        for asset in assets:
            for period in group:
                outline.call("period_stats", asset=asset, period=period, measures=names, **premise)


def versus_past(outline: Outline) -> None:
    query, today = outline.query, outline.today
    if query.asks("record_since") and not query.asks("mean", "max", "min", "than"):
        return
    past = [span for span in query.periods if span.first < today]
    references = [name for name in ("max", "min", "mean") if query.asks(name)] or ["mean"]
    if not past and not query.asks("all_time", "max", "min", "mean"):
        past = [Span(today - ONE_DAY, today, "between_days")]
    periods = [
        as_period(Span(span.first, span.first) if span.grain == "between_days" else span)
        for span in past
    ]
    for asset, reference in product(outline.assets(), references):
        for period in periods or outline.periods(all_time=reference != "mean"):
            args = {"reference": reference, **outline.premise()}
            outline.call("versus_past", asset=asset, period=period, **args)
        ends = sorted({span.last for span in query.periods})
        if len(ends) == 2 and ends[1] < today:
            # Two past dates may be meant against each other.
            outline.call(
                "period_stats", asset=asset, period=intervals(ends)[0], measures=["change"]
            )


def history(outline: Outline) -> None:
    outline.over_periods("prices")
    outline.assumptions.append("Todas as cotações do período estão no relatório em xlsx.")


def candles(outline: Outline) -> None:
    if "ptax" in outline.query.named("source") and outline.query.asks("candles"):
        outline.gaps.append("Da PTAX, só leio o boletim de fechamento.")
        outline.offers.append("quote")
        return
    if outline.stretches:
        outline.over_periods("candles")
        return
    for asset in outline.assets():
        for day in outline.days()[:1] if outline.query.asks("change") else outline.days():
            outline.call("candles", asset=asset, period={"start": day, "end": day})
            # Bars come only from Yahoo; a quote may be had without it.
            outline.call("quote", asset=asset, day=day)


def record_since(outline: Outline) -> None:
    direction = outline.direction("highest", "lowest")
    starts = [span.first for span in outline.stretches if not span.quotes and span.first > date.min]
    asked = {"yes_or_no": outline.query.asks("whether"), "since": min(starts, default=None)}
    for asset in outline.assets():
        for day in outline.named_days or outline.days()[-1:]:
            # After "yuan por dólar", it is not clear which of the two is "mais fraco".
            is_clear = direction and (asset.endswith("/BRL") or not outline.query.is_follow_up)
            for each in [direction] if is_clear else ["highest", "lowest"]:
                outline.call("record_since", asset=asset, day=day, direction=each, **asked)


def levels(outline: Outline) -> None:
    found = outline.take("level", "rate", "target")
    if not found:
        outline.gaps.append("Acima ou abaixo de qual cotação? Dê o nível, como em “R$ 6”.")
    side, days = outline.direction("above", "below"), outline.named_days
    if outline.query.asks("now") and not outline.query.periods:
        days = [outline.today]
    for level, each in product(found, [side] if side else ["above", "below"]):
        is_yes_or_no = bool(side) and outline.query.asks("whether")
        args = {"level": level.value, "side": each, "yes_or_no": is_yes_or_no}
        if len(days) == 1 and not outline.stretches:
            for asset in outline.assets():
                period = {"end": days[0], "last_quotes": 1}
                outline.call("level_crossing", asset=asset, period=period, **args)
        else:
            outline.over_periods("level_crossing", all_time=True, **args)


def daily_moves(outline: Outline) -> None:
    counts = [int(number.value) for number in outline.take("count")]
    direction = outline.direction("rise", "fall") or "both"
    outline.over_periods("daily_moves", direction=direction, count=max(counts, default=5))


def correlations(outline: Outline) -> None:
    query = outline.query
    if len(query.subjects) < 2:
        # "A correlação do dólar com o euro" prices neither in the other.
        query.subjects, query.against = [*query.subjects, *query.against], []
    assets = outline.assets()
    if len(assets) < 2:
        outline.gaps.append("Uma correlação precisa de dois ativos com dados, como dólar e euro.")
    for first, second in combinations(assets, 2):
        for period in outline.periods():
            outline.call("correlation", asset=first, other_asset=second, period=period)


def interest(outline: Outline) -> None:
    rates = outline.query.named("official_rate")
    if not rates:
        outline.gaps.append(
            "Você quer a Selic, o CDI ou o IPCA? De juros e inflação, só tenho esses."
        )
    for rate in rates:
        for period in outline.periods() if outline.stretches else []:
            start, end = period.get("start"), period["end"]
            outline.call("official_rate", rate=rate, start=start, end=end)
            # "A Selic em 2024" may mean the target, as the period began and ended.
            for day in filter(None, [start, min(end, outline.today)] * (rate == "SELIC")):
                outline.call("official_rate", rate=rate, end=day)
        for day in [] if outline.stretches else outline.days():
            outline.call("official_rate", rate=rate, end=day)
