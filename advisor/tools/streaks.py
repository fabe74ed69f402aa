from dataclasses import replace

from pydantic import Field

from advisor.analytics.series import between
from advisor.analytics.stretches import Streak, streaks
from advisor.calendars.units import Unit
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import between_days, day, sentence
from advisor.portuguese.units import WORDS
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.units import asked_unit, is_cut_short, stretches_of
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

_WAYS = {1: "alta", -1: "queda"}
LISTED = 3
# The chart shows this many units before the last streak.
LEAD = 20


class StreaksArguments(Arguments):
    asset: AnyAsset
    period: Period = Field(description="Onde procurar as maiores. A atual é a do seu fim.")
    unit: Unit = "day"
    at_least: int | None = Field(None, ge=1, le=999, description="Conta as desse tamanho ou mais.")


def tell_streaks(arguments: StreaksArguments, bench: Workbench) -> None:
    asset, unit = arguments.asset, arguments.unit
    [window] = open_windows(bench, [asset], arguments.period, whole_history=True)
    bench.reading = (
        f"sequências de altas e quedas de {asset}, por {WORDS[unit].one}, {window.phrase}"
    )
    history = stretches_of(replace(window, first=window.prices.first_day), unit)
    ever, inside = streaks(history), streaks(stretches_of(window, unit))
    if not inside:
        raise NoDataError("Uma sequência exige ao menos duas cotações.")
    teller = _Teller(bench, window, unit)
    is_current = window.last == bench.as_of or not arguments.period.start
    if is_current:
        teller.last(ever)
        bench.text.end_paragraph()
    rows = [row for sign in _WAYS for row in teller.longest(inside, sign, arguments.at_least)]
    title = f"Maiores sequências {of_pair(asset)} {window.phrase}"
    bench.table(title, ["Sequência", sentence(WORDS[unit].many), "Acumulado"], rows)
    shown = ever[-1] if is_current else max(inside, key=lambda streak: streak.length)
    first = (
        history[max(len(history) - shown.length - LEAD, 0)].base.day
        if is_current
        else window.base.day
    )
    layers = [charts.price_line(window.prices, between(window.prices.closes, first, window.last))]
    start, end = shown.ends
    layers += charts.callouts([(start, "Início")], below=shown.sign > 0)
    layers += charts.callouts(
        [(end, f"{shown.length} {WORDS[unit].counted(shown.length)}")], below=shown.sign < 0
    )
    which = "última" if is_current else "maior"
    bench.chart(f"A {which} sequência {of_pair(asset)}", [window.prices], layers)
    if is_cut_short(history[-1], window):
        words = WORDS[unit]
        bench.limitations.append(
            f"{words.ending.upper()} últim{words.ending} {words.one} ainda pode mudar de sentido."
        )


class _Teller:
    def __init__(self, bench: Workbench, window: Window, unit: Unit) -> None:
        self._bench, self._window, self._words = bench, window, WORDS[unit]

    def _facts(self, name: str, streak: Streak) -> tuple[Fact, Fact]:
        prices, (old, new) = self._window.prices, streak.ends
        label = f"{sentence(self._words.many)} na sequência"
        length = self._bench.count(name, label, streak.length, prices, start=old.day, end=new.day)
        return length, self._bench.change(
            f"{name}_change", "Variação na sequência", prices, old, new
        )

    def _in_words(self, name: str, streak: Streak) -> str:
        length, change = self._facts(name, streak)
        words = self._words
        run = words.one if streak.length == 1 else f"{words.many} seguid{words.ending}s"
        way = f" de {_WAYS[streak.sign]}" * name.endswith(("current", "before"))
        return f"{cite(length)} {run}{way}, {_dates(streak)}, com {cite(change)} no total"

    def last(self, ever: list[Streak]) -> None:
        *earlier, last = ever
        subject, say = pair_name(self._window.prices.asset), self._bench.text.say
        until = f"Até {day(last.ends[1].day)}, {subject}"
        if not last.sign:
            say("current", f"{until} ficou estável, sem sequência em curso.")
        else:
            say("current", f"{until} somava {self._in_words('current', last)}.")
        if earlier and earlier[-1].sign and (last.length == 1 or not last.sign):
            say("before", f"Antes disso, {subject} teve {self._in_words('before', earlier[-1])}.")
        elif last.sign:
            rivals = [
                each for each in earlier if each.sign == last.sign and each.length >= last.length
            ]
            text = (
                f"A série, que começa em {day(self._window.prices.first_day)}, não tem "
                "outra tão longa"
            )
            if rivals:
                text = (
                    "A última sequência igual ou mais longa foi de "
                    f"{self._in_words('rival', rivals[-1])}"
                )
            say("rival", f"{text}.")

    def longest(
        self, found: list[Streak], sign: int, at_least: int | None
    ) -> list[tuple[str, Fact, Fact]]:
        bench, window, way = self._bench, self._window, _WAYS[sign]
        # Of two that are as long, the later comes first.
        own = sorted((s for s in reversed(found) if s.sign == sign), key=lambda s: -s.length)
        where = "".join(window.context)
        text = f"Não houve {way}{where}"
        if own:
            text = f"A maior sequência de {way}s{where} foi de {self._in_words(f'{way}_1', own[0])}"
            text += " (houve outra igual antes)" * (len(own) > 1 and own[1].length == own[0].length)
        bench.text.say(way, f"{text}.", *window.context)
        if at_least:
            long = [streak for streak in found if streak.sign == sign and streak.length >= at_least]
            count = bench.count(
                f"{way}_count", f"Sequências de {way}s", len(long), window.prices, **window.dates
            )
            text = (
                f"As sequências de {way}s{where} com {at_least} "
                f"{self._words.counted(at_least)} ou mais foram {cite(count)}."
            )
            text += f" A última foi de {self._in_words(f'{way}_last', long[-1])}." if long else ""
            bench.text.say(f"{way}_count", text, *window.context)
        return [
            (f"{sentence(way)}, {_dates(streak)}", *self._facts(f"{way}_{place}", streak))
            for place, streak in enumerate(own[:LISTED], 1)
        ]


def _dates(streak: Streak) -> str:
    return between_days(streak.stretches[0].quotes[0].day, streak.ends[1].day)


def plan(outline: Outline) -> None:
    if outline.query.asks("level"):
        return  # The days in a row beyond a level are told with it.
    sizes = [int(number.value) for number in outline.take("number", "length", "count")]
    asked = {
        "unit": asked_unit(outline, "unit", "step") or "day",
        "at_least": min(sizes, default=None),
    }
    outline.over_periods("streaks", all_time=True, **asked)


TOOL = Tool(
    name="streaks",
    title="Sequências",
    description="Altas ou quedas seguidas: a sequência atual, desde quando não havia outra "
    "igual, e "
    "as maiores de um período.",
    arguments=StreaksArguments,
    run=tell_streaks,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}, "at_least": 5},
    position=172,
    is_heavy=True,
    serves={
        "streak": Offer(
            "A sequência atual", "Há quantos pregões seguidos a cotação {of_asset} sobe ou cai?"
        )
    },
    takes_over=("window_moves",),
    reads=("length",),
    plan=plan,
)
