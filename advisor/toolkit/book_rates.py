"""The market's rates for a book's rows: one load for each currency, however many rows."""

from bisect import bisect_right
from datetime import date
from typing import NamedTuple

from advisor.book.closing import Rate
from advisor.domain.asset import Asset
from advisor.domain.book import Item
from advisor.errors import NoDataError
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, rate_decimals, rounded
from advisor.toolkit.workbench import Workbench

NO_BUYING_RATE = "Onde faltou a PTAX de compra, usei a de venda também nos itens a receber."
HOW_TO_GET_PTAX = "Importe um arquivo dela, para valer como PTAX; nenhuma outra taxa a substitui."


class _Quotes(NamedTuple):
    prices: Prices
    days: list[date]
    values: list[float]


class BookRates:
    """Each method raises NoDataError for a rate that there is not."""

    def __init__(self, bench: Workbench, since: date, until: date, *, by_law: bool = False) -> None:
        self._bench, self._since, self._until, self._by_law = bench, since, until, by_law
        self._loaded: dict[str, Prices | str] = {}
        self._quotes: dict[tuple[str, str], _Quotes] = {}
        self._rates: dict[tuple[str, str, date], Rate] = {}

    @property
    def used(self) -> list[Prices]:
        return [quotes.prices for quotes in self._quotes.values()]

    def on(self, item: Item, when: date) -> Rate:
        """The last on or before a day: the buying rate for a receivable, else the selling rate."""
        rate = self.latest(item, when)
        if when - rate.day > self._prices(item.currency).longest_closure:
            raise NoDataError(f"Faltam cotações {of_pair(item.currency)} de algumas datas.")
        return rate

    def latest(self, item: Item, when: date) -> Rate:
        """As `on`, however old."""
        prices = self._prices(item.currency)
        selling = self._last(item.currency, "venda", when)
        if item.side != "receivable" or prices.source != "ptax" or "compra" in prices.title:
            return selling
        try:
            return self.exactly(item.currency, "compra", selling.day)
        except NoDataError:
            if NO_BUYING_RATE not in self._bench.limitations:
                self._bench.limitations.append(NO_BUYING_RATE)
            return selling

    def exactly(self, currency: str, side: str, when: date) -> Rate:
        lack = f"Não tenho a PTAX de {side} {of_pair(currency)} de todas as datas que a regra pede."
        try:
            rate = self._last(currency, side, when)
        except NoDataError as error:
            raise NoDataError(f"{lack} {HOW_TO_GET_PTAX}") from error
        if rate.day != when:
            raise NoDataError(f"{lack} {HOW_TO_GET_PTAX}")
        return rate

    def _last(self, currency: str, side: str, when: date) -> Rate:
        if (key := (currency, side, when)) not in self._rates:
            quotes = self._side(currency, side)
            position = bisect_right(quotes.days, when) - 1
            if position < 0:
                raise NoDataError(
                    f"Não tenho cotações {of_pair(currency)} antes de "
                    f"{day(self._prices(currency).first_day)}."
                )
            value = quotes.values[position]
            printed = rounded(value, rate_decimals(value))
            self._rates[key] = Rate(printed, quotes.days[position], quotes.prices.title)
        return self._rates[key]

    def _side(self, currency: str, side: str) -> _Quotes:
        if (currency, side) not in self._quotes:
            prices = self._prices(currency)
            if side == "compra":
                prices = self._bench.column(prices, "buy")
                if prices.closes.empty:
                    raise NoDataError(NO_BUYING_RATE)
            days = [moment.date() for moment in prices.closes.index]
            self._quotes[currency, side] = _Quotes(prices, days, prices.closes.tolist())
        return self._quotes[currency, side]

    def _prices(self, currency: str) -> Prices:
        if currency not in self._loaded:
            pair, only = Asset(f"{currency}/BRL"), "ptax" if self._by_law else None
            try:
                [prices] = self._bench.load([pair], self._since, self._until, only=only)
                if not self._by_law:
                    self._bench.quote_on(prices, self._until)
                self._loaded[currency] = prices
            except NoDataError as error:
                self._loaded[currency] = str(error)
        if isinstance(found := self._loaded[currency], str):
            raise NoDataError(found)
        return found
