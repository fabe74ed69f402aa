"""A model's code, from the plan to the answer, in the real local sandbox."""

import base64
import threading
import uuid
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest

from advisor.answers.composition import compose, plain_draft
from advisor.domain.article import Article
from advisor.domain.program import Program
from advisor.domain.run import Brief, StepCall
from advisor.errors import UnusableReplyError
from advisor.llm.replies import read_program
from advisor.market import ecb_history
from advisor.sandbox.execution import Execution
from advisor.settings import Settings
from advisor.toolkit.generated_code.checks import check_values, check_words
from advisor.toolkit.generated_code.constants import constants
from advisor.wiring import open_services
from tests.support.answers import plan_of
from tests.support.standins.models import PLAN, StandIn
from tests.support.standins.programs import ARGS, CODE_PLAN, WEEKDAYS
from worker import build_activities, build_worker
from workflows import client as workflows

QUESTION = "Qual o retorno médio do dólar por dia da semana em 2024?"
DRAFT = "{{s1.monday}}"


@pytest.fixture
def server():
    with StandIn() as server:
        server.script(planner=[CODE_PLAN], writer=[DRAFT])
        yield server


@pytest.fixture
def analyse(server, temporal, store):
    async def analyse(**changes):
        settings, queue = server.settings("openai", **changes), uuid.uuid4().hex
        request = settings.request(QUESTION, date(2025, 3, 14))
        async with build_worker(temporal, queue, build_activities(open_services(settings, store))):
            await (await workflows.start(temporal, request, queue)).result()
        return store.analysis(request.id)

    return analyse


async def test_a_question_that_no_tool_covers_is_answered_after_one_repair(server, analyse):
    server.script(coder=["df['retorno'].mean()", f"Aqui está:\n```python\n{WEEKDAYS}\n```"])
    analysis = await analyse(sandbox="local")
    assert analysis.status == "complete"
    assert server.roles == ["planner", "coder", "coder", "writer", "verifier"]
    first, repair = (call.user for call in server.calls[1:3])
    assert "256 linhas" in first and "close, change" in first
    assert "KeyError" in repair and "df['retorno']" in repair

    history = ecb_history.bundled_history()
    changes = (history["BRL"] / history["USD"]).dropna().pct_change().loc["2024"] * 100
    monday, *tabled = analysis.answer.facts
    assert monday.value == pytest.approx(changes[changes.index.day_of_week == 0].mean())
    assert (monday.generated, monday.code, monday.source) == (True, WEEKDAYS, "código gerado (ecb)")
    assert [row[1].fact_id for row in analysis.answer.tables[0].rows] == [f.id for f in tabled]
    assert base64.b64decode(analysis.answer.charts[0].png).startswith(b"\x89PNG")


async def test_code_that_keeps_failing_ends_honestly_and_none_of_it_is_shown(server, analyse):
    server.script(coder=["```sh\necho 'o dólar vai a 9,99' >&2; exit 1\n```"])
    analysis = await analyse(sandbox="local")
    assert (analysis.status, server.roles.count("coder")) == ("declined", 3)
    assert "terminou com erro" in analysis.answer.markdown
    assert "9,99" not in analysis.model_dump_json()


@pytest.mark.parametrize(
    "off", [{"sandbox": "off"}, {"sandbox": "local", "executor_model": "builtin"}]
)
async def test_code_is_not_offered_where_it_cannot_be_written_or_run(server, analyse, off):
    server.script(planner=[CODE_PLAN, PLAN], writer=["{{s1.change}}"])
    await analyse(**off)
    assert server.roles == ["planner", "planner", "writer", "verifier"]
    assert "Último recurso" not in str(server.calls[0].body)
    assert "não está disponível" in server.calls[1].user


def tried(store, code, **args):
    settings = Settings(sandbox="local")
    call = StepCall(
        request=settings.request(QUESTION),
        step=plan_of(("code", ARGS | {"indicators": ["rsi14"], **args})).steps[0],
        inputs=[],
        program=Program(text=code),
    )
    attempt = open_services(settings, store).executor.try_code(call, threading.Event())
    return attempt, Brief(request=call.request, results=[attempt.result])


def test_a_typed_value_in_disguise_is_found_by_running_on_other_data(store):
    attempt, _ = tried(store, "fact('rsi', df['rsi14'].iloc[255] * 0 + 579 / 100, 'RSI')")
    assert attempt.result.status == "error" and "não muda quando os dados mudam" in attempt.error


def test_labels_with_dates_and_whole_numbers_pass_the_gates(store):
    code = """
months = df.close.groupby(df.index.to_period("M")).median()
table("Mediana em 2024", months.head(3), unit="BRL")
fact("p95", df.change.quantile(0.95), "Percentil 95 da variação", "%")
fact("january", months.iloc[0], "Mediana", "BRL", start=months.index[0], end=months.index[0])
"""
    _, brief = tried(store, code)
    assert (brief.facts[1].start, brief.facts[1].end) == (date(2024, 1, 2), date(2024, 1, 31))
    answer, faults = compose(plain_draft(brief) + "\n\n{{s1.t1_3_1}}", brief)
    assert not faults and answer.markdown.count("(código gerado") == 3
    assert answer.tables[0].title.endswith("(código gerado)")


def test_a_remembered_figure_is_shown_as_the_codes_assumption(store):
    code = """
ipca = 4.83
nominal = (df.close.iloc[-1] / df.close.iloc[0] - 1) * 100
fact("real", nominal - ipca, "Variação real", "%", change=True, decimals=3)
"""
    _, brief = tried(store, code)
    answer, _ = compose(plain_draft(brief), brief)
    assert answer.markdown.endswith("% (código gerado, que supõe ipca = 4,83).")
    assert "ipca = 4,83" in answer.facts[0].method and "ipca = 4,83" in answer.limitations[-1]


