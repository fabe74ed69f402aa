from collections import defaultdict
from collections.abc import Callable
from datetime import date
from itertools import product
from statistics import fmean, median
from typing import Literal, NamedTuple

from babel.dates import get_day_names, get_month_names
from pydantic import Field

from advisor.analytics.stretches import Stretch
from advisor.calendars.units import Unit, bounds
from advisor.domain.fact import Fact
from advisor.domain.query import Span
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import LOCALE, sentence
from advisor.portuguese.units import WORDS
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.outline import Outline, as_period
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.units import is_cut_short, stretches_of
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench

NO_PROMISE = (
    "É o que houve nesta amostra, e diferenças assim podem ser só acaso: nada "
    "garante que se repitam."
)
_ELECTION = ("anos de eleição presidencial no Brasil", "outros anos")


class _Season(NamedTuple):
    unit: Unit
    around: Unit | None
    """The unit whose mean rate tells whether a season is cheap."""
    title: str
    preposition: str
    names: list[str]
    of: Callable[[date], int]


_SEASONS = {
    "weekday": _Season(
        "day",
        "week",
        "Dia",
        "na",
        [get_day_names(locale=LOCALE)[n] for n in range(7)],
        date.weekday,
    ),
    "month": _Season(
        "month",
        "year",
        "Mês",
        "em",
        [get_month_names(locale=LOCALE)[n] for n in range(1, 13)],
        lambda day: day.month - 1,
    ),
    # Since 1994, Brazil has elected its president every fourth year.
    "election_year": _Season(
        "year", None, "Anos", "nos", [*_ELECTION], lambda day: int(day.year % 4 != 2)
    ),
}


class SeasonalityArguments(Arguments):
    asset: AnyAsset
    period: Period = Field(description="A amostra.")
    by: Literal["weekday", "month", "election_year"]
    only_election_years: bool = False
    only: list[int] = Field([], max_length=12, description="Os citados: 1 é janeiro, ou segunda.")


class _Row(NamedTuple):
    name: str
    cases: Fact
    rises: Fact
    falls: Fact
    mean: Fact
    median: Fact


def seasonality(arguments: SeasonalityArguments, bench: Workbench) -> None:
    asset, season = arguments.asset, _SEASONS[arguments.by]
    [window] = open_windows(bench, [asset], arguments.period)
    bench.reading = f"padrão de {asset} por {season.title.lower()}, {window.phrase}"
    groups: dict[int, list[Stretch]] = defaultdict(list)
    for stretch in stretches_of(window, season.unit):
        is_whole = (
            stretch.has_base and stretch.first >= window.first and not is_cut_short(stretch, window)
        )
        is_whole &= not (arguments.only_election_years and stretch.first.year % 4 != 2)
        groups[season.of(stretch.first)] += [stretch] * is_whole
    rows = {n: _row(bench, window, season, n, its) for n, its in sorted(groups.items()) if its}
    if len(rows) < 2:
        raise NoDataError("O período é curto demais para procurar um padrão.")
    levels = _levels(bench, window, season, groups)
    columns = [season.title, "Casos", "Altas", "Quedas", "Variação média", "Mediana"]
    columns += [
        f"Cotação contra a média d{WORDS[a].ending} {WORDS[a].one}"
        for a in filter(None, [season.around])
    ]
    table = [
        [sentence(row.name), *row[1:], *([levels.get(n, "–")] if season.around else [])]
        for n, row in rows.items()
    ]
    title = f"Variação {WORDS[season.unit].adjective} {of_pair(asset)}, {window.phrase}"
    bench.table(title, columns, table)
    bench.chart(
        f"{title}: média",
        [window.prices],
        charts.bars([(sentence(r.name), r.mean) for r in rows.values()]),
    )

    sample = (
        f"Na amostra {window.phrase}{', só em anos de eleição' * arguments.only_election_years}, "
    )
    by_mean = sorted(rows, key=lambda n: -rows[n].mean.value)
    asked = [n - 1 for n in arguments.only if n - 1 in rows] if season.around else list(rows)
    ends = (
        {by_mean[0]: ", a maior de todas", by_mean[-1]: ", a menor de todas"}
        if season.around
        else {}
    )
    for n in dict.fromkeys([*asked, *ends]):
        row = rows[n]
        where = f"{season.preposition} {row.name}"
        text = (
            f"{sample}{where}, {pair_name(asset)} subiu em {cite(row.rises)} de {cite(row.cases)} "
            f"casos, e a variação média foi de {cite(row.mean)}{ends.get(n, '')}."
        )
        bench.text.say(f"season_{n}", text, sample)
    if len(levels) > 1 and season.around:
        cheap, dear = (
            min(levels, key=lambda n: levels[n].value),
            max(levels, key=lambda n: levels[n].value),
        )
        words = WORDS[season.around]
        text = (
            f"{sample}a cotação {of_pair(asset)} foi mais baixa {season.preposition} "
            f"{season.names[cheap]}, "
            f"{apart(levels[cheap])} da média d{words.ending} {words.one}, e mais alta "
            f"{season.preposition} {season.names[dear]}, {apart(levels[dear])}."
        )
        bench.text.say("levels", text, sample)
        bench.limitations.append(
            f"A distância da média d{words.ending} {words.one} inclui a tendência da amostra, e "
            "pode ter sinal contrário ao da variação."
        )
    bench.text.say("no_promise", NO_PROMISE)


