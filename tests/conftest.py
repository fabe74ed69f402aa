import os
import uuid
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import settings as hypothesis_settings

from advisor.news.chroma_server import local_chroma
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from cli.temporal_client import temporal_client
from tests.support.postgres import Postgres
from tests.support.serving import Deployment, environment
from tests.support.standins.markets import Services

hypothesis_settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None
)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--cluster",
        action="store_true",
        help="on PostgreSQL and a Chroma server, with two of each process",
    )


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test sees the developer's keys, settings, `.env` or home."""
    own = {name.upper() for name in Settings.model_fields}
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in own or name.startswith(("ANTHROPIC_", "OPENAI_", "E2B_", "TEMPORAL_")):
                patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        patch.setenv("ADVISOR_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("LIVE_DATA", "false")
        patch.setenv("EMBEDDING_MODEL", "off")
        patch.setenv("NEWS_FEEDS", "off")
        patch.setenv("NEWS_SEARCH_URL", "off")
        patch.setenv("SANDBOX", "off")
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def new_database(request):
    """Gives a DATABASE_URL; None, for SQLite in the home, unless the run is on the cluster."""
    on_cluster = request.config.getoption("--cluster")
    return request.getfixturevalue("postgres").new_database if on_cluster else lambda: None


@pytest.fixture(scope="session")
def store(_isolated, new_database):
    engine = open_database(Settings(database_url=new_database()))
    yield Store(engine)
    engine.dispose()


@pytest.fixture(scope="session")
def deploy(temporal, new_database, tmp_path_factory):
    """Gives the running service: `serve`, with its worker `apart` if asked, or else the cluster."""

    @contextmanager
    def deploy(apart=False, **settings):
        home = tmp_path_factory.mktemp("service") / "home"
        env, counts = environment(home, temporal, **settings), (1, int(apart))
        with ExitStack() as stack:
            if url := new_database():
                chroma = stack.enter_context(local_chroma(home.with_name("chroma")))
                env, counts = env | {"DATABASE_URL": url, "CHROMA_URL": chroma}, (2, 2)
            yield stack.enter_context(Deployment(env, *counts))

    return deploy


@pytest.fixture(scope="session")
async def temporal(_isolated):
    """A client of the product's own embedded server."""
    async with temporal_client(Settings()) as (client, _):
        yield client


@pytest.fixture
def task_queue():
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def fresh_store(tmp_path, new_database):
    """A store of the test's own, for what fills the cache or the imports."""
    engine = open_database(Settings(advisor_home=tmp_path / "home", database_url=new_database()))
    yield Store(engine)
    engine.dispose()


@pytest.fixture
def services():
    standin = Services()
    yield standin
    standin.close()
