"""Schedules on real Temporal: in this process, then through a real `serve` and a restart."""

import asyncio
import io
import json
import logging
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from temporalio.client import ScheduleBackfill, ScheduleRange, ScheduleUpdate
from temporalio.service import RPCError, RPCStatusCode
from temporalio.testing import ActivityEnvironment
from typer.testing import CliRunner

from advisor.answers import compliance
from advisor.calendars import business_days
from advisor.calendars.units import bounds
from advisor.domain.schedule import Definition, Dispatch, ScheduleRun, Slot
from advisor.portuguese.printing import day
from advisor.settings import SAO_PAULO, Settings, today
from advisor.store.schedules import ScheduleTables
from api.app import create_app
from api.service import Service
from cli.main import app
from cli.temporal_client import temporal_client
from tests.support.replays import with_payloads
from tests.support.scheduling import Desk, soon
from tests.support.serving import ANALYSES, Server, environment, eventually
from tests.support.standins.news import NewsService, feed
from tests.support.standins.webhook import TOKEN, Webhook
from workflows.timetable import Timetable

SCHEDULES = "/api/v1/schedules"
QUESTION = "Quanto o dólar subiu em 2024?"
# So that it fires only when a test says.
LEAP_DAY = "0 9 29 2 *"
BODY = {"name": "Abertura", "question": QUESTION, "cron": LEAP_DAY}
ABOVE_SIX = {"kind": "price", "direction": "above", "threshold": 6}


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        yield webhook


@pytest.fixture
def desk(temporal, fresh_store, task_queue, webhook):
    channels = " ".join(f"{name}={webhook.channel(name)}" for name in ("mesa", "ti"))
    settings = {"notify_channels": channels, "notify_attempts": 2, "max_schedules": 2}
    return Desk(temporal, fresh_store, task_queue, **settings)


@pytest.fixture
async def http(desk):
    transport = httpx2.ASGITransport(create_app(Service(desk.client, desk.services, None)))
    async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as http:
        yield http


@pytest.fixture
def log(caplog):
    """All that reaches the root logger, where the product listens. `caplog` hears others too."""
    caplog.set_level(logging.DEBUG)
    handler = logging.StreamHandler(io.StringIO())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


async def create(http, **fields):
    response = await http.post(SCHEDULES, json=BODY | fields)
    assert response.status_code == 201, response.text
    return response.json()["id"]


async def read(http, id):
    return (await http.get(f"{SCHEDULES}/{id}")).json()


async def fire_each_second(handle, first, count):
    """A cron's finest step is a minute, so this edits the seconds as the Web UI would."""

    def updated(current):
        schedule = current.description.schedule
        schedule.spec.calendars[0].second = [ScheduleRange(0, 59)]
        schedule.spec.start_at, schedule.spec.end_at = first, first + timedelta(seconds=count - 1)
        schedule.state.paused = False
        return ScheduleUpdate(schedule)

    await handle.update(updated)
    return first + timedelta(seconds=count - 1)


def in_seconds(seconds):
    return datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=seconds)


async def test_a_firing_that_recorded_no_ending_shows_that_of_its_analysis(http, desk):
    id, store = await create(http, channels=["ti"]), desk.services.store
    request = desk.services.settings.request(QUESTION)
    store.create(request)
    run = ScheduleRun(scheduled_at=in_seconds(0), outcome="running", analysis_id=request.id)
    ScheduleTables(store.engine).record_run(id, run)
    assert (await read(http, id))["last_run"]["outcome"] == "running"
    store.abort(request.id, "Encerrada.", "cancelled")
    last = (await read(http, id))["last_run"]
    assert last["outcome"] == "cancelled" and "antes do envio" in last["deliveries"][0]["error"]


async def test_an_outage_is_told_before_any_slow_call(http, desk, monkeypatch):
    async def down(**_):
        raise RPCError("down", RPCStatusCode.UNAVAILABLE, b"")

    one = f"{SCHEDULES}/{await create(http)}"
    monkeypatch.setattr(desk.client.service_client, "check_health", down)
    calls = [http.post(SCHEDULES, json=BODY), http.get(SCHEDULES), http.get(one)]
    calls += [http.patch(one, json={"name": "a"}), http.post(f"{one}/pause"), http.delete(one)]
    assert {reply.status_code for reply in await asyncio.gather(*calls)} == {503}


