import os
import uuid

import pytest
from hypothesis import settings as hypothesis_settings

from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from cli.temporal_server import temporal_client
from tests.standins.markets import Services

hypothesis_settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test sees the developer's keys, settings, `.env` or home."""
    own = {name.upper() for name in Settings.model_fields}
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in own or name.startswith(("ANTHROPIC_", "OPENAI_", "E2B_")):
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
def store(_isolated):
    engine = open_database(Settings())
    yield Store(engine)
    engine.dispose()


@pytest.fixture(scope="session")
async def temporal(_isolated):
    """A client of the product's own embedded server."""
    async with temporal_client(Settings()) as (client, _):
        yield client


@pytest.fixture
def task_queue():
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def fresh_store(tmp_path):
    """A store of the test's own, for what fills the cache or the imports."""
    engine = open_database(Settings(advisor_home=tmp_path / "home"))
    yield Store(engine)
    engine.dispose()


@pytest.fixture
def services():
    standin = Services()
    yield standin
    standin.close()
