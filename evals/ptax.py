"""A stand-in for the PTAX, so that a question which names it can be answered offline."""

import time
from datetime import date

from advisor.market import ecb_history
from advisor.market.loading import DAWN
from advisor.market.sources.ptax import CURRENCIES
from advisor.store.quotes import QuoteTables, Range
from advisor.store.records import Store


def cache_ecb_as_ptax(store: Store) -> None:
    """Both sides get the ECB's rate, from which the question sets' values were computed."""
    tables, everything = QuoteTables(store.engine), Range(DAWN, date(2100, 1, 1))
    for code in CURRENCIES:
        rates = ecb_history.cross_rate(ecb_history.bundled_history(), f"{code}/BRL")
        rows = rates.to_frame("close").assign(buy=rates, repeated=0, unfinished=0)
        tables.write(f"ptax:{code}", rows, everything, {everything: None}, time.time())
