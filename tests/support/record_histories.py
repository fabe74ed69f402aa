"""Records the histories that test_replay.py replays. Run by `make histories`."""

import asyncio
import json
import tempfile
import time
from functools import partial
from pathlib import Path

from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter

from advisor.domain.schedule import Definition
from advisor.settings import Settings
from advisor.store.assistants import Assistants
from advisor.store.database import open_database
from advisor.store.records import Store
from advisor.wiring import open_services
from api.turns import Turns
from cli.temporal_client import temporal_client
from tests.support.assistants import Agent
from tests.support.scheduling import Desk
from tests.support.scripted import Script, ended, marks, plan, request, run_past_deadline, step
from tests.support.standins.models import StandIn, Streamed
from tests.support.standins.programs import CODE_PLAN
from tests.support.standins.webhook import Webhook
from worker import build_activities, build_worker, service_activities
from workflows import client as workflows
from workflows.news import NewsRefreshWorkflow

FOLDER = Path(__file__).parents[1] / "histories"
# The default identity is the process id and the host name.
IDENTITY = "recorder"


async def scheduled_runs(client, store):
    condition = {"kind": "price", "direction": "above", "threshold": 6}
    fields = {"name": "Teto", "question": "Qual a cotação do dólar?", "cron": "0 0 29 2 *"}
    with Webhook() as webhook:
        channels = f"mesa={webhook.channel('mesa')}"
        desk = Desk(client, store, "scheduled", notify_channels=channels, news_feeds="off")
        desk.quote(6.1)
        alert = Definition(**fields, source="mesa", condition=condition, channels=["mesa"])
        async with desk.worker():
            alerted = await desk.fire((await desk.schedules.create(alert)).id)
            news = await client.start_workflow(
                NewsRefreshWorkflow.run, id="news", task_queue="scheduled"
            )
            await ended(news)
    return {"alerted": alerted, "news_refreshed": news}


async def agent_runs(client, store):
    """A turn with an analysis that repairs its code, and then a streamed chat."""
    with StandIn() as vendor:
        program = "fact('mean', df['change'].mean(), 'Variação média', '%', change=True)"
        vendor.script(
            [Streamed(["Um ", partial(time.sleep, 0.3), "resumo."])],
            planner=[CODE_PLAN],
            coder=["```sh\nexit 1\n```", program],
            writer=["{{s1.mean}}"],
        )
        services = open_services(
            vendor.settings("openai", task_queue="agents", live_data=False), store
        )
        nodes = Agent.flow({"type": "analysis"}, {"type": "agent"})
        flow = Assistants(store.engine).create({"name": "A", "flow_data": nodes, "is_active": True})
        turns = Turns(client, services.settings, store)
        async with build_worker(
            client, "agents", build_activities(services), service_activities(services)
        ):
            id = await turns.start(flow.id, "conversa", "Média em 2024?", None, streams=True)
            await turns.finished(id)
    child = f"an_{id.removeprefix('run_')}_1"
    return {
        "agent_turn": client.get_workflow_handle(id),
        "coded": client.get_workflow_handle(child),
    }


async def record(settings):
    store = Store(open_database(settings))
    scripts = {
        "approved": Script([plan(step(1), step(2, "EUR"), step(3, "GBP", after=[1, 2]))]),
        "replanned": Script(
            [plan(step(1)), plan(step(1, "EUR")), plan(step(1, "EUR"), step(2))],
            verdicts=[marks(0.2), marks(0.6), marks(1)],
        ),
    }
    async with temporal_client(settings) as (shared, _):
        client = await Client.connect(
            shared.service_client.config.target_host,
            data_converter=pydantic_data_converter,
            identity=IDENTITY,
        )
        handles = {"timed_out": await run_past_deadline(client, "timed_out", store)}
        for name, script in scripts.items():
            async with script.worker(client, name, store):
                handles[name] = await workflows.start(client, request(), name)
                await ended(handles[name])
        handles |= await scheduled_runs(client, store) | await agent_runs(client, store)
        FOLDER.mkdir(exist_ok=True)
        for name, handle in handles.items():
            history = (await handle.fetch_history()).to_json_dict()
            (FOLDER / f"{name}.json").write_text(json.dumps(history, indent=1) + "\n")
            print(f"{name}: {len(history['events'])} events")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(record(Settings(advisor_home=home, database_url=None, temporal_address=None)))
