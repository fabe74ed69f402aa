"""The PTAX from the service and the cache, completed by the files that stand for it."""

from dataclasses import replace

import pandas as pd

from advisor.domain.asset import Asset
from advisor.market.cache import QuoteCache
from advisor.market.loading import (
    DAWN,
    LOOKBACK,
    Need,
    UnreachableError,
    cut,
    from_rows,
    from_source,
)
from advisor.market.prices import Prices
from advisor.market.reference import grave_doubts
from advisor.market.sources.base import PriceSource
from advisor.market.sources.ptax import ptax_days
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, listed, number
from advisor.store.imports import ImportedSeries, Imports, Side
from advisor.store.quotes import Range

_COLUMNS: dict[Side, str] = {"venda": "close", "compra": "buy"}
_MOST_DAYS_LISTED = 5


def from_ptax(
    source: PriceSource, asset: Asset, need: Need, cache: QuoteCache, imports: Imports
) -> Prices:
    """The closes are the side needed. No file enters the cache, so a removal is immediate."""
    quoted = asset if source.symbol(asset) else asset.inverse
    files = imports.standing_for_ptax(quoted)
    if not files:
        return _from_service(source, asset, need, cache)
    symbol = source.symbol(quoted) or ""
    wanted = Range(need.since - LOOKBACK if need.since else DAWN, need.until)
    failure = cache.read(source, symbol, wanted, live=need.live).failure
    served, unfetched = cache.holdings(source, symbol, wanted)
    days = ptax_days(*wanted)
    rows = _completed(served, files, days)
    if need.side == "compra":
        rows = rows.assign(close=rows["buy"], close_file=rows["buy_file"]).drop(columns="buy")
    rows = cut(rows.dropna(subset="close"), need)

    lack = f"nenhum arquivo importado traz a PTAX de {need.side} que falta"
    cause = f"{failure}; {lack}" if failure else lack
    if rows.empty:
        if failure:
            raise UnreachableError(cause)
        return _from_service(source, asset, need, cache)
    # A day that the service was asked for, and has no rate on, is not missing.
    absent = days[days.isin([d for span in unfetched for d in pd.date_range(*span)])]
    absent = absent.difference(pd.DatetimeIndex(rows.index))
    if need.is_one_quote and "buy" in rows and pd.isna(rows["buy"].iloc[-1]):
        # Or an earlier day's buying rate would be shown beside this day's selling rate.
        rows = rows.drop(columns="buy").assign(buy_file=None)
    prices = _crediting(from_rows(source, asset, rows), rows, files)
    return _reporting(prices, absent, need, cause)


def _from_service(source: PriceSource, asset: Asset, need: Need, cache: QuoteCache) -> Prices:
    prices = from_source(source, asset, need, cache)
    return prices.column("buy") if need.side == "compra" else prices


def _completed(
    served: pd.DataFrame, files: list[ImportedSeries], days: pd.DatetimeIndex
) -> pd.DataFrame:
    """Each side of each day from the first that has it. `close_file` and `buy_file` say which."""
    rows = served.reindex(days.union(pd.DatetimeIndex(served.index)))
    rows = rows.assign(close_file=None, buy_file=None)
    for file in files:
        for side, rates in file.ptax.items():
            column = _COLUMNS[side]
            # Only `days`, since a spreadsheet may carry a rate over weekends and holidays.
            offered = rates.reindex(days).reindex(rows.index)
            taken = rows[column].isna() & offered.notna()
            rows.loc[taken, column] = offered[taken]
            rows.loc[taken, f"{column}_file"] = file.name
    return rows


def _crediting(prices: Prices, rows: pd.DataFrame, files: list[ImportedSeries]) -> Prices:
    names, notes, doubts = [], [], []
    for file in files:
        taken = rows.index[(rows["close_file"] == file.name) | (rows["buy_file"] == file.name)]
        if len(taken):
            names.append(f"“{file.name}”")
            notes.append(
                f"A PTAX {of_pair(prices.asset)} de {_days(taken)} vem do arquivo importado "
                f"“{file.name}”, que não conferi com o Banco Central."
            )
            notes += [f"Arquivo “{file.name}”: {warning}" for warning in file.warnings]
            doubts += grave_doubts(rows["close"][taken], Asset(file.asset), "daily", file.name)
    if not names:
        return prices
    share = "" if rows["close_file"].notna().all() else "em parte "
    origin = "do arquivo importado" if len(names) == 1 else "dos arquivos importados"
    title = f"{prices.title} ({share}{origin} {listed(names)})"
    return replace(prices, title=title, notes=notes + prices.notes, gaps=doubts)


def _reporting(prices: Prices, absent: pd.DatetimeIndex, need: Need, cause: str) -> Prices:
    """Absent days are a gap where they are needed, and a limitation where they only border it."""
    known = prices.closes.index
    first = needed_from = pd.Timestamp(need.since or DAWN)
    if not need.since and not need.has_alternatives:
        # A late start of the whole history is a fault only where another source may do better.
        needed_from = known[0]
    if need.is_one_quote:
        # Its day's change needs only the quote before it.
        first = needed_from = max(needed_from, known[-2:][0])
    # Tools report the days after the last quote themselves, from `stopped_by`.
    stopped_by = cause if (absent > known[-1]).any() else None
    absent = absent[(absent < known[-1]) & (absent >= min(first, known[0]))]

    def told(days: pd.DatetimeIndex) -> list[str]:
        name = f"PTAX de {need.side} {of_pair(prices.asset)}"
        lack = "nem o serviço nem os arquivos importados a deram"
        return [f"Falta a {name} de {_days(days)}: {lack}."] if len(days) else []

    notes = prices.notes + told(absent[absent < needed_from])
    return replace(
        prices,
        notes=notes,
        gaps=prices.gaps + told(absent[absent >= needed_from]),
        stopped_by=stopped_by,
    )


def _days(days: "pd.Index[pd.Timestamp]") -> str:
    if len(days) <= _MOST_DAYS_LISTED:
        return listed(map(day, days))
    return f"{number(len(days), 0)} dias entre {day(days[0])} e {day(days[-1])}"
