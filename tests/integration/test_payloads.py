"""No plan makes a large payload in Temporal."""

from datetime import UTC, date, datetime

import sqlalchemy as sa

from advisor.settings import Settings
from advisor.store.payloads import KEPT_FOR, Payloads
from advisor.store.schema import analyses, payloads
from advisor.wiring import open_services
from tests.support.answers import plan_of
from worker import build_activities, build_worker
from workflows import client as workflows

CODES = ["USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "SEK"]


async def test_the_largest_results_travel_by_reference(temporal, store, task_queue, monkeypatch):
    years = [{"start": f"{year}-01-01", "end": f"{year}-12-31"} for year in range(2016, 2025)]
    calls = [
        (
            "compare",
            {
                "assets": [f"{c}/{d}" for c in CODES],
                "periods": years,
                "measures": ["change", "max"],
            },
        )
        for d in ("BRL", "NOK", "MXN")
    ]
    monkeypatch.setattr("advisor.roles.builtin.plan_query", lambda _: plan_of(*calls))
    request = Settings().request("compare as moedas", date(2025, 6, 18))
    async with build_worker(
        temporal, task_queue, build_activities(open_services(Settings(), store))
    ):
        handle = await workflows.start(temporal, request, task_queue)
        await handle.result()
    analysis = store.analysis(request.id)
    assert analysis.status == "complete" and len(analysis.model_dump_json()) > 800_000
    history = await handle.fetch_history()
    assert max(event.ByteSize() for event in history.events) < 200_000


def test_an_old_payload_is_dropped_unless_an_open_analysis_may_need_it(fresh_store):
    stored, long_ago = Payloads(lambda: fresh_store.engine), datetime.now(UTC) - 2 * KEPT_FOR

    def kept_after_a_write():
        with fresh_store.engine.begin() as connection:
            connection.execute(payloads.update().values(used_at=long_ago))
            connection.execute(analyses.update().values(created_at=long_ago))
        stored.keep(b"new")
        with fresh_store.engine.connect() as connection:
            return old in connection.scalars(sa.select(payloads.c.id)).all()

    request = Settings().request("dólar hoje")
    fresh_store.create(request)
    old = stored.keep(b"old")
    assert kept_after_a_write() and stored.content(old) == b"old"
    fresh_store.abort(request.id, "fim")
    assert not kept_after_a_write()
