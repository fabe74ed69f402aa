from datetime import UTC, date, datetime, timedelta

import httpx2
import pandas as pd

from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market.sources.base import TIMEOUT, HttpSource, by_day

SERVICES = {
    "demo": "https://api.coingecko.com/api/v3",
    "pro": "https://pro-api.coingecko.com/api/v3",
}
COINS = {"BTC": "bitcoin", "ETH": "ethereum"}
# Asking for one of these is an error, which would pass for an outage.
UNQUOTED = ("COP", "EGP", "ISK", "PEN", "PYG", "RON", "UYU")
# What the free plan and the cheapest paid one serve, less a margin for the time of day.
HISTORY = {"demo": timedelta(days=362), "pro": timedelta(days=727)}


class CoinGecko(HttpSource):
    name = "coingecko"
    short_title = "CoinGecko"
    title = "CoinGecko, preço às 24h UTC"
    url = "https://www.coingecko.com"
    credit = "segundo a CoinGecko"
    is_real_time = True

    def __init__(
        self,
        key: str | None = None,
        plan: str = "demo",
        service: str | None = None,
        timeout: httpx2.Timeout = TIMEOUT,
    ) -> None:
        super().__init__(service or SERVICES[plan], timeout)
        self._plan = plan
        self._headers = {f"x-cg-{plan}-api-key": key} if key else {}

    def symbol(self, asset: Asset) -> str | None:
        coin = COINS.get(asset.base) if asset.quote not in UNQUOTED else None
        return f"{coin}/{asset.quote.lower()}" if coin and asset.quote else None

    def reach(self, today: date) -> date:
        return today - HISTORY[self._plan]

    def settles_after(self, symbol: str) -> timedelta:
        return timedelta(days=2)

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        coin, currency = symbol.split("/")
        # Without `interval`, a short range comes in hours and never has the midnight price.
        days = max((datetime.now(UTC).date() - first).days, 0) + 1
        query = f"vs_currency={currency}&days={days}&interval=daily"
        reply = self._get(f"/coins/{coin}/market_chart?{query}")
        if reply.status_code == 404:
            raise NoDataError("ativo não encontrado")
        # A price stamped at midnight closes the day before.
        closes = {
            datetime.fromtimestamp((stamp - 1) / 1000, UTC).date(): price
            for stamp, price in reply.json()["prices"]
        }
        return by_day(list(closes.items()), "close")
