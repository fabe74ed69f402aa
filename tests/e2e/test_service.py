"""A real `serve`, with a stand-in model, over HTTP, SSE and WebSocket."""

import asyncio
import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest
from mcp import Client, StdioServerParameters
from prometheus_client.parser import text_string_to_metric_families
from starlette.exceptions import HTTPException
from starlette.requests import Request
from typer.testing import CliRunner
from websockets.sync.client import connect

from advisor.market import ecb_history
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from advisor.store.schema import analyses
from advisor.tools import TOOLS
from api.relay import while_connected
from cli.main import app
from tests.support.books import SAMPLE
from tests.support.scripted import until
from tests.support.serving import ANALYSES, PATIENCE, PROGRAM, eventually
from tests.support.standins.models import APPROVAL, DRAFT, KEY, PLAN, QUESTION, STEP
from workflows.client import SUSPECT_SECONDS, describe, unless_down

PHASES = ["planning", "executing", "step_complete", "step_complete", "verifying", "complete"]
SIMPLE = "Qual a cotação do dólar hoje?"


@pytest.fixture(scope="module")
def server(vendor, deploy):
    with deploy(**vendor.environment("openai")) as server:
        yield server


@pytest.fixture(autouse=True)
def _fresh_script(vendor):
    vendor.calls.clear()
    vendor.script(planner=[PLAN], writer=[DRAFT], verifier=[APPROVAL])


@pytest.fixture
def writer_waits(vendor):
    """The writer replies once this event is set."""
    go_on = threading.Event()
    vendor.script(writer=[lambda _: go_on.wait(PATIENCE) and DRAFT])
    yield go_on
    go_on.set()


def held_at_the_writer(server, vendor, **fields):
    id = server.start(QUESTION, **fields)["id"]
    eventually(lambda: "writer" in vendor.roles)
    return id


