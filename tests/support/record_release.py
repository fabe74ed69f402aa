"""Writes tests/released/VERSION, which test_promises.py holds every later version to."""

import asyncio
import io
import json
import math
import re
import shutil
import socket
import sqlite3
import tarfile
import tempfile
import tomllib
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from tests.support.books import SAMPLE
from tests.support.released_home import AS_OF, RELEASED, eventually, product_on, traces
from tests.support.released_interface import interface, samples
from tests.support.serving import ANALYSES, ROOT

QUESTION = "Quanto o dólar subiu em dezembro de 2024?"
DAYS = [date(2024, 10, 1) + timedelta(days) for days in range(115)]
CLOSES = {day: 5.5 + n / 200 + math.sin(n) / 30 for n, day in enumerate(DAYS) if day.weekday() < 5}
HEADLINES = {
    "2024-12-11": "Comitê fictício eleva a Selic",
    "2024-12-18": "Dólar avança em dia de cautela com as contas públicas",
    "2024-12-19": "Gasolina fica mais cara nos postos",
}
ALERT = {
    "name": "Teto",
    "question": "Qual a cotação do dólar?",
    # Seldom, since a server that starts years later goes through each time that it missed.
    "cron": "30 9 29 2 *",
    "source": "mesa",
    "condition": {"kind": "price", "direction": "above", "threshold": 6.2},
}
# The rest of a home is logs, locks and the addresses of running servers.
KEPT = ("advisor.db", "temporal/temporal.db", "chroma/**/*")


async def fill(product):
    """Returns the ids of what it stored, and the replies that must stay the same."""
    for name in ("banco", "mesa"):
        await product.import_prices(name, CLOSES)
    await product.call("/api/v1/books", data={"name": "faturas"}, files={"file": SAMPLE})
    articles = [
        {"title": title, "published": day, "source": "Gazeta", "url": f"https://g.example/{day}"}
        for day, title in HEADLINES.items()
    ]
    await product.call("/api/v1/news", files={"file": json.dumps(articles)})
    await asyncio.to_thread(product.services.newsroom.embed_backlog)
    flow = await product.call(
        "/workflows", json.loads((ROOT / "examples/analysis.json").read_text())
    )
    alert = await product.call("/api/v1/schedules", ALERT)
    ids = {"flow": flow["id"], "schedule": f"/api/v1/schedules/{alert['id']}"}

    cancelled = (await product.ask(QUESTION, wait=False))["id"]
    await product.call(f"{ANALYSES}/{cancelled}/cancel", method="POST")
    ids["paused"] = await start_paused(product)
    async with product.worker():
        ids["rated"] = (await product.ask(QUESTION))["id"]
        await product.call(f"{ANALYSES}/{ids['rated']}/rating", {"stars": 4})
        await product.ask("Qual a volatilidade do dólar em novembro de 2024?", thread_id="conversa")
        await product.ask("e em outubro de 2024?", thread_id="conversa")
        ids["with_news"] = (await product.ask("Por que o dólar subiu em dezembro de 2024?"))["id"]
        await product.ask("Por que o dólar subiu em outubro de 2024?")
        await product.ask("Qual a capital da França?")
        on_the_book = {"book": "faturas", "source": "ecb", "as_of": "2025-06-18"}
        ids["closing"] = (await product.ask("Faça o fechamento de maio", **on_the_book))["id"]
        turn = {"message": QUESTION, "thread_id": "boletim"}
        await product.call(
            "/workflow-agent/invoke", turn | {"agent_config": {"workflow_id": flow["id"]}}
        )
        await product.fire_above_the_ceiling(ids["schedule"], "complete")
        await product.call(f"{ANALYSES}/{cancelled}?wait=true")

        async def is_paused():
            return (await product.call(f"{ANALYSES}/{ids['paused']}"))["status"] == "paused"

        await eventually(is_paused)
    ids["queued"] = (await product.ask(QUESTION, wait=False))["id"]
    a_close = round(CLOSES[date(2024, 12, 4)], 4)
    return {"ids": ids, "a_close": a_close, **await read_back(product, ids)}


