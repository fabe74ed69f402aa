"""Tables of any length. Each figure of a short one is a fact; a long one says its origin once."""

from collections.abc import Sequence
from typing import Any

from advisor.analytics.series import Quote, change
from advisor.domain.fact import PERCENT, Fact
from advisor.errors import NoDataError
from advisor.market.prices import Prices
from advisor.portuguese.printing import figure_text, number, rate_decimals
from advisor.toolkit.workbench import Workbench

MAX_ROWS_OF_FACTS = 100
# Six currencies by day since the real began.
MAX_CELLS = 60_000


class Figures:
    """Makes a table's cells as the workbench makes facts."""

    def __init__(
        self,
        bench: Workbench,
        rows: int,
        columns: int,
        change_method: str = "variação sobre o fechamento da linha anterior",
    ) -> None:
        if rows * columns > MAX_CELLS:
            raise NoDataError(
                f"A tabela teria {number(rows * columns, 0)} valores, e o limite é "
                f"{number(MAX_CELLS, 0)}. Peça menos moedas, ou os valores por mês."
            )
        self._bench, self._is_long = bench, rows > MAX_ROWS_OF_FACTS
        self._methods: dict[str, None] = {}
        self._change_method = change_method

    def rate(
        self, name: str, label: str, prices: Prices, quote: Quote, **fields: Any
    ) -> Fact | str:
        if not self._is_long:
            return self._bench.rate(name, label, prices, quote, **fields)
        self._methods[fields.get("method", "cotação diária da fonte")] = None
        return figure_text(quote.value, prices.currency, rate_decimals(quote.value))

    def change(
        self, name: str, label: str, prices: Prices, old: Quote, new: Quote, **fields: Any
    ) -> Fact | str:
        if not self._is_long:
            return self._bench.change(name, label, prices, old, new, **fields)
        self._methods[self._change_method] = None
        return figure_text(change(old.value, new.value), PERCENT, 2, "signed")

    def percent(
        self, name: str, label: str, value: float, method: str, prices: Prices, **fields: Any
    ) -> Fact | str:
        if not self._is_long:
            return self._bench.fact(name, label, value, method, prices, **fields)
        self._methods[method] = None
        return figure_text(value, PERCENT, 2)

    def table(self, title: str, columns: list[str], rows: Sequence[Sequence[str | Fact]]) -> None:
        self._bench.table(title, columns, rows)
        if self._is_long:
            sources = "; ".join(dict.fromkeys(prices.title for prices in self._bench.used))
            self._bench.tables[-1].origin = f"Fonte: {sources}. Método: {'; '.join(self._methods)}."
