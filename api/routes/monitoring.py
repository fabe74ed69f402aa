"""Health, and the quality figures for Prometheus."""

import asyncio
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, get_args

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString
from pydantic import BaseModel

from advisor.domain.analysis import FinalStatus
from advisor.domain.verdict import Gates
from advisor.store import tallies
from advisor.store.records import Store
from api.service import Served
from workflows.client import check_health

router = APIRouter(tags=["status"])

PREFIX = "forex_advisor_"
_COUNTERS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "runs": ("Analyses that ended", "status", get_args(FinalStatus)),
    "reviewed": ("Analyses with at least one verified draft", "", ("",)),
    "approved_first": ("Analyses whose first draft was approved", "", ("",)),
    "approved_within_three": ("Analyses approved within three iterations", "", ("",)),
    "gate_failures": ("Drafts that a gate stopped", "gate", tuple(Gates.model_fields)),
    "model_calls": ("Calls to language models", "", ("",)),
    "tokens": ("Tokens of those calls", "direction", ("input", "output")),
    "cost_usd": ("Estimated cost of those calls", "", ("",)),
}


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/health")
async def health(service: Served) -> Health:
    """503 unless Temporal and the database answer."""
    await check_health(service.client)
    await asyncio.to_thread(service.store.analysis, "")
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: Served) -> bytes:
    """Totals of the whole store, so every process reports the same."""
    return generate_latest(_Figures(service.store))


class _Figures:
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        totals = tallies.read(self._store.engine)
        for name, (meaning, label, values) in _COUNTERS.items():
            counter = CounterMetricFamily(PREFIX + name, meaning, labels=[label] if label else [])
            for value in values:
                counter.add_metric([value], totals[name][value])
            yield counter
        in_flight = self._store.in_flight()
        yield GaugeMetricFamily(
            PREFIX + "runs_in_flight", "Analyses and agent turns not yet ended", in_flight
        )
        ratings = GaugeMetricFamily(
            PREFIX + "ratings", "Analyses by their rating", labels=["stars"]
        )
        for stars in "12345":
            ratings.add_metric([stars], totals["ratings"][stars])
        yield ratings
        bounds = tallies.DURATION_BOUNDS
        counts = accumulate(totals["durations"][str(bound)] for bound in bounds)
        yield HistogramMetricFamily(
            PREFIX + "duration_seconds",
            "From a worker taking an analysis to its end",
            buckets=list(zip(map(floatToGoString, bounds), counts, strict=True)),
            sum_value=totals["seconds"][""],
        )