async def test_a_schedule_is_shown_edited_paused_listed_and_removed(http, desk):
    id = await create(http, cron="30 8 13 * fri", channels=["ti", "ti"])
    shown = await read(http, id)
    times = [datetime.fromisoformat(time) for time in shown["next_runs"]]
    assert {f"{time:%a %d %H:%M %z}" for time in times} == {"Fri 13 08:30 -0300"}
    assert "os dois coincidem" in shown["notes"][0] and shown["channels"] == ["ti"]

    assert (await http.post(f"{SCHEDULES}/{id}/pause")).json()["next_runs"] == []
    changes = {"cron": LEAP_DAY, "timezone": "Asia/Tokyo", "name": None}
    edited = (await http.patch(f"{SCHEDULES}/{id}", json=changes)).json()
    assert (edited["paused"], edited["name"], edited["notes"]) == (True, "Abertura", [])
    resumed = (await http.post(f"{SCHEDULES}/{id}/resume")).json()
    assert resumed["next_runs"][0].endswith("-02-29T09:00:00+09:00")

    newer = await create(http)
    assert (await http.post(SCHEDULES, json=BODY)).status_code == 429
    page = (await http.get(SCHEDULES, params={"limit": 1})).json()
    assert [item["id"] for item in page["items"]] == [newer] == [page["next"]]
    assert (await http.delete(f"{SCHEDULES}/{newer}")).status_code == 204
    assert await desk.timetable.state(newer) is None
    rest = (await http.get(SCHEDULES, params={"cursor": newer})).json()
    assert rest == {"items": [resumed], "next": None}
    assert (await http.post(f"{SCHEDULES}/{newer}/trigger")).status_code == 404

    await desk.timetable.handle(id).delete()
    lost = await read(http, id)
    assert lost["paused"] and "Retome-o" in lost["notes"][0]
    assert (await http.post(f"{SCHEDULES}/{id}/trigger")).status_code == 409
    assert (await http.post(f"{SCHEDULES}/{id}/resume")).json() == resumed


async def test_what_cannot_work_is_refused_and_changes_nothing(http, webhook):
    id = await create(http)
    before = (await http.get(SCHEDULES)).json()
    for fields, message in [
        ({"cron": "0 0 30 2 *"}, "nunca dispara"),
        ({"timezone": "Marte/Olimpo"}, "fuso"),
        ({"question": " "}, "vazia"),
        ({"name": "a\0"}, "name"),
        ({"source": "nenhuma"}, "Não existe a fonte"),
        ({"channels": ["outro"]}, "Há: mesa, ti"),
        ({"channels": [webhook.channel("mesa")]}, "Há: mesa, ti"),
        ({"condition": ABOVE_SIX | {"asset": "UDS/BRL"}}, "ativo"),
        ({"condition": ABOVE_SIX | {"direction": "up"}}, "direction"),
        ({"condition": ABOVE_SIX | {"kind": "rsi", "threshold": 100}}, "threshold"),
    ]:
        for response in (
            await http.post(SCHEDULES, json=BODY | fields),
            await http.patch(f"{SCHEDULES}/{id}", json=fields),
        ):
            assert response.status_code == 422 and TOKEN not in response.text
            assert message in response.json()["error"]["message"]
    assert (await http.get(SCHEDULES)).json() == before
    assert (await http.get("/api/v1/channels")).json() == {"items": ["mesa", "ti"]}


async def test_a_firing_waits_for_room_among_the_runs_in_flight(temporal, fresh_store, task_queue):
    desk = Desk(temporal, fresh_store, task_queue, max_runs_in_flight=1)
    fresh_store.create(other := desk.services.settings.request(QUESTION))
    id = (await desk.schedules.create(Definition(**BODY))).id

    async def is_waiting():
        histories = [await firing.fetch_history() for firing in await desk.firings(id)]
        return any("timerStarted" in history.to_json() for history in histories)

    async with desk.worker():
        firing = asyncio.create_task(desk.fire(id))
        await soon(is_waiting)
        assert len(fresh_store.newest(9)) == 1
        fresh_store.abort(other.id, "Encerrada.")
        await firing
    assert (await desk.schedules.read(id)).last_run.outcome == "complete"


