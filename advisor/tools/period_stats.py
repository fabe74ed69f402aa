from pydantic import Field

from advisor.errors import NoDataError
from advisor.portuguese.currencies import pair_name
from advisor.portuguese.printing import fact_dates, listed, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Period
from advisor.toolkit.measures import MEASURES, Measured, MeasureName, measure
from advisor.toolkit.money_facts import derived
from advisor.toolkit.outline import Outline
from advisor.toolkit.premise import WithPremise, verdict_on
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.units import is_to_date
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import cite, moved
from advisor.toolkit.workbench import Workbench
from advisor.tools import candles

_OVERVIEW = ["change", "max", "min", "mean", "volatility"]
_COMPARISON = ["change", "volatility"]


class PeriodStatsArguments(WithPremise):
    asset: AnyAsset
    period: Period
    measures: list[MeasureName] = Field(min_length=1, max_length=len(MEASURES))
    in_cents: bool = Field(False, description="Dá a variação também em centavos.")


def period_stats(arguments: PeriodStatsArguments, bench: Workbench) -> None:
    asset = arguments.asset
    [window] = open_windows(bench, [asset], arguments.period, monthly_ok=True)
    names = list(dict.fromkeys(arguments.measures))
    bench.reading = f"{listed(MEASURES[n][0].lower() for n in names)} de {asset} {window.phrase}"
    results: dict[MeasureName, Measured] = {}
    for name in names:
        try:
            results[name] = measure(bench, window, name, name)
        except NoDataError as error:
            bench.gaps.append(str(error))
    if not results:
        raise NoDataError(" ".join(bench.gaps))

    title = f"{sentence(pair_name(asset))} {window.phrase}"
    rows = [(MEASURES[name][0], it.fact, fact_dates(it.fact)) for name, it in results.items()]
    bench.table(title, ["Medida", "Valor", "Datas"], rows)
    layers = [
        charts.price_line(window.prices, window.path if "change" in results else window.inside)
    ]
    for name, result in results.items():
        for place, mark in enumerate(result.marks):
            # A drawdown's second mark is its trough.
            layers += charts.callouts([mark], below=name == "min" or place > 0)
    bench.chart(title, [window.prices], layers)
    verdict = verdict_on(arguments, results["change"].fact) if "change" in results else ""
    # The answer to a yes or no comes first.
    for name in sorted(results, key=lambda name: bool(verdict) and name != "change"):
        text = verdict * (name == "change") + f"{sentence(results[name].sentence)}."
        bench.text.say(name, text, *window.context)
    if arguments.in_cents and "change" in results and window.prices.currency == "BRL":
        value, method = (
            (window.final.value - window.base.value) * 100,
            "(cotação final − cotação inicial) × 100",
        )
        cents = derived(
            bench,
            "cents",
            "Variação em centavos",
            value,
            method,
            results["change"].fact,
            unit="centavos",
            kind="change",
        )
        bench.text.say(
            "cents", f"A cotação{''.join(window.context)} {moved(cents)}.", *window.context
        )
    _offer_more(bench, window, "change" in results)


def _offer_more(bench: Workbench, window: Window, has_change: bool) -> None:
    where = "".join(window.context)
    if has_change:
        amount = bench.facts[f"s{bench.call.step.id}.change_amount"]
        text = f"Em dinheiro, a cotação{where} {moved(amount)}."
        bench.text.offer("change_amount", text, *window.context)
    count = bench.count(
        "count", f"Cotações{where}", len(window.inside), window.prices, **window.dates
    )
    noun = "cotação" if count.value == 1 else "cotações"
    bench.text.offer("count", f"A conta usa {cite(count)} {noun}{where}.", *window.context)


def plan(outline: Outline) -> None:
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
    if "change" in names and is_to_date(outline):
        for asset in outline.assets():
            outline.call("to_date", asset=asset, day=max(days, default=outline.today))
        if set(names) == {"change"} or (days and query.asks("overview")):
            return
    has_period = outline.stretches or query.asks("all_time") or len(set(days)) > 1
    is_an_edge = any(span.edge_of for span in query.periods)
    if names and days and not has_period and not is_an_edge:
        # One day has a quote and a change, but no high, low or mean of its own.
        if {"max", "min", "range"} & set(names) and not query.asks("overview"):
            candles.plan(outline)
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
        premise |= {"in_cents": True} if asks("in_cents") else {}
        for asset in assets:
            for period in group:
                outline.call("period_stats", asset=asset, period=period, measures=names, **premise)


TOOL = Tool(
    name="period_stats",
    title="Estatísticas do período",
    description="Medidas de um ativo em um período. Cada medida vira um fato de mesmo nome.",
    arguments=PeriodStatsArguments,
    run=period_stats,
    sample={
        "asset": "USD/BRL",
        "period": {"end": "2025-06-18"},
        "measures": ["change", "mean", "max", "min", "volatility", "drawdown", "range"],
    },
    position=130,
    serves={
        "change": Offer("A variação", "Qual foi a variação {of_asset} {period}?"),
        "mean": Offer("A média", "Qual foi a cotação média {of_asset} {period}?"),
        "max": Offer("A máxima", "Qual foi a máxima {of_asset} {period}?"),
        "min": Offer("A mínima", "Qual foi a mínima {of_asset} {period}?"),
        "volatility": Offer("A volatilidade", "Qual foi a volatilidade {of_asset} {period}?"),
        "drawdown": Offer("O drawdown", "Qual foi o drawdown máximo {of_asset} {period}?"),
        "range": Offer("A amplitude", "Qual foi a amplitude {of_asset} {period}?"),
        "overview": Offer("Um resumo do período", "Resumo {of_asset} {period}"),
    },
    helps_with=("reasons",),
    reads=("period",),
    plan=plan,
)
