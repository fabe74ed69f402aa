"""The sweep closes the record of a run that ended in Temporal while nobody was reading it."""

from datetime import UTC, datetime, timedelta

import pytest
from temporalio.service import RPCError, RPCStatusCode

from advisor.settings import Settings
from advisor.store.schema import analyses
from advisor.wiring import open_services
from api.runs import Runs
from tests.support.scripted import request, until
from workflows import client as workflows


@pytest.fixture
def runs(temporal, task_queue, fresh_store):
    """With no worker, so that what it starts stays open."""
    services = open_services(Settings(), fresh_store)
    return Runs(temporal, services.settings, fresh_store, services.market, task_queue)


async def terminated(runs, temporal):
    id = (await runs.start(request())).id
    await temporal.get_workflow_handle(id).terminate()
    return id


async def test_only_the_run_that_ended_is_closed(runs, temporal, fresh_store):
    ended, going = await terminated(runs, temporal), (await runs.start(request())).id

    async def is_listed_right():
        return await workflows.running_analyses(temporal) & {ended, going} == {going}

    await until(is_listed_right)
    await runs.sweep()
    assert [fresh_store.analysis(id).status for id in (ended, going)] == ["cancelled", "queued"]


async def test_it_does_without_a_list_that_fails(runs, temporal, fresh_store, monkeypatch):
    async def fails(_):
        raise RPCError("", RPCStatusCode.UNAVAILABLE, b"")

    monkeypatch.setattr(workflows, "running_analyses", fails)
    ended = await terminated(runs, temporal)
    await runs.sweep()
    assert fresh_store.analysis(ended).status == "cancelled"


async def test_a_stale_list_is_believed_only_for_a_while(runs, temporal, fresh_store, monkeypatch):
    old, new = [await terminated(runs, temporal) for _ in range(2)]

    async def stale(_):
        return {old, new}

    monkeypatch.setattr(workflows, "running_analyses", stale)
    with fresh_store.engine.begin() as connection:
        created_at = datetime.now(UTC) - timedelta(hours=2)
        connection.execute(analyses.update().filter_by(id=old).values(created_at=created_at))
    await runs.sweep()
    assert [fresh_store.analysis(id).status for id in (old, new)] == ["cancelled", "queued"]