async def test_an_analysis_deleted_before_its_notice_stays_deleted(http, desk, webhook):
    id, webhook.seconds = await create(http, channels=["mesa"]), 1

    async def is_sending():
        return webhook.received["mesa"]

    async with desk.worker():
        firing = asyncio.create_task(desk.fire(id))
        await soon(is_sending)
        [analysis] = (await http.get(ANALYSES)).json()["items"]
        assert (await http.delete(f"{ANALYSES}/{analysis['id']}")).status_code == 204
        await firing
    assert (await http.get(ANALYSES)).json()["items"] == []
    assert (await read(http, id))["last_run"]["outcome"] == "complete"


async def test_an_alert_notifies_only_when_its_condition_turns_true(http, desk, webhook):
    desk.quote(5.9)
    question = "Qual a cotação do dólar?"
    id = await create(
        http, question=question, source="mesa", condition=ABOVE_SIX, channels=["mesa"]
    )

    async def after(close, days_ago=0):
        desk.quote(close, days_ago=days_ago)
        await desk.fire(id)
        shown = await read(http, id)
        return shown["last_run"]["outcome"], shown["condition_state"]["met"]

    async def edit(condition):
        reply = await http.patch(f"{SCHEDULES}/{id}", json={"condition": condition})
        return reply.json()["condition_state"]

    async with desk.worker():
        assert await after(6.1) == ("complete", True)
        assert await after(5.9, days_ago=30) == ("no_data", None)
        assert await edit(ABOVE_SIX | {"asset": "usdbrl"}) is not None
        assert await after(6.2) == ("still_met", True)
        assert await after(5.9) == ("not_met", False)
        assert (await read(http, id))["last_analysis"]["outcome"] == "complete"
        assert await after(6.3) == ("complete", True)
        assert await edit(ABOVE_SIX | {"threshold": 6.25}) is None
        assert await after(6.3) == ("complete", True)
    first, stale, _, third = (notice["message"] for notice in webhook.received["mesa"])
    assert "Não consigo conferir" in stale and "a última disponível" in stale
    assert "cotação do dólar acima de R$ 6,00." in first and "acima de R$ 6,25." in third
    assert f"Cotação do dólar: R$ 6,1000 em {day(today())}. Fonte: Arquivo" in first
    assert not compliance.check([first])
    assert len((await http.get(ANALYSES, params={"schedule_id": id})).json()["items"]) == 3


async def test_an_alert_that_no_attempt_delivered_is_sent_by_a_later_firing(http, desk, webhook):
    desk.quote(6.1)
    webhook.refusals["mesa"] += [500] * 3
    id = await create(http, source="mesa", condition=ABOVE_SIX, channels=["mesa", "ti"])
    async with desk.worker():
        await desk.fire(id)
        # It is owed even though the condition has passed.
        desk.quote(5.9)
        for undelivered in (["mesa"], [], []):
            await desk.fire(id)
            assert (await read(http, id))["undelivered"] == undelivered
    assert [len(webhook.received[name]) for name in ("mesa", "ti")] == [4, 1]
    assert webhook.received["mesa"][-1] == webhook.received["ti"][0]
    assert not any(sent["error"] for sent in (await read(http, id))["last_analysis"]["deliveries"])


async def test_another_condition_voids_an_undelivered_notice(http, desk, webhook):
    desk.quote(6.1)
    webhook.refusals["mesa"] += [500] * 2
    id = await create(http, source="mesa", condition=ABOVE_SIX, channels=["mesa"])
    async with desk.worker():
        await desk.fire(id)
    edited = await http.patch(f"{SCHEDULES}/{id}", json={"condition": ABOVE_SIX | {"threshold": 7}})
    assert edited.json()["undelivered"] == []


async def test_an_alert_whose_file_is_deleted_says_so_once(http, desk, webhook):
    desk.quote(5.9)
    id = await create(http, source="mesa", condition=ABOVE_SIX)
    await http.delete("/api/v1/prices/mesa")
    async with desk.worker():
        await desk.fire(id)
        draft = BODY | {"source": "mesa", "condition": ABOVE_SIX, "channels": ["mesa"]}
        assert (await http.post(f"/ui/schedules/check?id={id}", json=draft)).json()["notes"]
        await http.patch(f"{SCHEDULES}/{id}", json=draft)
        await desk.fire(id)
        await desk.fire(id)
    [notice] = webhook.received["mesa"]
    assert "sem dados" in notice["title"] and "Não existe a fonte “mesa”" in notice["message"]


