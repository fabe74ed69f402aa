"""The product on a home folder, in this process: what the recorder and the checks share."""

import asyncio
import json
import re
import tarfile
import time
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

import httpx2
from temporalio.client import Client

from advisor.news.embedding_model import EmbeddingModel
from advisor.news.newsroom import Newsroom
from advisor.settings import Settings, today
from advisor.store.database import open_database
from advisor.store.records import Store
from advisor.wiring import open_services
from api.app import create_app
from api.service import Service
from cli.temporal_client import temporal_client
from tests.support.serving import ANALYSES, PATIENCE
from worker import build_activities, build_worker, service_activities

RELEASED = Path(__file__).parents[1] / "released"
# The default identity is the process id and the host name.
IDENTITY = "recorder"
AS_OF = "2025-01-23"


def unpacked(archive):
    """Each file's bytes, by its name."""
    with tarfile.open(archive) as files:
        return {file.name: files.extractfile(file).read() for file in files}


def traces(files):
    """What looks like a machine's path, or like Temporal's `pid@host`."""
    pattern = (
        rb"/(?:tmp|var|private|home|Users|root|usr|opt)/[!-~]+|\.py\"|\d{2,}@[\w.-]{2,}@|system@"
    )
    return [(name, found) for name in files for found in re.findall(pattern, files[name])]


def http_client(app):
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1")


async def eventually(look):
    deadline = time.monotonic() + PATIENCE
    while not (found := await look()):
        assert time.monotonic() < deadline, "waited in vain"
        await asyncio.sleep(0.05)
    return found


class Topics(EmbeddingModel):
    """Needs no download. Released indexes hold its vectors, so it must never change."""

    TOPICS = (("gasolina", "combustível"), ("dólar",), ("selic",))

    def __init__(self):
        super().__init__("topics")
        self.encoded = []

    def is_downloaded(self):
        return True

    def encode(self, texts):
        self.encoded += texts
        return [
            [0.1, *(float(any(word in text.lower() for word in topic)) for topic in self.TOPICS)]
            for text in texts
        ]


class Product:
    def __init__(self, services, service, http, model):
        self.services, self.service, self.http, self.model = services, service, http, model

    def worker(self):
        service, services = self.service, self.services
        activities = build_activities(services), service_activities(services)
        return build_worker(service.client, service.settings.task_queue, *activities)

    async def call(self, path, body=None, method=None, **more):
        method = method or ("GET" if body is None and not more else "POST")
        async with asyncio.timeout(PATIENCE):
            reply = await self.http.request(method, path, json=body, **more)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        if reply.headers["content-type"].startswith("text/event-stream"):
            lines = [line.partition(": ") for line in reply.text.splitlines()]
            return [json.loads(value) for field, _, value in lines if field in ("id", "data")]
        return reply.json() if "json" in reply.headers["content-type"] else reply.content

    async def ask(self, question, wait=True, **fields):
        body = {"question": question, "as_of": AS_OF, "source": "banco", **fields}
        return await self.call(f"{ANALYSES}?wait={wait}", body)

    async def import_prices(self, name, closes):
        rows = "".join(f"{day},{close:.4f}\n" for day, close in closes.items())
        form = {"asset": "USD/BRL", "name": name, "replace": "true"}
        await self.call("/api/v1/prices", data=form, files={"file": f"data,fechamento\n{rows}"})

    async def fire_above_the_ceiling(self, schedule, outcome):
        """An alert takes no old quote, so it gets those of the days up to today."""
        closes = {today() - timedelta(days): 6.5 + days / 100 for days in range(9, -1, -1)}
        await self.import_prices("mesa", closes)
        await self.call(f"{schedule}/trigger", method="POST")

        async def has_fired():
            return ((await self.call(schedule))["last_run"] or {}).get("outcome") == outcome

        await eventually(has_fired)


@asynccontextmanager
async def product_on(home):
    """With the default settings, less the network, whatever the environment says. No worker yet."""
    settings = Settings.model_construct(advisor_home=home, live_data=False, sandbox="off")
    store, model = Store(open_database(settings)), Topics()
    with open_services(settings, store, newsroom=Newsroom(settings, store, model)) as services:
        async with temporal_client(settings) as (shared, _):
            client = await Client.connect(
                shared.service_client.config.target_host,
                data_converter=shared.data_converter,
                identity=IDENTITY,
            )
            service = Service(client, services, None)
            async with http_client(create_app(service)) as http:
                yield Product(services, service, http, model)
    services.store.engine.dispose()