@pytest.mark.parametrize(
    ("language", "code", "shown"),
    [
        ("python", "x = df.close.mean() * 1.0483 - float('0.5')", ["1,0483", "0,5"]),
        ("python", "ipca = {2023: 4.62, 2024: -4}", ["ipca = 4,62", "ipca = -4"]),
        ("python", "x = df[df.change > 2.5].head(3).close.iloc[-1] * 100", ["2,5"]),
        ("python", "compre_dolar_agora = 7.1", ["7,1"]),
        ("python", "df.plot(figsize=(10.5, 4)); plt.axhline(y=0, alpha=0.4)", []),
        ("shell", "ipca=4.83; awk -F, '{print $2 * 1.5}' data/USD-BRL.csv", ["ipca = 4,83", "1,5"]),
    ],
)
def test_the_constants_of_a_program(language, code, shown):
    assert constants(Program(language=language, text=code)) == shown


@pytest.mark.parametrize(
    ("title", "row", "dates"),
    [
        ("Média", "março", (date(2024, 3, 1), date(2024, 3, 31))),
        ("Média", "janeiro", (date(2024, 1, 2), date(2025, 1, 31))),
        ("Média em 2024", "janeiro", (date(2024, 1, 2), date(2024, 1, 31))),
        ("Média", "jan/2025", (date(2025, 1, 1), date(2025, 1, 31))),
    ],
)
def test_a_months_label_keeps_its_dates_in_a_period_of_over_a_year(store, title, row, dates):
    code = f"table({title!r}, pd.Series([df.close.mean()], [{row!r}], name='Valor'), unit='BRL')"
    _, brief = tried(store, code, period={"start": "2024-01-01", "end": "2025-02-14"})
    assert (brief.facts[0].start, brief.facts[0].end) == dates


def test_a_rerun_runs_the_same_code_on_the_same_quotes_and_cites_the_same_news(fresh_store):
    def run(program, frames, *_):
        return reported(float(next(iter(frames.values())).close.mean()) + len(program.text), "BRL")

    def publish(title):
        published = datetime(2024, 12, 18, tzinfo=UTC)
        services.newsroom.add([Article(title=title, published=published, source="Gazeta")])

    def results(request, **given):
        calls = [StepCall(request=request, step=s, inputs=[], **given) for s in plan.tool_steps]
        return [services.executor.run(call) for call in calls]

    plan = plan_of(("code", ARGS), ("news", {"query": "dólar", "period": ARGS["period"]}))
    with open_services(Settings(), fresh_store) as services:
        services.executor.sandbox = lambda: SimpleNamespace(run=run)
        request = services.settings.request(QUESTION)
        publish("Dólar dispara apesar de leilão")
        first = results(request, program=Program(text="media()"))
        ended = {"status": "complete", "plan": plan, "executions": first}
        analysis = request.queued().model_copy(update=ended)
        fresh_store.close(request, analysis, [])
        publish("Dólar recua depois do Copom")
        services.market.load = lambda *_, **__: pytest.fail("a rerun asked for quotes")
        assert results(request.model_copy(update={"rerun": analysis.as_rerun()})) == first
    assert first[0].result.facts and "leilão" in first[1].model_dump_json()


def reported(value, unit="", label="Valor"):
    return Execution(facts=[{"name": "x", "label": label, "value": value, "unit": unit}])


@pytest.mark.parametrize(
    ("code", "value", "unit", "control", "refused"),
    [
        ("fact('x', 5.79)", 5.79, "BRL", None, True),
        ("fact('x', -.47)", -0.47, "%", 1.3, True),
        ("echo 5,79", 5.79, "BRL", None, True),
        ("fact('x', 1_200)", 1200, "", 1200, True),
        ("fact('x', 20 + 7)", 27, "%", 27, True),
        ("fact('x', df.close.mean())", 5.79, "BRL", 6.3, False),
        ("fact('x', (df.change > 5).sum())", 5, "", 31, False),
        ("fact('x', df.index.month.nunique())", 12, "", 12, False),
        ("fact('x', (df.close > 8).mean() * 100)", 0, "%", 0, False),
    ],
)
def test_a_literal_is_no_fact(code, value, unit, control, refused):
    other = reported(control, unit) if control is not None else Execution(failure="error")
    try:
        check_values(reported(value, unit), other, code)
    except UnusableReplyError:
        assert refused
    else:
        assert not refused


@pytest.mark.parametrize(
    "text", ["Meta de R$ 7,10", "Compre dólar agora", "veja x.com", "137", "Pico de 6267"]
)
def test_a_table_cannot_carry_typed_figures_links_or_advice(text):
    table = {"title": "Dias", "columns": [{"title": "Dia"}], "rows": [[text]]}
    with pytest.raises(UnusableReplyError):
        check_words(Execution(tables=[table]), "Quantos dias subiu mais de 1%?")
    check_words(reported(3, label="Dias com alta acima de 1%"), "Quantos dias subiu mais de 1%?")


@pytest.mark.parametrize("cell", ["ago/2023", "2024Q1", "2024-11-25/2024-12-01"])
def test_a_cell_may_name_a_period(cell):
    table = {"title": "Melhores", "columns": [{"title": ""}] * 2, "rows": [["dólar", cell]]}
    check_words(Execution(tables=[table]), "")


def test_reading_the_code_writers_reply():
    assert read_program("print(1)", 10) == Program(text="print(1)")
    assert read_program("Assim:\n```bash\nls\n```\nPronto.", 10).language == "shell"
    with pytest.raises(UnusableReplyError, match="limite é de 5"):
        read_program("print(1)", 5)
