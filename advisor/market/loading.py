"""One asset's prices from one place, cut to what was asked and checked."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import pandas as pd

from advisor.analytics.series import at
from advisor.calendars.business_days import ONE_DAY
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market import checks
from advisor.market.cache import QuoteCache
from advisor.market.prices import Prices
from advisor.market.reference import grave_doubts
from advisor.market.sources.base import PriceSource
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day
from advisor.store.imports import ImportedSeries, Side
from advisor.store.quotes import Range

# How far back a fetch reaches for the last quote before a period.
LOOKBACK = timedelta(days=20)
DAWN = date(1971, 1, 1)
_INVERSE_COLUMNS = {"close": "close", "open": "open", "high": "low", "low": "high", "buy": "buy"}


@dataclass(frozen=True)
class Need:
    since: date | None
    """None: the whole history."""
    until: date
    live: bool
    side: Side = "venda"
    """Of the PTAX."""
    is_one_quote: bool = False
    has_alternatives: bool = False
    """No source was named, so another may serve instead."""


class UnreachableError(NoDataError):
    """The source has the asset, but cannot be reached for it. The message is the cause."""


def quotes_asset(source: PriceSource, asset: Asset) -> bool:
    return bool(source.symbol(asset) or source.symbol(asset.inverse))


def beyond_reach(source: PriceSource, need: Need, today: date) -> str | None:
    """Says so if the source does not go as far back as needed."""
    reach = source.reach(today)
    return f"só tem cotações desde {day(reach)}" if reach >= (need.since or DAWN) else None


def from_source(source: PriceSource, asset: Asset, need: Need, cache: QuoteCache) -> Prices:
    quoted = asset if source.symbol(asset) else asset.inverse
    symbol = source.symbol(quoted) or ""
    first = max(need.since - LOOKBACK if need.since else DAWN, source.reach(cache.today))
    frames, failure, begins = [], None, ""
    if (bundled := source.bundled(symbol)) is not None and len(bundled):
        frames.append(bundled.loc[: pd.Timestamp(need.until)].to_frame("close"))
        first = max(first, at(bundled, -1).day + ONE_DAY)
        begins = f": a série do {source.short_title} começa em {day(at(bundled, 0).day)}"
    if first <= need.until:
        wanted = Range(first, need.until)
        cached = cache.read(source, symbol, wanted, live=need.live, needed_from=need.since)
        frames += [cached.rows] * bool(len(cached.rows))
        failure = cached.failure
    too_old = beyond_reach(source, need, cache.today)

    if not any(map(len, frames)):
        if failure or too_old:
            raise UnreachableError(failure or too_old)
        raise NoDataError(f"Não há cotação {of_pair(asset)} até {day(need.until)}{begins}.")
    prices = from_rows(source, asset, cut(pd.concat(frames), need))
    notes = [f"A fonte {source.short_title} {too_old}."] if too_old else []
    return replace(prices, notes=prices.notes + notes, stopped_by=failure)


def from_rows(source: PriceSource, asset: Asset, rows: pd.DataFrame) -> Prices:
    """`rows` are as the source quotes the asset, which may be the other way round."""
    quoted = asset if source.symbol(asset) else asset.inverse
    notes = source.caveats(quoted) + _row_notes(rows)
    if source.has_prices:
        rows, found = _checked(rows, asset)
        notes += found
    rows = rows if quoted == asset else _inverted(rows)
    extras = rows.filter(["open", "high", "low", "buy"]).dropna(axis="columns", how="all")
    prices = Prices(asset, source.name, source.title, source.url, rows["close"], source.credit)
    return replace(prices, notes=notes, extras=extras)


def from_import(imported: ImportedSeries, asset: Asset, need: Need, as_of: date) -> Prices:
    if imported.asset not in (asset, asset.inverse):
        raise NoDataError(f"O arquivo “{imported.name}” traz {imported.asset}, não {asset}.")
    until, notes = need.until, [f"As cotações vêm do arquivo importado “{imported.name}”."]
    if imported.frequency == "monthly":
        # A month's row is dated its 1st, but is known only when the month ends.
        until = min(until, (as_of + ONE_DAY).replace(day=1) - ONE_DAY)
        notes.append("A série é mensal: cada data representa o mês inteiro.")
    rows = cut(imported.closes.loc[: pd.Timestamp(until)].to_frame("close"), need)
    if rows.empty:
        raise NoDataError(
            f"Não há cotação {of_pair(asset)} até {day(need.until)}: o arquivo "
            f"“{imported.name}” começa em {day(at(imported.closes, 0).day)}."
        )
    closes = rows["close"] if imported.asset == asset else 1 / rows["close"]
    title = f"Arquivo importado “{imported.name}”"
    prices = Prices(asset, imported.name, title, None, closes, "pelo arquivo importado")
    doubts = grave_doubts(rows["close"], Asset(imported.asset), imported.frequency, imported.name)
    notes += [warning for warning in imported.warnings if warning not in "".join(doubts)]
    return replace(prices, frequency=imported.frequency, notes=notes, gaps=doubts)


def cut(rows: pd.DataFrame, need: Need) -> pd.DataFrame:
    """From the last row before `since`."""
    if not need.since:
        return rows
    return rows.iloc[max(int(rows.index.searchsorted(pd.Timestamp(need.since))) - 1, 0) :]


def _row_notes(rows: pd.DataFrame) -> list[str]:
    sentences = {
        "repeated": "A fonte repetiu a data de {}; usei o último valor.",
        "unfinished": "O pregão de {} não tinha terminado: o valor é parcial, não um fechamento.",
    }
    return [
        sentence.format(day(rows.index[rows[flag] == 1][-1]))
        for flag, sentence in sentences.items()
        if flag in rows and (rows[flag] == 1).any()
    ]


def _checked(rows: pd.DataFrame, asset: Asset) -> tuple[pd.DataFrame, list[str]]:
    notes = []
    if len(bad := rows.index[rows["close"] <= 0]):
        notes.append(f"Descartei os valores nulos ou negativos da fonte, como o de {day(bad[-1])}.")
        rows = rows.drop(bad)
    if rows.empty:
        raise NoDataError(f"A fonte só deu valores nulos ou negativos {of_pair(asset)}.")
    return rows, notes + checks.holes(rows["close"], "daily") + checks.jumps(rows["close"])


def _inverted(rows: pd.DataFrame) -> pd.DataFrame:
    return 1 / rows.filter(list(_INVERSE_COLUMNS)).rename(columns=_INVERSE_COLUMNS)