@pytest.mark.slow
async def test_a_slow_channel_gets_one_notice_with_its_tables(http, desk, webhook):
    webhook.seconds = 6
    id = await create(http, question="Tabela do dólar mês a mês em 2024", channels=["mesa"])
    async with desk.worker():
        await desk.fire(id)
    [notice] = webhook.received["mesa"]
    assert "Dezembro de 2024 | R$ 6,1847" in notice["message"]


async def test_a_delivery_is_retried_then_recorded_and_its_url_stays_secret(
    http, desk, webhook, log
):
    webhook.refusals.update(mesa=[503], ti=[500, 403])
    id = await create(http, channels=["mesa", "ti"])
    async with desk.worker():
        firing = await desk.fire(id)
    shown = await read(http, id)
    assert shown["last_run"]["deliveries"] == [
        {"channel": "mesa", "error": None},
        {"channel": "ti", "error": "O canal ti respondeu com HTTP 403."},
    ]
    history = with_payloads((await firing.fetch_history()).to_json())
    assert "HTTP 403" in history and TOKEN not in history + log.getvalue() + json.dumps(shown)

    run, again = shown["last_run"], ActivityEnvironment().run
    slot = Slot(schedule_id=id, scheduled_at=run["scheduled_at"], analysis_id=run["analysis_id"])
    prepared = await again(desk.activities.prepare_firing, slot)
    await again(desk.activities.notify, Dispatch(firing=prepared, channel="mesa"))
    assert [len(webhook.received[name]) for name in ("mesa", "ti")] == [2, 2]


async def test_of_the_slots_that_no_worker_took_only_the_newest_runs_as_of_its_time(http, desk):
    # Three slots a day, far from now, so that the clock adds none to those of the test.
    now = datetime.now(SAO_PAULO)
    last = (now - timedelta(hours=10)).replace(minute=0, second=0, microsecond=0)
    hours = ",".join(str((last.hour - back) % 24) for back in range(3))
    id = await create(http, cron=f"0 {hours} * * *")
    handle = desk.timetable.handle(id)
    await handle.backfill(ScheduleBackfill(last - timedelta(days=3), last - timedelta(days=2)))
    await soon(lambda: desk.firings(id))
    await handle.backfill(ScheduleBackfill(last - timedelta(days=2), last))

    async def outcome_is(outcome):
        return ((await read(http, id))["last_run"] or {}).get("outcome") == outcome

    async def is_told_to_give_way():
        history = await (await desk.firings(id))[0].fetch_history()
        return "CANCEL_REQUESTED" in history.to_json()

    # The server takes a moment to act on a backfill, and a worker must not get there first.
    await soon(is_told_to_give_way)
    async with desk.worker():
        await soon(lambda: outcome_is("complete"))
        [analysis] = (await http.get(ANALYSES, params={"schedule_id": id})).json()["items"]
        run = (await read(http, id))["last_run"]
        assert datetime.fromisoformat(run["scheduled_at"]) == last
        assert analysis["as_of"] == str(last.date())
        statuses = [(await firing.describe()).status.name for firing in await desk.firings(id)]
        assert statuses[0] == "CANCELED" and len(statuses) == 2

        await handle.backfill(ScheduleBackfill(last - timedelta(days=5), last - timedelta(days=4)))
        await soon(lambda: outcome_is("missed"))


async def test_a_firing_that_has_begun_ends_and_notifies_though_the_next_is_due(
    http, desk, webhook
):
    webhook.refusals["mesa"] = [503]
    id = await create(http, channels=["mesa"])

    async def was_refused():
        return webhook.received["mesa"]

    async with desk.worker():
        await desk.schedules.trigger(id)
        await soon(was_refused)
        await desk.fire(id)
    first, _ = await desk.firings(id)
    assert "CANCEL_REQUESTED" in (await first.fetch_history()).to_json()
    assert (await first.result())["deliveries"] == [{"channel": "mesa", "error": None}]


async def test_news_have_one_schedule_for_each_queue_or_none(temporal, task_queue):
    ours, theirs = Timetable(temporal, task_queue), Timetable(temporal, f"{task_queue}-2")
    await asyncio.gather(*(each.refresh_news_every(30) for each in (ours, ours, ours, theirs)))
    await ours.refresh_news_every(60)
    await theirs.refresh_news_every(0)
    found = await ours.handle("news").describe()
    assert [interval.every for interval in found.schedule.spec.intervals] == [timedelta(hours=1)]
    assert await theirs.state("news") is None
    await ours.refresh_news_every(0)
    live = {"live_data": True, "news_feeds": "http://127.0.0.1/feed"}
    off = [{}, {"live_data": False}, {"news_feeds": "off"}, {"news_refresh_minutes": 0}]
    assert [Settings(**live | each).refreshes_news for each in off] == [True, False, False, False]


