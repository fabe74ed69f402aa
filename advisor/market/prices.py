from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property

import pandas as pd

from advisor.analytics.series import Series, at
from advisor.domain.asset import Asset
from advisor.market.checks import Frequency
from advisor.portuguese.currencies import price_unit
from advisor.store.packing import pack


@dataclass(frozen=True)
class Prices:
    """Daily closes of one asset from one source, oldest first."""

    asset: Asset
    source: str
    title: str
    url: str | None
    closes: Series
    credit: str
    """Ends a sentence on a quote: "pela taxa de referência do BCE"."""

    frequency: Frequency = "daily"
    notes: list[str] = field(default_factory=list)
    """Limitations of any answer that uses these prices."""
    gaps: list[str] = field(default_factory=list)
    stopped_by: str | None = None
    """Why later days could not be fetched, if they could not."""
    extras: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Any of `open`, `high`, `low` and `buy`, where the source has them."""

    @property
    def currency(self) -> str:
        return price_unit(self.asset)

    @property
    def longest_closure(self) -> timedelta:
        """Easter and Carnival close a source for days; a longer silence is missing data."""
        return timedelta(days=5 if self.frequency == "daily" else 62)

    def column(self, name: str) -> "Prices":
        values = self.extras.reindex(columns=[name])[name]
        return replace(self, closes=values[values > 0], extras=pd.DataFrame())

    @property
    def first_day(self) -> date:
        return at(self.closes, 0).day

    @property
    def last_day(self) -> date:
        return at(self.closes, -1).day

    @cached_property
    def packed(self) -> bytes:
        return pack(self.closes)
