from datetime import date, timedelta

import pandas as pd

from advisor.errors import NoDataError
from advisor.language.currencies import of_pair
from advisor.language.printing import day
from advisor.market import ecb
from advisor.market.prices import Prices
from advisor.models.run import Request

SOURCES = ("ecb",)


class Market:
    """The one door to prices. Nothing dated after the request's `as_of` comes through it."""

    def __init__(self, history: pd.DataFrame | None = None) -> None:
        self._history = history

    def load(
        self, request: Request, assets: list[str], since: date | None, until: date
    ) -> list[Prices]:
        """Each asset up to `until`, from the last quote before `since`, or all of it for None."""
        if request.source and request.source.lower() not in SOURCES:
            raise NoDataError(
                f"A fonte pedida não está disponível. Fontes disponíveis: {', '.join(SOURCES)}."
            )
        history = ecb.bundled_history() if self._history is None else self._history
        return [_cut(history, asset, since, min(until, request.as_of)) for asset in assets]


def _cut(history: pd.DataFrame, asset: str, since: date | None, until: date) -> Prices:
    whole = ecb.cross_rate(history, asset)
    closes = whole.loc[: pd.Timestamp(until)]
    if closes.empty:
        begins = f": a série do BCE começa em {day(whole.index[0])}" if len(whole) else ""
        raise NoDataError(f"Não há cotação {of_pair(asset)} até {day(until)}{begins}.")
    if since:
        before = closes.loc[: pd.Timestamp(since - timedelta(days=1))]
        closes = closes.iloc[max(len(before) - 1, 0) :]
    return Prices(asset, "ecb", ecb.TITLE, ecb.URL, closes, ecb.CREDIT)
