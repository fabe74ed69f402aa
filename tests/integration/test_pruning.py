"""Pruning frees what only old analyses used, and nothing that another needs."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from advisor.errors import ConflictError
from advisor.settings import Settings
from advisor.store.books import Books
from advisor.store.pruning import Pruning
from advisor.store.records import open_store
from advisor.store.schema import analyses, artifacts, book_contents, turns
from advisor.wiring import open_services
from api.runs import Runs
from cli.main import app
from tests.support.books import SAMPLE, book_from
from worker import build_activities, build_worker

YEAR_AGO, MONTH_AGO = (datetime.now(UTC) - timedelta(days) for days in (365, 30))


@pytest.fixture
async def runs(temporal, task_queue, fresh_store):
    services = open_services(Settings(), fresh_store)
    async with build_worker(temporal, task_queue, build_activities(services)):
        yield Runs(temporal, services.settings, fresh_store, services.market, task_queue)


async def ask(runs, question, **fields):
    started = await runs.start(Settings().request(question, date(2025, 6, 18), **fields))
    analysis = await runs.finished(started)
    assert analysis.status == "complete"
    return analysis


def age(store, id):
    with store.engine.begin() as connection:
        connection.execute(analyses.update().filter_by(id=id).values(created_at=YEAR_AGO))
        connection.execute(turns.update().filter_by(run_id=id).values(created_at=YEAR_AGO))


def count(store, table):
    with store.engine.connect() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


async def test_what_a_kept_analysis_needs_stays_and_the_rest_is_freed(runs, fresh_store, tmp_path):
    store, pruning = fresh_store, Pruning(fresh_store.engine)
    Books(store.engine).save(book_from(tmp_path, SAMPLE), replace=False)
    kept = [
        await ask(runs, question)
        for question in ("Faça o fechamento de maio de 2025", "Tabela diária do dólar em 2024")
    ]
    needed = count(store, artifacts), count(store, book_contents)
    for question in ("Tabela diária do dólar em 2024", "Quanto o iene subiu em 2023?"):
        age(store, (await ask(runs, question, thread_id="antiga")).id)
    age(store, (await ask(runs, "Faça o fechamento de abril de 2025")).id)

    foreseen = pruning.prune(MONTH_AGO, dry_run=True)
    assert foreseen.analyses == 3 and foreseen.bytes > 0 and count(store, analyses) == 5
    assert pruning.prune(MONTH_AGO) == foreseen
    assert (count(store, artifacts), count(store, book_contents)) == needed
    assert count(store, turns) == 0
    for first in kept:
        again = await runs.finished(await runs.rerun(first.id))
        assert again.answer == first.answer

    assert pruning.prune(datetime.now(UTC)).analyses == 4
    assert (count(store, artifacts), count(store, book_contents)) == (0, 1)


def test_an_open_analysis_and_what_it_has_stored_so_far_are_left(fresh_store):
    request, pruning = Settings().request("dólar hoje"), Pruning(fresh_store.engine)
    with fresh_store.engine.begin() as connection:
        connection.execute(artifacts.insert().values(id="0" * 32, content=b"of no known time"))
    fresh_store.keep([b"earlier"])
    fresh_store.create(request)
    fresh_store.keep([b"its own"])
    assert pruning.prune(datetime.now(UTC)) == (0, 1, len(b"earlier"))
    with pytest.raises(ConflictError, match="ainda não terminou"):
        pruning.remove(request.id)
    fresh_store.abort(request.id, "Encerrada.")
    assert pruning.prune(datetime.now(UTC))[:2] == (1, 2)


async def test_the_id_of_a_pruned_analysis_can_be_asked_again(runs, fresh_store, temporal):
    request = Settings().request("Quanto estava o dólar?", date(2025, 6, 18))
    for _ in range(2):
        assert (await runs.analyse(request)).status == "complete"
        await temporal.get_workflow_handle(request.id).result()
        assert Pruning(fresh_store.engine).prune(datetime.now(UTC)).analyses == 1


def test_the_command_leaves_no_trace_in_the_file(tmp_path):
    def prune(*options):
        arguments = ["prune", "--older-than", "0", *options]
        return CliRunner().invoke(app, arguments, env={"ADVISOR_HOME": str(tmp_path)}).stdout

    with open_store(Settings(advisor_home=tmp_path)) as store:
        store.create(request := Settings().request("Converta 987654 dólares"))
        store.abort(request.id, "Encerrada.")
    assert "Seriam apagados: análises, 1;" in prune("--dry-run")
    assert json.loads(prune("--json"))["analyses"] == 1
    assert not any(b"987654" in file.read_bytes() for file in tmp_path.glob("advisor.db*"))
