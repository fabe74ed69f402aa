from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from advisor.analytics.series import Series, at

# The stored form of a series. Stored analyses point to it, so it must stay readable.
_RECORD = np.dtype([("day", "<i4"), ("close", "<f8")])


@dataclass(frozen=True)
class Prices:
    """Daily closes of one asset from one source, oldest first."""

    asset: str
    source: str
    title: str
    url: str | None
    closes: Series
    credit: str
    """Ends a sentence on a quote: "pela taxa de referência do BCE"."""

    @property
    def currency(self) -> str:
        return self.asset.split("/")[1]

    @property
    def first_day(self) -> date:
        return at(self.closes, 0).day

    @property
    def last_day(self) -> date:
        return at(self.closes, -1).day

    @cached_property
    def packed(self) -> bytes:
        return pack(self.closes)


def pack(closes: Series) -> bytes:
    records = np.empty(len(closes), _RECORD)
    records["day"] = closes.index.to_numpy().astype("datetime64[D]").astype("i4")
    records["close"] = closes.to_numpy()
    return records.tobytes()


def unpack(content: bytes) -> Series:
    records = np.frombuffer(content, _RECORD)
    days = pd.DatetimeIndex(records["day"].astype("datetime64[D]"))
    return pd.Series(records["close"], index=days)
