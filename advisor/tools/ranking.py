from itertools import product
from statistics import median, median_low
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from advisor.calendars.units import bounds
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.portuguese.currencies import CODES, ONLINE_ONLY, currency_name, pair_name
from advisor.portuguese.currency_groups import GROUPS
from advisor.portuguese.printing import day, listed, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import Arguments, Currency, Period
from advisor.toolkit.measures import measure
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import by_sign, cite
from advisor.toolkit.workbench import Workbench

# The share of the others that must have gone the same way for a move to be called worldwide.
MOST = 2 / 3
MIN_PEERS = 5
MIXED = "As moedas que só o Yahoo cota fecham em outro horário que as demais."


def _known_group(name: str) -> str:
    if name not in GROUPS:
        raise ValueError(f"use um destes: {', '.join(GROUPS)}")
    return name


class RankingArguments(Arguments):
    group: Annotated[
        str, AfterValidator(_known_group), Field(json_schema_extra={"enum": [*GROUPS]})
    ]
    period: Period
    against: Currency = "USD"
    measure: Literal["change", "volatility"] = "change"
    subjects: list[Currency] = Field([], max_length=12, description="As moedas a situar no grupo.")
    count: int = Field(3, ge=1, le=40, description="Quantas citar em cada ponta.")


def ranking(arguments: RankingArguments, bench: Workbench) -> None:
    group, against = GROUPS[arguments.group], arguments.against
    codes = [code for code in dict.fromkeys([*group.codes, *arguments.subjects]) if code != against]
    windows = _windows(bench, [Asset(f"{code}/{against}") for code in codes], arguments.period)
    facts = {w.prices.asset.base: _measured(bench, w, arguments.measure) for w in windows}
    missing = listed([currency_name(code) for code in codes if code not in facts] or [""])
    if len(facts) < 2:
        raise NoDataError(f"Não há o que ordenar: faltam dados do período para {missing}.")
    ranked = sorted(facts, key=lambda code: -facts[code].value)
    base, final = windows[0].base.day, windows[0].final.day
    when = f"em {day(final)}" if len(windows[0].inside) == 1 else windows[0].phrase
    versus = (
        pair_name(f"{ranked[0]}/{against}").removeprefix(currency_name(ranked[0]))
        or " frente ao real"
    )
    noun = "variação" if arguments.measure == "change" else "volatilidade"
    bench.reading = f"ranking de {noun} das {group.name}{versus} {when}"

    title = f"{sentence(group.name)}{versus}, {when}"
    names = {code: sentence(currency_name(code)[2:]) for code in ranked}
    rows = [(f"{place}º {names[code]}", facts[code]) for place, code in enumerate(ranked, 1)]
    bench.table(f"{title} (base: {day(base)})", ["Moeda", sentence(noun)], rows)
    subjects = [code for code in arguments.subjects or ["BRL"] if code in facts]
    marked = names[subjects[0]] if subjects else ""
    bench.chart(title, bench.used, charts.bars([(names[c], facts[c]) for c in ranked], marked))

    count = bench.count("count", "Moedas no ranking", len(ranked), *bench.used)
    guests = [currency_name(code) for code in ranked if code not in group.codes]
    members = f"moedas (as {group.name} e {', '.join(guests)})" if guests else group.name
    among = f"Entre {cite(count)} {members}{versus}, {when}, "
    best, worst = (
        ("o melhor desempenho", "o pior")
        if noun == "variação"
        else ("a maior volatilidade", "a menor")
    )
    for code in subjects:
        place = bench.count(f"place_{code.lower()}", "Posição", ranked.index(code) + 1, *bench.used)
        back = bench.count(
            f"back_{code.lower()}",
            "Posição, de baixo para cima",
            len(ranked) - ranked.index(code),
            *bench.used,
        )
        text = (
            f"{among}{currency_name(code)} ficou em {cite(place)}º lugar ({cite(back)}º "
            "de baixo para cima)"
        )
        bench.text.say(f"place_{code.lower()}", f"{text}, com {cite(facts[code])}.", among)
    size = min(arguments.count, len(ranked) // 2)
    for name, end, its in (("top", best, ranked[:size]), ("bottom", worst, ranked[::-1][:size])):
        first, *rest = (f"{currency_name(code)} ({cite(facts[code])})" for code in its)
        end = end if name == "top" else f"{end} {best.rpartition(' ')[2]}"
        after = f"; depois {'vem' if len(rest) == 1 else 'vêm'} {listed(rest)}" if rest else ""
        bench.text.say(name, f"{among}quem teve {end} foi {first}{after}.", among)
    if noun == "variação" and subjects:
        bench.text.end_paragraph()
        _tell_breadth(bench, facts, subjects[0], f"{versus}, {when}")
    if missing:
        bench.text.end_paragraph()
        bench.text.say("missing", f"Ficaram de fora, por falta de dados no período: {missing}.")
        bench.gaps += [
            f"Não tenho {currency_name(c)} no período."
            for c in arguments.subjects
            if c in codes and c not in facts
        ]


def _windows(bench: Workbench, assets: list[Asset], period: Period) -> list[Window]:
    """Those that cover the whole period, from one source as far as one has them."""
    usual = [asset for asset in assets if asset.base not in ONLINE_ONLY]
    others = [[asset] for asset in assets if asset not in usual]
    tried = _tried(bench, usual, period) or [w for a in usual for w in _tried(bench, [a], period)]
    tried += [window for alone in others for window in _tried(bench, alone, period)]
    if not tried:
        return []
    first = median_low(window.base.day.toordinal() for window in tried)
    if period.start and not period.last_quotes:
        first = min(first, max(period.start, min(window.base.day for window in tried)).toordinal())
    last = median_low(window.final.day.toordinal() for window in tried)
    whole = {
        window.prices.asset
        for window in tried
        if max(abs(window.base.day.toordinal() - first), last - window.final.day.toordinal())
        <= window.prices.longest_closure.days
        and window.base.day < window.final.day
    }
    groups = [[asset for asset in group if asset in whole] for group in [usual, *others]]
    windows = [w for group in groups if group for w in open_windows(bench, group, period)]
    bench.limitations += [MIXED] * (len({window.prices.source for window in windows}) > 1)
    return windows


def _tried(bench: Workbench, assets: list[Asset], period: Period) -> list[Window]:
    try:
        return open_windows(bench.scratch(), assets, period)
    except NoDataError:
        return []


def _measured(bench: Workbench, window: Window, name: Literal["change", "volatility"]) -> Fact:
    return measure(bench, window, name, f"{name}_{window.prices.asset.base.lower()}").fact


def _tell_breadth(bench: Workbench, facts: dict[str, Fact], code: str, where: str) -> None:
    """Whether the move was the subject's alone."""
    own, others = facts[code], [fact.value for other, fact in facts.items() if other != code]
    way = by_sign(own, "subiram", "caíram", "")
    if len(others) < MIN_PEERS or not way:
        return
    alike = sum(value * own.value > 0 for value in others)
    same = bench.count("alike", f"Outras moedas que {way}", alike, *bench.used)
    peers = bench.count("peers", "Outras moedas", len(others), *bench.used)
    dates = {"start": own.start, "end": own.end, "kind": "change"}
    middle = bench.fact(
        "median",
        "Mediana das outras moedas",
        median(others),
        "mediana das variações",
        *bench.used,
        **dates,
    )
    if alike >= MOST * len(others):
        is_larger = abs(own.value) > 2 * abs(middle.value)
        verdict = "foi geral, mas bem mais forte nessa moeda" if is_larger else "foi geral"
    else:
        verdict = (
            "foi local" if alike <= (1 - MOST) * len(others) else "foi misto, nem local nem geral"
        )
    bench.text.say(
        "breadth",
        f"O movimento d{currency_name(code)}{where}, {verdict}: {cite(same)} das outras "
        f"{cite(peers)} "
        f"moedas também {way}, e a mediana delas foi de {cite(middle)}.",
    )


def plan(outline: Outline) -> None:
    query, today = outline.query, outline.today
    if query.asks("correlation"):
        outline.gaps.append("Só ordeno moedas pela variação ou pela volatilidade.")
        return
    if "table" in outline.measures and query.named("step"):
        outline.gaps.append("Faço o ranking de um período por vez.")
    against = next((code for code in query.against if code in CODES), "USD")
    subjects = [code for code in query.subjects if code in CODES and code not in ("USD", against)]
    days = sorted(outline.named_days)
    periods: list[dict[str, object]] = []
    if len(days) == 1 or not (query.periods or query.asks("all_time")):
        periods += [{"end": max(days, default=today), "last_quotes": 1}]
    if outline.stretches or len(days) > 1 or query.asks("all_time"):
        periods += outline.periods()
    elif not days:
        outline.assumptions.append("A pergunta não dá o período; mostro o dia e o ano.")
        periods.append(dict(zip(("start", "end"), bounds(today, "year"), strict=True)))
    is_of_volatility = "volatility" in outline.measures
    counts = [int(number.value) for number in outline.take("count")]
    for group, period in product(query.named("group") or ["all"], periods):
        if not (is_of_volatility and period.get("last_quotes") == 1):
            outline.call(
                "ranking",
                group=group,
                period=period,
                against=against,
                measure="volatility" if is_of_volatility else "change",
                subjects=subjects,
                count=max(counts, default=3),
            )
    if "quote" in outline.measures:
        outline.on_days("quote")


TOOL = Tool(
    name="ranking",
    title="Ranking de moedas",
    description="Ordena um grupo de moedas pela variação ou volatilidade, e diz se o movimento de "
    "uma foi local ou geral.",
    arguments=RankingArguments,
    run=ranking,
    sample={"group": "all", "against": "USD", "period": {"end": "2025-06-18", "last_quotes": 250}},
    position=142,
    is_heavy=True,
    serves={"ranking": Offer("Entre as emergentes", "Ranking das moedas emergentes {period}")},
    takes_over=("change", "volatility", "overview", "table", "history", "quote"),
    reads=("period",),
    plan=plan,
)