def figures(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    return {
        (sample.name.removeprefix("forex_advisor_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def chat(server, session, query=""):
    return connect(f"ws{server.url[4:]}/ws/chat/{session}{query}", proxy=None)


def frames_until(socket, *types):
    frames = [json.loads(socket.recv(PATIENCE))]
    return frames if frames[0]["type"] in types else frames + frames_until(socket, *types)


def test_an_analysis_is_read_rated_counted_and_logged(server):
    before = figures(server)
    analysis = server.start(QUESTION, wait=True)
    assert analysis["status"] == "complete" and "27,46%" in analysis["answer"]["markdown"]
    assert server.read(analysis["id"]) == analysis
    for stars in (2, 5):
        assert server.send(analysis["id"], "rating", stars=stars).json()["rating"] == stars
    grown = {name: value - before[name] for name, value in figures(server).items()}
    assert grown["runs_total", "complete"] == grown["approved_first_total",] == 1
    assert (grown["ratings", "2"], grown["ratings", "5"]) == (0, 1)
    assert (grown["tokens_total", "input"], grown["duration_seconds_count",]) == (3000, 1)
    assert f"Analysis {analysis['id']} ended" in server.log and KEY not in server.log


def test_a_stopped_draft_is_counted_and_the_callers_limit_applies(server, vendor):
    vendor.script(writer=["O dólar subiu 99,9%."])
    before = figures(server)["gate_failures_total", "grounding"]
    analysis = server.start(QUESTION, wait=True, max_iterations=1)
    assert (analysis["status"], len(analysis["verifications"])) == ("partial", 1)
    assert figures(server)["gate_failures_total", "grounding"] == before + 1
    assert "99,9" not in json.dumps([analysis, server.all_events(analysis["id"])])


def test_the_same_key_gives_one_run(server, vendor):
    def post(question=QUESTION, **fields):
        return server.http.post(ANALYSES, json={"question": question, **fields}, headers=key)

    key = {"Idempotency-Key": uuid.uuid4().hex}
    with ThreadPoolExecutor(4) as pool:
        [id] = {reply.json()["id"] for reply in pool.map(post, [QUESTION] * 4)}
    server.read(id, wait=True)
    assert post().json()["status"] == "complete" and vendor.roles.count("planner") == 1
    assert post(SIMPLE).status_code == post(timeout=77).status_code == 409


def test_listing_pages_and_searches(server):
    thread = uuid.uuid4().hex
    asked = [SIMPLE, "Qual a cotação do iene hoje?", SIMPLE]
    ids = [server.start(question, wait=True, thread_id=thread)["id"] for question in asked]

    def listed(**params):
        page = server.http.get(ANALYSES, params={"thread_id": thread, **params}).json()
        return [item["id"] for item in page["items"]], page["next"]

    assert listed(limit=2) == ([ids[2], ids[1]], ids[1])
    assert listed(limit=2, cursor=ids[1]) == ([ids[0]], None)
    assert listed(q="IENE cotacao") == ([ids[1]], None)
    assert listed(q="%") == ([], None)


def test_fifty_watchers_and_one_that_reconnects_get_every_event_once(server, vendor, writer_waits):
    id = held_at_the_writer(server, vendor)
    with server.events(id) as events:
        first = [next(events) for _ in range(3)]
    live = server.read(id)
    assert (live["status"], live["executions"][0]["status"]) == ("executing", "success")
    connected = threading.Barrier(51)

    def watch(after):
        with server.events(id, after) as events:
            connected.wait(PATIENCE)
            return list(events)

    with ThreadPoolExecutor(50) as pool:
        watchers = pool.map(watch, [first[-1][0], *[None] * 49])
        connected.wait(PATIENCE)
        writer_waits.set()
        resumed, *others = watchers
    whole = server.all_events(id)
    assert [event["phase"] for _, event in whole] == PHASES
    assert first + resumed == whole and others == [whole] * 49


def test_cancel_stops_a_model_call_in_flight(server, vendor, writer_waits):
    id = held_at_the_writer(server, vendor)
    assert server.send(id, "cancel").status_code == 202
    assert server.read(id, wait=True)["status"] == "cancelled"
    eventually(vendor.calls[-1].hung_up)
    assert server.send(id, "cancel").json()["error"]["code"] == "conflict"


def test_a_comment_past_the_limit_is_refused(server, vendor, writer_waits):
    id = held_at_the_writer(server, vendor)
    assert server.send(id, "feedback", message="  ").is_client_error
    replies = [server.send(id, "feedback", message="Inclua a máxima.") for _ in range(22)]
    assert [reply.status_code for reply in replies] == [202] * 20 + [409] * 2
    assert "até 20 comentários" in replies[-1].json()["error"]["message"]
    server.send(id, "cancel")


def test_pause_feedback_and_resume(server, vendor, writer_waits):
    id = held_at_the_writer(server, vendor)
    server.send(id, "pause")
    server.send(id, "feedback", message="Fale também da máxima.")
    writer_waits.set()
    eventually(lambda: server.http.get(ANALYSES).json()["items"][0]["status"] == "paused")
    assert server.read(id)["status"] == "paused" and "verifier" not in vendor.roles
    server.send(id, "resume")
    assert server.read(id, wait=True)["status"] == "complete"
    assert "Fale também da máxima." in vendor.calls[-1].user


async def test_a_run_terminated_in_temporal_ends_here(server, vendor, temporal, writer_waits):
    id = held_at_the_writer(server, vendor)
    with server.events(id) as events:
        seen = [next(events) for _ in range(3)][-1][0]
    await temporal.get_workflow_handle(id).terminate()
    [(_, last)] = server.all_events(id, after=seen)
    assert last["data"]["status"] == server.read(id)["status"] == "cancelled"


def test_turns_run_in_order_and_a_model_sees_the_thread(server, vendor, writer_waits):
    thread = uuid.uuid4().hex
    first = held_at_the_writer(server, vendor, thread_id=thread)
    euro = STEP | {"args": STEP["args"] | {"asset": "EUR/BRL"}}
    vendor.script(planner=[PLAN | {"steps": [euro]}], writer=["{{s1.change}}"])
    second = server.start("e o euro?", thread_id=thread)["id"]
    # A whole run on no thread overtakes it.
    server.start(SIMPLE, wait=True)
    assert server.read(second)["status"] == "queued" and vendor.roles.count("planner") == 1
    writer_waits.set()
    analysis = server.read(second, wait=True)
    assert (analysis["question"], analysis["status"]) == ("e o euro?", "complete")
    prompt = [call.user for call in vendor.calls if call.role == "planner"][1]
    assert server.read(first)["answer"]["markdown"] in prompt
    assert "<pergunta>\ne o euro?" in prompt and '"requests":["change"]' in prompt


async def test_a_waiting_turn_sleeps_until_it_is_woken(server, vendor, temporal, writer_waits):
    thread = uuid.uuid4().hex
    held_at_the_writer(server, vendor, thread_id=thread)
    second = temporal.get_workflow_handle(server.start(SIMPLE, thread_id=thread)["id"])

    async def history():
        return (await second.fetch_history()).to_json()

    async def is_asleep():
        return "core_local_activity" in await history()

    await until(is_asleep)
    assert not (await second.describe()).raw_description.pending_activities
    writer_waits.set()
    assert server.read(second.id, wait=True)["status"] == "complete"
    assert '"signalName": "wake"' in await history()


@pytest.mark.slow
async def test_a_deleted_analysis_leaves_its_conversation_and_temporal(server, temporal):
    thread = uuid.uuid4().hex
    kept, gone = (server.start(SIMPLE, wait=True, thread_id=thread)["id"] for _ in range(2))
    assert server.http.delete(f"{ANALYSES}/{gone}").status_code == 204
    for method in ("GET", "DELETE"):
        assert server.http.request(method, f"{ANALYSES}/{gone}").status_code == 404
    listed = server.http.get(ANALYSES, params={"thread_id": thread}).json()["items"]
    assert [item["id"] for item in listed] == [kept]
    assert server.start("e o euro?", wait=True, thread_id=thread)["status"] == "complete"

    async def is_forgotten():
        return not await describe(temporal, gone)

    await until(is_forgotten)


def test_a_long_table_is_made_in_a_side_process_and_comes_whole(server, vendor):
    period = {"start": "2020-01-01", "end": "2024-12-31"}
    args = {"assets": ["USD/BRL"], "period": period, "unit": "day", "measures": ["close"]}
    step = STEP | {"tool": "by_period", "args": args}
    vendor.script(planner=[PLAN | {"steps": [step]}], writer=["Veja a tabela."])
    analysis = server.start(QUESTION, wait=True)
    days = len(ecb_history.bundled_history().loc["2020":"2024"])
    assert len(analysis["answer"]["tables"][0]["rows"]) == days
    assert len(analysis["executions"][0]["result"]["tables"][0]["rows"]) < 200
    table = server.http.get(f"{ANALYSES}/{analysis['id']}/tables/1.csv")
    assert len(table.text.splitlines()) == days + 1


def test_unseen_characters_from_users_and_models_reach_no_report(server, vendor):
    vendor.script(writer=[DRAFT + " Fim\ud83d\u202e."])
    analysis = server.start(f"\x1b\u202e{QUESTION}\x07", wait=True)
    assert (analysis["status"], analysis["question"]) == ("complete", QUESTION)
    assert "Fim." in server.http.get(f"{ANALYSES}/{analysis['id']}/report.md").text


def test_a_rerun_plans_nothing(server, vendor):
    first = server.start(QUESTION, wait=True)
    again = server.http.post(f"{ANALYSES}/{first['id']}/rerun?wait=true").json()
    assert (again["rerun_of"], again["answer"]) == (first["id"], first["answer"])
    assert vendor.roles.count("planner") == 1


def test_a_rerun_of_a_follow_up_keeps_its_query(server):
    thread = uuid.uuid4().hex
    server.start(SIMPLE, wait=True, thread_id=thread)
    first = server.start("euro", wait=True, thread_id=thread)
    again = server.http.post(f"{ANALYSES}/{first['id']}/rerun").json()
    assert again["question"] == "euro"
    assert server.read(again["id"], wait=True)["answer"]["facts"] == first["answer"]["facts"]


async def test_a_wait_ends_when_its_client_leaves():
    async def receive():
        return {"type": "http.disconnect"}

    run = asyncio.Future()
    with pytest.raises(HTTPException):
        await while_connected(Request({"type": "http"}, receive), run)
    assert run.cancelled()


async def test_a_slow_call_is_waited_for_while_temporal_is_up(temporal):
    assert await unless_down(temporal, asyncio.sleep(SUSPECT_SECONDS + 0.1, "tarde")) == "tarde"


def test_the_chat_survives_bad_frames_and_a_reconnection(server, vendor, writer_waits):
    session = uuid.uuid4().hex
    with chat(server, session) as socket:
        for bad in ("olá", '{"message": " "}', b"\xff"):
            socket.send(bad)
            assert json.loads(socket.recv(PATIENCE))["type"] == "error"
        for message in (QUESTION, SIMPLE):
            socket.send(json.dumps({"message": message}))
        early = [json.loads(socket.recv(PATIENCE)) for _ in range(3)]
    writer_waits.set()
    with chat(server, session, f"?last_event_id={early[-1]['event_id']}") as socket:
        *progress, done = early + frames_until(socket, "done")
        following = frames_until(socket, "done")[-1]
    assert [frame["phase"] for frame in progress] == PHASES
    assert "27,46%" in done["content"] and "O dólar valia" in following["content"]
    assert server.read(done["analysis_id"])["thread_id"] == session


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("", {"question": "x" * 2001}, 422, "2000"),
        ("", {"question": "x" * 300_000}, 413, "256 KB"),
        ("", {"question": SIMPLE, "as_of": "2999-01-01"}, 422, "futuro"),
        ("", {"question": SIMPLE, "source": "nenhuma"}, 422, "nenhuma"),
        ("", {"question": SIMPLE, "asof": "2024-01-01"}, 422, "asof"),
        ("/an_0/rating", {"stars": 6}, 422, "stars"),
        ("/an_0/pause", None, 404, "an_0"),
    ],
)
def test_errors_have_one_shape_and_name_their_cause(server, path, body, status, cause):
    response = server.http.post(ANALYSES + path, json=body)
    assert response.status_code == status and cause in response.json()["error"]["message"]


def test_a_body_of_unstated_length_is_cut_off_too(server):
    chunks = iter([b" " * 65_536] * 8)
    response = server.http.post(
        ANALYSES, content=chunks, headers={"content-type": "application/json"}
    )
    assert response.json()["error"]["code"] == "too_large"


@pytest.mark.parametrize("header", [{"Origin": "http://mau.example"}, {"Host": "mau.example"}])
def test_without_a_secret_foreign_pages_are_refused(server, header):
    assert server.http.get(ANALYSES, headers=header).status_code == 403
    assert server.http.get(ANALYSES, headers={"Origin": server.url}).status_code == 200


def test_a_rerun_ignores_a_later_revision_of_an_uploaded_file(server):
    def upload(last, **options):
        rows = f"Data;Fechamento\n12/03/2025;5,80\n13/03/2025;5,81\n14/03/2025;{last}\n"
        form = {"asset": "USD/BRL", "name": "banco", **options}
        return server.http.post("/api/v1/prices", data=form, files={"file": ("a.csv", rows)})

    assert upload("5,75").json()["last_close"] == 5.75
    first = server.start(SIMPLE, wait=True, source="banco")
    assert upload("5,95").status_code == 409
    assert upload("5,95", replace=True).status_code == 201
    assert "5,9500" in server.start(SIMPLE, wait=True, source="banco")["answer"]["markdown"]
    assert server.http.delete("/api/v1/prices/banco").status_code == 204
    again = server.http.post(f"{ANALYSES}/{first['id']}/rerun?wait=true").json()
    assert again["answer"] == first["answer"] and "5,7500" in first["answer"]["markdown"]


def test_an_uploaded_file_stands_for_the_ptax_until_it_is_removed(server):
    rows = "Data;Compra;Venda\n13/03/2025;5,81;5,8106\n14/03/2025;5,74;5,7406\n"
    form = {"asset": "USD/BRL", "name": "bc", "as": "ptax"}
    sent = server.http.post("/api/v1/prices", data=form, files={"file": ("a.csv", rows)})
    assert sent.json()["ptax_sides"] == ["compra", "venda"]
    first = server.start(SIMPLE, wait=True, source="ptax")
    assert server.http.delete("/api/v1/prices/bc").status_code == 204
    again = server.http.post(f"{ANALYSES}/{first['id']}/rerun?wait=true").json()
    assert again["answer"] == first["answer"] and "5,7406" in first["answer"]["markdown"]
    assert server.start(SIMPLE, wait=True, source="ptax")["answer"]["facts"] == []


def test_news_are_uploaded_and_searched(server):
    item = {"title": "Dólar sobe com leilão", "published": "2024-12-18", "source": "Gazeta"}
    lines = json.dumps(item) + "\n{quebrada\n"
    report = server.http.post("/api/v1/news", files={"file": ("n.jsonl", lines)}).json()
    assert (report["new"], report["broken"][0]["line"]) == (1, 2)
    for as_of, count in (("2024-12-31", 1), ("2024-12-17", 0)):
        found = server.http.get("/api/v1/news", params={"q": "leilão", "as_of": as_of})
        assert len(found.json()) == count


def test_the_technical_summary(server):
    found = server.http.get("/api/v1/forex/usdbrl/technical?as_of=2024-11-05").json()
    assert found["indicators"]["current_price"] == pytest.approx(5.785, abs=1e-4)
    assert (found["symbol"], found["source"]) == ("USD/BRL", "ecb")
    assert found["classification"] in found["explanation"]
    assert server.http.get("/api/v1/forex/usdxyz/technical").status_code == 404


@pytest.mark.parametrize("transport", ["http", "stdio"])
async def test_the_official_mcp_client(server, transport):
    stdio = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=server.env)
    async with Client(f"{server.url}/mcp" if transport == "http" else stdio) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        analysis = await client.call_tool("analyse", {"question": QUESTION})
        quote = await client.call_tool("quote", {"asset": "USD/BRL", "as_of": "2024-11-05"})
        wrong = await client.call_tool("quote", {"asset": "dólar"})
    assert names == {"analyse", *TOOLS} - {"code", "calculate", "net_result"}
    assert server.read(analysis.structured_content["analysis_id"])["status"] == "complete"
    assert "27,46%" in analysis.content[0].text and "R$ 5,7850" in quote.content[0].text
    assert wrong.is_error and "asset" in wrong.content[0].text


def test_history_and_show_read_what_the_service_stored(server):
    def run(*arguments):
        return CliRunner().invoke(app, arguments, env=server.env)

    id = server.start("Qual a cotação da libra hoje?", wait=True)["id"]
    assert run("history", "--search", "libra").stdout.startswith(id)
    assert "A libra valia" in run("show", id).stdout
    assert run("show", "an_0").exit_code == 2


@pytest.mark.parametrize(("minutes", "status"), [(1, "complete"), (61, "failed")])
def test_a_run_that_a_crash_left_unstarted_is_started_unless_it_is_old(server, minutes, status):
    settings = Settings(**{name.lower(): value for name, value in server.env.items()})
    store, request = Store(open_database(settings)), settings.request(SIMPLE, date(2025, 3, 14))
    store.create(request)
    with store.engine.begin() as connection:
        earlier = analyses.update().values(
            created_at=datetime.now(UTC) - timedelta(minutes=minutes)
        )
        connection.execute(earlier.where(analyses.c.id == request.id))
    assert server.read(request.id, wait=True)["status"] == status


async def test_a_book_from_upload_to_erasure(server, vendor):
    def send(content, **fields):
        sent = {"files": {"file": content.encode()}, "data": {"name": "Faturas", **fields}}
        return server.http.post("/api/v1/books", **sent)

    def again():
        return server.http.post(f"{ANALYSES}/{first['id']}/rerun?wait=true").json()["answer"]

    assert send(SAMPLE).json()["rows"] == 7
    step = STEP | {"tool": "book_closing", "args": {"end": "2025-05-31"}}
    vendor.script(planner=[PLAN | {"steps": [step]}], writer=["{{s1.total}}"])
    first = server.start(
        "Fechamento de maio de 2025", wait=True, book="faturas", as_of="2025-06-18"
    )
    assert first["status"] == "complete" and "INV-1077" not in str(vendor.calls)
    table = f"{ANALYSES}/{first['id']}/tables/3.csv"
    assert "Taxa de partida: fonte" in server.http.get(table).text
    assert server.http.get(table.replace("3.csv", "9.csv")).status_code == 404
    async with Client(f"{server.url}/mcp") as client:
        seen = (await client.call_tool("book_open", {"book": "faturas"})).model_dump_json()
    assert "a pagar" in seen and "INV-1077" not in seen and "Fornecedor" not in seen

    other = SAMPLE.replace("62.000,00", "99.000,00")
    assert send(other).status_code == 409 and send(other, replace="true").status_code == 201
    assert again() == first["answer"]
    assert server.http.delete("/api/v1/books/faturas").status_code == 204
    assert server.http.get("/api/v1/books").json() == [] and again() == first["answer"]
    assert server.http.delete("/api/v1/books/faturas?versions=true").status_code == 204
    assert "foi apagada" in " ".join(again()["limitations"])
    assert "Taxa de partida" not in server.http.get(table).text
    assert server.http.post(ANALYSES, json={"question": "oi", "book": "faturas"}).status_code == 422