def _row(bench: Workbench, window: Window, season: _Season, n: int, cases: list[Stretch]) -> _Row:
    name, prices, changes = season.names[n], window.prices, [case.change for case in cases]
    dates = {"start": cases[0].base.day, "end": cases[-1].final.day}
    tallies = (
        ("cases", "Casos", len(cases)),
        ("rises", "Altas", sum(c > 0 for c in changes)),
        ("falls", "Quedas", sum(c < 0 for c in changes)),
    )
    cases_, rises, falls = (
        bench.count(f"{key}_{n}", f"{label}: {name}", count, prices, **dates)
        for key, label, count in tallies
    )
    mean, middle = (
        bench.fact(
            f"{key}_{n}",
            f"Variação {word}: {name}",
            value,
            f"{word} das variações",
            prices,
            kind="change",
            decimals=2 + (season.unit == "day"),
            **dates,
        )
        for key, word, value in (
            ("mean", "média", fmean(changes)),
            ("median", "mediana", median(changes)),
        )
    )
    return _Row(name, cases_, rises, falls, mean, middle)


def _levels(
    bench: Workbench, window: Window, season: _Season, groups: dict[int, list[Stretch]]
) -> dict[int, Fact]:
    """How far each season's rate lay from the mean of its week or year."""
    if not (around := season.around):
        return {}
    means = {s.first: _mean(s) for s in stretches_of(window, around)}
    method = f"média de: cotação ÷ média d{WORDS[around].ending} {WORDS[around].one} − 1"
    return {
        n: bench.fact(
            f"level_{n}",
            f"Cotação contra a média: {season.names[n]}",
            fmean(_mean(case) / means[bounds(case.first, around)[0]] * 100 - 100 for case in cases),
            method,
            window.prices,
            kind="change",
            decimals=2 + (season.unit == "day"),
            **window.dates,
        )
        for n, cases in groups.items()
        if cases
    }


def _mean(stretch: Stretch) -> float:
    return fmean(quote.value for quote in stretch.quotes)


def plan(outline: Outline) -> None:
    query, today = outline.query, outline.today
    seasons = [name.split() for name in query.named("season")]
    kinds = list(dict.fromkeys(kind for kind, *_ in seasons))
    if "day_of_month" in kinds or not kinds or "us_election" in query.named("event"):
        outline.gaps.append(
            "Só procuro padrões por dia da semana, por mês e em anos de eleição "
            "presidencial no Brasil."
        )
        return
    # "Em outubro" names a season, and no sample.
    samples = [s for s in outline.stretches if s.has_year and (s.last - s.first).days > 80]
    years = [int(n.value) for n in outline.take("length", "number", "count") if n.unit != "%"]
    is_crossed = "election_year" in kinds and len(kinds) > 1
    kinds = [kind for kind in kinds if not (is_crossed and kind == "election_year")]
    for kind, asset in product(kinds, outline.assets()):
        fitting = [s for s in samples if kind == "weekday" or (s.last - s.first).days > 366]
        first = min((span.first for span in fitting), default=date.min)
        first = date(max(today.year - years[0], 1900), today.month, 1) if years else first
        if kind == "month" and fitting and all(span.grain == "rolling" for span in fitting):
            first = first.replace(day=1)
        period = as_period(Span(first, max((span.last for span in fitting), default=today)))
        only = [int(rest[0]) for each, *rest in seasons if each == kind and rest]
        outline.call(
            "seasonality",
            asset=asset,
            period=period,
            by=kind,
            only=only,
            only_election_years=is_crossed,
        )


TOOL = Tool(
    name="seasonality",
    title="Sazonalidade",
    description="O que costumou acontecer em cada dia da semana, mês ou ano de eleição.",
    arguments=SeasonalityArguments,
    run=seasonality,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}, "by": "month"},
    position=176,
    is_heavy=True,
    serves={
        "seasonality": Offer(
            "O padrão de cada mês", "Em que meses a cotação {of_asset} costuma subir?"
        )
    },
    takes_over=("change", "mean", "min", "max", "quote", "table", "event", "event_series"),
    plan=plan,
)
