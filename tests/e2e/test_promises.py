"""Today's code against what each released version offered and stored. See docs/upgrades.md."""

import io
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from functools import reduce
from operator import getitem

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from advisor.news.meaning import is_supported
from advisor.settings import Settings
from advisor.wiring import open_services
from cli.main import app
from cli.reference import reference
from tests.support.released_home import RELEASED, eventually, product_on, traces, unpacked
from tests.support.released_interface import breaks, interface, samples
from tests.support.replays import replay
from tests.support.serving import ANALYSES, ROOT

VERSIONS = sorted(folder.name for folder in RELEASED.glob("[0-9]*"))


def offered_by(version):
    return {
        file.stem: json.loads(file.read_bytes()) for file in (RELEASED / version).glob("*.json")
    }


def restore(version, home):
    for name, content in unpacked(RELEASED / version / "home.tar.xz").items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    return json.loads((home / "expected.json").read_bytes())


def part_of(now, then):
    """`now` without the fields that were added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: part_of(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(part_of, now, then))
    return now


def figures(analysis):
    return {fact["label"]: fact["value"] for fact in analysis["answer"]["facts"]}


def assert_same_figures(new, old):
    assert new["status"] == old["status"] == "complete"
    values = list(figures(new).values())
    assert figures(old)
    assert {k: v for k, v in figures(old).items() if pytest.approx(v) not in values} == {}


def test_the_command_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text("utf-8") == reference()


@pytest.fixture(scope="module", params=VERSIONS)
def version(request):
    return request.param


async def test_nothing_that_was_offered_is_gone(version, store):
    with open_services(Settings(), store) as services:
        today = await interface(services)
    assert offered_by(version).keys() >= {"openapi", "commands", "settings", "mcp", "metrics"}
    assert breaks(offered_by(version), today) == []


GONE = object()
SCHEMAS = "openapi components schemas"
LIST = f"openapi paths {ANALYSES} get"
ASK = ["commands", "forex-advisor ask"]
PAGE = {"in": "query", "name": "page", "schema": {}}
# Each is a place in the first release's snapshot, its new value or edit, and the complaint.
CHANGES = [
    ("openapi paths /health", GONE, "GET /health is gone"),
    ("openapi paths /workflows post", GONE, "POST /workflows is gone"),
    (f"openapi paths {ANALYSES} post responses 202", GONE, "202 is gone"),
    (f"{LIST} parameters", lambda old: old[1:], "query:limit is gone"),
    (f"{LIST} parameters", lambda old: [*old, PAGE | {"required": True}], "page is now required"),
    (f"{LIST} parameters", lambda old: [*old, PAGE], None),
    (f"{SCHEMAS} NewAnalysis properties as_of", GONE, "as_of is gone"),
    (f"{SCHEMAS} NewAnalysis properties language", {"type": "string"}, None),
    (f"{SCHEMAS} NewAnalysis required", ["question", "source"], "source is now required"),
    (f"{SCHEMAS} Rating properties stars maximum", 4, "tighter maximum"),
    (f"{SCHEMAS} Rating properties stars type", "number", None),
    (f"{SCHEMAS} ChangeCondition properties direction enum", ["up", "down"], "value either"),
    (f"{SCHEMAS} ChangeCondition properties direction enum", lambda old: [*old, "flat"], None),
    (f"{SCHEMAS} Usage properties cost_usd", GONE, "items[] usage cost_usd is gone"),
    (f"{SCHEMAS} Usage properties cost_usd type", "string", "no longer number"),
    (
        f"{SCHEMAS} Usage properties cost_usd",
        lambda old: {"anyOf": [old, {"type": "null"}]},
        "null",
    ),
    (f"{SCHEMAS} Usage properties cost_brl", {"type": "number"}, None),
    (f"{SCHEMAS} Technical required", [], "symbol may now be absent"),
    ("sockets /ws/chat/{session_id}", GONE, "{session_id} is gone"),
    (ASK, GONE, "ask is gone"),
    ([*ASK, "properties", "--json"], GONE, "--json is gone"),
    ([*ASK, "properties", "1:question"], GONE, "question is gone"),
    ([*ASK, "properties", "--offline", "type"], "string", "no longer boolean"),
    ([*ASK, "properties", "--quiet"], {"type": "boolean"}, None),
    ([*ASK, "required"], ["--source"], "--source is now required"),
    ("settings environment properties live_data", GONE, "live_data is gone"),
    ("settings environment properties sandbox enum", ["local", "off"], "value e2b"),
    ("mcp quote", GONE, "mcp quote is gone"),
    ("mcp analyse properties thread_id", GONE, "thread_id is gone"),
    ("mcp forecast", {}, None),
    ("metrics forex_advisor_runs_in_flight", GONE, "runs_in_flight is gone"),
]


@pytest.fixture(scope="module")
def sample():
    """With only the routes that CHANGES needs, which is much quicker."""
    offered = offered_by("0.1.0")
    routes = ["/health", "/workflows", "/api/v1/schedules", "/api/v1/forex/{pair}/technical"]
    routes += [ANALYSES, f"{ANALYSES}/{{id}}/rating"]
    offered["openapi"]["paths"] = {path: offered["openapi"]["paths"][path] for path in routes}
    return offered


@pytest.mark.parametrize(("place", "change", "complaint"), CHANGES)
def test_a_removal_is_noticed_and_an_addition_passes(sample, place, change, complaint):
    *parents, key = place.split() if isinstance(place, str) else place
    old = {"openapi": {"paths": {}}, parents[0]: sample[parents[0]]}
    new = json.loads(json.dumps(old))
    parent = reduce(getitem, parents, new)
    if change is GONE:
        del parent[key]
    else:
        parent[key] = change(parent[key]) if callable(change) else change
    found = breaks(old, new)
    assert any(complaint in line for line in found) if complaint else found == []


async def test_the_histories_replay(version):
    histories = unpacked(RELEASED / version / "histories.tar.xz")
    assert histories
    for history in histories.values():
        await replay(history.decode())


def test_the_home_holds_nothing_of_the_machine_that_recorded_it(version):
    assert traces(unpacked(RELEASED / version / "home.tar.xz")) == []
    assert len(traces({"example": b"\x0c4242@laptop@ %/tmp/home/temporal.db"})) == 2


def test_a_database_of_a_later_version_is_refused_and_left_as_it_was(tmp_path):
    restore(VERSIONS[0], tmp_path)
    database = tmp_path / "advisor.db"
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = dump(database)
    result = CliRunner().invoke(app, ["history"], env={"ADVISOR_HOME": str(tmp_path)})
    assert (result.exit_code, "versão mais nova" in result.stderr) == (1, True)
    assert dump(database) == before


def dump(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


@pytest.fixture(scope="module")
async def old(version, tmp_path_factory):
    """Today's product on a copy of that version's home, with what it said before any work."""
    home = tmp_path_factory.mktemp("released")
    expected = restore(version, home)
    async with product_on(home) as product:
        product.ids, product.expected = expected["ids"], expected
        product.then = {call["path"]: call["reply"] for call in expected["replies"]}
        product.totals = samples((await product.call("/metrics")).decode())
        product.replies = [await product.call(c["path"], c["body"]) for c in expected["replies"]]
        async with product.worker():
            yield product


def recorded(old, name):
    return old.then[f"{ANALYSES}/{old.ids[name]}"]


def test_what_was_stored_reads_the_same(old):
    """Analyses, events, threads, imports, articles, stored workflows, the alert and the totals."""
    for now, call in zip(old.replies, old.expected["replies"], strict=True):
        if is_supported() or "combustível" not in call["path"]:
            assert part_of(now, call["reply"]) == call["reply"], call["path"]
    assert part_of(old.totals, old.expected["totals"]) == old.expected["totals"]


@pytest.mark.skipif(not is_supported(), reason="Chroma has no wheel here")
async def test_the_news_index_serves_without_being_rebuilt(old):
    [found] = await old.call("/api/v1/news?q=combustível")
    assert "Gasolina" in found["title"]
    assert not any(found["title"] in text for text in old.model.encoded)


async def test_an_old_analysis_gives_its_reports(old):
    route = f"{ANALYSES}/{old.ids['with_news']}"
    for kind in ("md", "html"):
        assert b"https://g.example/2024-12-18" in await old.call(f"{route}/report.{kind}")
    book = load_workbook(io.BytesIO(await old.call(f"{route}/report.xlsx")))
    cells = [cell for sheet in book for row in sheet.values for cell in row]
    # Those of its facts, and one that only the stored quotes hold.
    assert set(figures(recorded(old, "with_news"))) <= set(cells)
    assert pytest.approx(old.expected["a_close"]) in cells


@pytest.mark.parametrize("name", ["rated", "with_news", "closing"])
async def test_a_rerun_gives_the_same_figures(old, version, name):
    if (version, name) == ("0.1.0", "closing"):
        pytest.skip("it had no books")
    again = await old.call(f"{ANALYSES}/{old.ids[name]}/rerun?wait=true", method="POST")
    assert_same_figures(again, recorded(old, name))
    assert ("https://g.example/" in again["answer"]["markdown"]) == (name == "with_news")


async def test_a_thread_goes_on_over_the_imported_prices(old):
    first = old.then[f"{ANALYSES}?thread_id=conversa"]["items"][-1]
    assert_same_figures(await old.ask("e em novembro de 2024?", thread_id="conversa"), first)


async def test_the_stored_workflow_takes_another_turn(old):
    turn = {"message": "e o euro?", "thread_id": "boletim"}
    config = {"agent_config": {"workflow_id": old.ids["flow"]}}
    reply = await old.call("/workflow-agent/invoke", turn | config)
    assert reply["response_metadata"]["status"] == "complete"
    assert "euro" in reply["content"] and "12/2024" in reply["content"]


async def test_the_alert_keeps_its_clock_and_does_not_ring_twice(old):
    await old.fire_above_the_ceiling(old.ids["schedule"], "still_met")
    times = list(map(datetime.fromisoformat, (await old.call(old.ids["schedule"]))["next_runs"]))
    assert {f"{time:%d/%m %H:%M}" for time in times} == {"29/02 09:30"}
    assert min(times) > datetime.now(UTC)


@pytest.mark.parametrize("name", ["queued", "paused"])
async def test_a_run_in_flight_finishes(old, name):
    route = f"{ANALYSES}/{old.ids[name]}"

    async def is_taken():
        status = (await old.call(route))["status"]
        return status != "queued" and status

    if name == "paused":
        assert await eventually(is_taken) == "paused"
        await old.call(f"{route}/resume", method="POST")
    assert_same_figures(await old.call(f"{route}?wait=true"), recorded(old, "rated"))
