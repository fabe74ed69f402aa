"""The stored form of a series. Stored analyses point to it, so it must stay readable."""

import numpy as np
import pandas as pd

from advisor.analytics.series import Series

_RECORD = np.dtype([("day", "<i4"), ("close", "<f8")])


def pack(closes: Series) -> bytes:
    records = np.empty(len(closes), _RECORD)
    records["day"] = closes.index.to_numpy().astype("datetime64[D]").astype("i4")
    records["close"] = closes.to_numpy()
    return records.tobytes()


def unpack(content: bytes) -> Series:
    records = np.frombuffer(content, _RECORD)
    days = pd.DatetimeIndex(records["day"].astype("datetime64[D]"))
    return pd.Series(records["close"], index=days)
