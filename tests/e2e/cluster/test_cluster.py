"""What only several processes, or PostgreSQL, can show."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from advisor.errors import AdvisorError
from advisor.settings import Settings
from advisor.store.database import open_database
from tests.support.postgres import PASSWORD
from tests.support.serving import ANALYSES, PATIENCE, eventually
from tests.support.standins.models import DRAFT, QUESTION

MODEL = Settings.model_fields["embedding_model"].default


@pytest.fixture(scope="module")
def server(vendor, deploy):
    with deploy(EMBEDDING_MODEL=MODEL, **vendor.environment("openai")) as server:
        yield server


@pytest.fixture
def writing(server, vendor):
    """A run that waits at its writer, and the event that lets it go on."""
    go_on = threading.Event()
    vendor.calls.clear()
    vendor.script(writer=[lambda _: go_on.wait(PATIENCE) and DRAFT])
    id = server.start(QUESTION)["id"]
    eventually(lambda: "writer" in vendor.roles)
    yield id, go_on
    go_on.set()


def test_machines_that_start_at_once_migrate_once(postgres, tmp_path):
    def start(machine):
        open_database(Settings(advisor_home=tmp_path / str(machine), database_url=url)).dispose()
        return True

    url = postgres.new_database()
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(start, range(6)))


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [(PASSWORD, "senha-errada", "password"), ("/postgres", "/outro", "does not exist")],
)
def test_a_wrong_address_names_its_cause_and_no_password(postgres, right, wrong, cause):
    url = wrong.join(postgres.url().rsplit(right, 1))
    with pytest.raises(AdvisorError, match=f"DATABASE_URL.*{cause}") as raised:
        open_database(Settings(database_url=url))
    assert "senha-" not in str(raised.value)


def test_news_embedded_by_one_process_is_found_by_meaning_through_both(server):
    item = '{"title": "Inflação acelera no país", "published": "2024-12-18", "source": "Gazeta"}'
    server.http.post("/api/v1/news", files={"file": ("n.jsonl", item)}).raise_for_status()
    query = {"q": "preços sobem mais rápido", "since": "2024-12-18", "as_of": "2024-12-18"}
    assert eventually(
        lambda: all(server.http.get("/api/v1/news", params=query).json() for _ in "ab")
    )


def test_a_run_outlasts_a_crash_of_the_database(server, postgres, writing):
    id, go_on = writing
    postgres.kill()
    assert server.http.get(ANALYSES).status_code == server.http.get("/health").status_code == 503
    go_on.set()
    eventually(lambda: f"[{id}]: The database failed" in server.log)
    postgres.start()
    assert server.read(id, wait=True)["status"] == "complete" and PASSWORD not in server.log


def test_sigterm_lets_a_model_call_finish(server, vendor, writing):
    id, go_on = writing
    draining = list(server.workers)
    for worker in draining:
        worker.process.terminate()
    server.add_worker()
    assert [worker.process.poll() for worker in draining].count(None) == 1
    go_on.set()
    assert [worker.process.wait(PATIENCE) for worker in draining] == [0, 0]
    assert server.read(id, wait=True)["status"] == "complete"
    assert vendor.roles == ["planner", "writer", "verifier"]
