import socket
from datetime import date

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from temporalio.testing import ActivityEnvironment

from advisor.domain.analysis import Event
from advisor.domain.run import StepCall
from advisor.errors import AdvisorError
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.packing import unpack
from advisor.store.schema import metadata
from advisor.wiring import open_services
from tests.support.scripted import request, step
from worker import build_activities


def test_migrations_build_the_declared_schema(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_first_ending_stands(store):
    asked = request()
    store.create(asked)
    complete = asked.queued().model_copy(update={"status": "complete"})
    events = [Event(phase="complete", data={"status": "complete"})]
    store.close(asked, complete, events)

    store.abort(asked.id, "Tarde demais.")
    store.create(asked)
    assert store.analysis(asked.id).model_copy(update={"created_at": None}) == complete
    assert store.events(asked.id) == events


async def test_quotes_behind_a_fact_can_be_read_back(store):
    call = StepCall(request=request(), step=step(1), inputs=[])
    result = await ActivityEnvironment().run(
        build_activities(open_services(Settings(), store)).run_step, call
    )
    fact = result.result.facts[0]
    closes = unpack(store.artifact(fact.datasets[0]))
    assert closes["2024-11-05"] == fact.value == pytest.approx(5.7850, abs=5e-5)
    assert closes.index[-1].date() == date(2024, 11, 5)


def test_database_of_a_newer_version_is_refused(tmp_path):
    settings = Settings(advisor_home=tmp_path)
    engine = open_database(settings)
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    engine.dispose()
    with pytest.raises(AdvisorError, match="versão mais nova"):
        open_database(settings)


def test_file_that_is_no_database_is_refused_with_its_place(tmp_path):
    (tmp_path / "advisor.db").write_text("not a database " * 100)
    with pytest.raises(AdvisorError, match=f"abrir o banco de dados.*{tmp_path.name}"):
        open_database(Settings(advisor_home=tmp_path))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("banco", "deve ser postgresql://"),
        ("mysql://ana:segredo@127.0.0.1/x", "deve ser postgresql://"),
        ("postgresql://ana:segredo@127.0.0.1:porta/x", "deve ser postgresql://"),
        ("postgres://ana:segredo@127.0.0.1:{closed}/x", "refused"),
        ("sqlite:///{folder}/falta/x.db", "unable to open"),
    ],
)
def test_a_wrong_database_url_names_its_cause_and_no_password(url, cause, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = url.format(closed=closed.getsockname()[1], folder=tmp_path)
        with pytest.raises(AdvisorError, match=f"DATABASE_URL.*{cause}") as raised:
            open_database(Settings(database_url=url))
    assert "segredo" not in str(raised.value)