async def start_paused(product):
    request = product.service.settings.request(QUESTION, date.fromisoformat(AS_OF), "banco")
    # With the usual limit, it would be cancelled a day after the recording.
    await product.service.runs.start(request.with_settings(pause_limit=timedelta(days=36_500)))
    await product.call(f"{ANALYSES}/{request.id}/pause", method="POST")
    return request.id


async def read_back(product, ids):
    listed = (await product.call(f"{ANALYSES}?limit=100"))["items"]
    ended = {
        found["id"]: found for found in listed if found["id"] not in (ids["paused"], ids["queued"])
    }
    statuses = {found["status"] for found in ended.values()}
    assert statuses == {"complete", "partial", "declined", "cancelled"}, statuses
    assert "https://g.example/" in ended[ids["with_news"]]["answer"]["markdown"]
    paths = [f"{ANALYSES}/{id}{part}" for id in ended for part in ("", "/events")]
    paths += [f"{ANALYSES}?{query}" for query in ("thread_id=conversa", "q=franca")]
    paths += ["/api/v1/prices", "/api/v1/books", "/workflows", ids["schedule"]]
    paths += [f"/api/v1/news?q={word}&limit=1" for word in ("selic", "contas", "combustível")]
    calls = [(path, None) for path in paths]
    calls += [("/history", {"thread_id": thread}) for thread in ("conversa", "boletim")]
    replies = [{"path": p, "body": b, "reply": await product.call(p, b)} for p, b in calls]
    for call in replies:
        assert call["reply"], call["path"]
        if call["path"] == ids["schedule"]:
            del call["reply"]["next_runs"]
    return {"replies": replies, "totals": samples((await product.call("/metrics")).decode())}


def home_files(home):
    anonymize(home / "temporal/temporal.db", home)
    for index in home.glob("chroma/*/"):
        # Until it is first saved, an index is reserved space: leftovers of the server's memory.
        if not (index / "index_metadata.pickle").exists():
            for file in (index / "data_level0.bin", index / "length.bin"):
                file.write_bytes(bytes(file.stat().st_size))
    assert not list(home.rglob("*-wal")), "a database was left open"
    files = [file for pattern in KEPT for file in sorted(home.glob(pattern)) if file.is_file()]
    return {file.relative_to(home).as_posix(): file.read_bytes() for file in files}


def anonymize(database, home):
    """Temporal notes its pid, host and file. Masks of the same length keep protobuf whole."""
    host, path = (re.escape(text).encode() for text in (socket.gethostname(), str(home)))
    private = re.compile(rb"(?:\d*@%s@|%s)" % (host, path))

    def masked(value):
        return private.sub(lambda found: b"x" * len(found[0]), value)

    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.create_function("masked", 1, masked)
        blobs = connection.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND c.type LIKE '%BLOB'"
        )
        for table, column in blobs.fetchall():
            connection.execute(
                f"UPDATE {table} SET {column} = masked({column}) WHERE typeof({column}) = 'blob'"
            )
        # Drops the bytes of former rows.
        connection.execute("VACUUM")


def pack(archive, files):
    """With no owner and no times."""
    with tarfile.open(archive, "w:xz", preset=9) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))


def as_json(value):
    return (json.dumps(value, indent=1, ensure_ascii=False) + "\n").encode()


async def record(home, folder):
    async with product_on(home) as product:
        expected = await fill(product)
        offered = await interface(product.services)
    histories = sorted((ROOT / "tests/histories").glob("*.json"))
    archives = {
        "home": home_files(home) | {"expected.json": as_json(expected)},
        "histories": {file.name: file.read_bytes() for file in histories},
    }
    for files in archives.values():
        assert not (found := traces(files)), found
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, files in archives.items():
        pack(folder / f"{name}.tar.xz", files)
    for name, part in offered.items():
        (folder / f"{name}.json").write_bytes(as_json(part))


if __name__ == "__main__":
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(record(Path(temporary).resolve(), RELEASED / version))
    print(f"Wrote tests/released/{version}")
