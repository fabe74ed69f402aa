"""A requested period, laid over the quotes that exist."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from advisor.analytics.series import Quote, Series, at, between, position_on
from advisor.calendars.units import unit_of
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import between_days, day
from advisor.portuguese.units import name_of, within
from advisor.toolkit.arguments import Period
from advisor.toolkit.workbench import Workbench

_NUMBERED = re.compile(r"\dº \w+")


@dataclass(frozen=True)
class Window:
    prices: Prices
    first: date
    last: date
    base: Quote
    """Where a change over the period starts from."""
    phrase: str
    """ "em 2024", "de 01/08/2024 a 15/08/2024"."""
    asked: tuple[date, ...]

    @property
    def inside(self) -> Series:
        return between(self.prices.closes, self.first, self.last)

    @property
    def path(self) -> Series:
        """The quotes inside, led by the base."""
        return between(self.prices.closes, self.base.day, self.last)

    @property
    def final(self) -> Quote:
        return at(self.inside, -1)

    @property
    def label(self) -> str:
        return self.phrase.split(" ", 1)[1]

    @property
    def of_period(self) -> str:
        """ "de 2024", "do 1º trimestre de 2024"."""
        return f"{'do' if self.phrase.startswith('no ') else 'de'} {self.label}"

    @property
    def context(self) -> tuple[str, str]:
        """Of a statement about it: " do dólar", " em 2024"."""
        return f" {of_pair(self.prices.asset)}", f" {self.phrase}"

    @property
    def dates(self) -> dict[str, object]:
        """The date fields of a fact about the quotes inside."""
        return {"start": at(self.inside, 0).day, "end": self.final.day, "asked": self.asked}


def open_windows(
    bench: Workbench,
    assets: list[Asset],
    period: Period,
    *,
    whole_history: bool = False,
    monthly_ok: bool = False,
    only: str | None = None,
) -> list[Window]:
    """The period on each asset. What the data doesn't cover is noted as a gap."""
    if period.start and not period.last_quotes:
        bench.past_day(period.start)
    since = period.start
    if period.last_quotes:
        since = min(period.end, bench.as_of) - timedelta(days=period.last_quotes * 2 + 60)
    loaded = bench.load(
        assets,
        None if whole_history else since,
        period.end,
        monthly_ok=monthly_ok and not period.between_days and not period.last_quotes,
        only=only,
    )
    return [_window(bench, prices, period) for prices in loaded]


def available_windows(bench: Workbench, assets: list[Asset], period: Period) -> list[Window]:
    """As `open_windows`, but an asset with no data is a gap, and the others go on."""
    trial = bench.scratch()
    missing: dict[str, NoDataError] = {}
    try:
        open_windows(trial, assets, period, monthly_ok=True)
    except NoDataError:
        for asset in assets:
            try:
                open_windows(trial, [asset], period, monthly_ok=True)
            except NoDataError as error:
                missing[asset] = error
    bench.gaps += map(str, missing.values())
    # Loaded together again, so that they share a source.
    found = [asset for asset in assets if asset not in missing]
    return open_windows(bench, found, period, monthly_ok=True) if found else []


def _window(bench: Workbench, prices: Prices, period: Period) -> Window:
    closes, name = prices.closes, of_pair(prices.asset)
    first, last = period.start or prices.first_day, min(period.end, bench.as_of)
    if period.last_quotes:
        if len(closes) <= period.last_quotes:
            raise NoDataError(
                f"A série {name} não tem {period.last_quotes} pregões até {day(last)}."
            )
        first = at(closes, -period.last_quotes).day
    if between(closes, first, last).empty:
        raise NoDataError(
            f"Não há cotação {name} {between_days(first, last)}: "
            f"a última antes disso é de {day(prices.last_day)}."
        )
    phrase = _phrase(first, period.end) if last == period.end else None
    if last < period.end:
        bench.limitations.append(
            f"O período pedido ainda não terminou: os valores são o acumulado até {day(last)}."
        )
        if named := _phrase(first, period.end):
            phrase = f"{named} (período em curso, até {day(prices.last_day)})"
    if last - prices.last_day > prices.longest_closure:
        bench.gaps.append(
            f"Os dados {name} param em {day(prices.last_day)}, antes do fim do período."
        )
        last, phrase = prices.last_day, None
    else:
        bench.note_unfetched_days(prices, last)

    position = position_on(closes, first - timedelta(days=0 if period.between_days else 1))
    if position < 0:
        note = f"A série {name} começa em {day(prices.first_day)}, e os cálculos partem dessa data."
        if prices.first_day - first > prices.longest_closure:
            bench.gaps.append(note)
            first, phrase = prices.first_day, None
        else:
            bench.limitations.append(note)
    base = at(closes, max(position, 0))
    if period.between_days:
        phrase = None
        if position >= 0:
            bench.quote_on(prices, first)
    elif first - base.day > 2 * prices.longest_closure:
        first, phrase = at(closes, position + 1).day, None
        base = at(closes, position + 1)
        bench.gaps.append(f"A série {name} tem uma lacuna, e os cálculos partem de {day(first)}.")
    bench.text.names += _NUMBERED.findall(phrase or "")
    phrase = phrase or between_days(first, last)
    return Window(prices, first, last, base, phrase, (first, last, period.end))


def _phrase(first: date, last: date) -> str | None:
    """The name of a whole month, quarter, half or year."""
    unit = unit_of(first, last)
    return within(name_of(unit, first)) if unit and unit not in ("day", "week") else None