def test_the_commands(temporal, tmp_path):
    env = environment(tmp_path / "home", temporal)

    def run(*arguments):
        return CliRunner().invoke(app, ["schedule", *arguments], env=env, catch_exceptions=False)

    add = ["add", QUESTION, "--cron", LEAP_DAY]
    added = run(*add, "--when", "change", "down", "1,5%", "--asset", "eur", "--json")
    id = json.loads(added.stdout)["id"]
    assert "serve ou worker" in added.stderr
    assert "queda do euro de mais de 1,5% em 1 pregão" in run("list").stdout
    assert "Pausado" in run("pause", id).stdout and "29/02/" in run("resume", id).stdout
    assert json.loads(run("list", "--json").stdout) == [
        json.loads(run("show", id, "--json").stdout)
    ]
    assert run("trigger", id).exit_code == run("remove", id).exit_code == 0
    for refused in (["show", id], [*add, "--when", "rsi", "up", "70"], [*add, "--quotes", "2"]):
        assert run(*refused).exit_code == 2


@pytest.mark.slow
async def test_a_schedule_survives_a_restart_fires_and_reaches_a_webhook(tmp_path, webhook):
    """And the worker reads the news, which is all that is live: the quotes are imported."""
    home = tmp_path / "home"
    settings = Settings(advisor_home=home)
    with NewsService() as news:
        news.replies["/feed"] = feed(("Dólar fecha em alta", "Wed, 18 Dec 2024 12:00:00 GMT"))
        env = environment(home, NOTIFY_CHANNELS=f"mesa={webhook.channel('mesa')}")
        env |= {"LIVE_DATA": "true", "NEWS_FEEDS": f"{news.url}/feed"}
        (tmp_path / "mesa.csv").write_text(f"date,close\n{today()},6.1\n")
        importing = ["prices", "import", str(tmp_path / "mesa.csv"), "--name", "mesa"]
        assert CliRunner().invoke(app, [*importing, "--asset", "USD/BRL"], env=env).exit_code == 0
        body = {"name": "Abertura", "question": "Qual a cotação do dólar?", "cron": "* * * * *"}

        with Server(env, "--no-worker") as server:
            created = server.http.post(
                SCHEDULES, json=body | {"source": "mesa", "channels": ["mesa"]}
            )
            id = created.json()["id"]
            async with temporal_client(settings) as (client, _):
                handle = Timetable(client, settings.task_queue).handle(id)
                last = await fire_each_second(handle, in_seconds(2), count=3)
                await handle.describe()
        await asyncio.sleep((last - datetime.now(UTC)).total_seconds())

        with Server(env) as server:

            def ended_run():
                run = server.http.get(f"{SCHEDULES}/{id}").json()["last_run"]
                return run and run["deliveries"] and run

            run = eventually(ended_run)
            [analysis] = server.http.get(ANALYSES, params={"schedule_id": id}).json()["items"]
            eventually(lambda: news.requests)
    assert datetime.fromisoformat(run["scheduled_at"]) == last
    assert (run["analysis_id"], analysis["status"]) == (analysis["id"], "complete")
    [notice] = webhook.received["mesa"]
    assert "R$ 6,1000" in notice["message"] and analysis["id"] in notice["message"]
    assert TOKEN not in server.log


@pytest.mark.parametrize(("which", "end"), [("first", 0), ("last", -1)])
async def test_a_schedule_fires_on_a_months_first_or_last_business_day(http, which, end):
    refused = await http.post(SCHEDULES, json=BODY | {"business_day": which})
    assert "0 9 * * *" in refused.text
    made = await http.post(SCHEDULES, json=BODY | {"business_day": which, "cron": "0 9 * * *"})
    days = [datetime.fromisoformat(each).date() for each in made.json()["next_runs"]]
    assert days == [business_days.between(*bounds(each, "month"))[end] for each in days]
    assert len(days) == 5 and days[-1] - today() < timedelta(days=160)
    await http.delete(f"{SCHEDULES}/{made.json()['id']}")
