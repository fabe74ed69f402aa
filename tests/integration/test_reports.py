import math
import re
from datetime import UTC, date, datetime
from html import unescape
from io import BytesIO

import openpyxl
import pytest

from advisor.answers.composition import compose
from advisor.domain.answer import Chart
from advisor.reports import html, markdown
from advisor.reports.origin import all_quotes, quotes_behind
from advisor.reports.prose import to_html
from advisor.reports.workbook import workbook
from tests.support.answers import Asked, with_a_model
from tests.support.manual import examples

ELECTION = "Analise o impacto da eleição americana de 2024 no dólar"


def marked(answer):
    shown = to_html(answer, html.FIGURE_LINK.format)
    return [(id, unescape(text)) for id, text in re.findall(r'href="#([\w.]+)">(.*?)</a>', shown)]


@pytest.fixture(scope="module")
def analysis(store):
    asked = Asked(store, ELECTION)
    asked.answer.charts = [
        Chart.model_validate_json(store.artifact(id)) for id in asked.brief.results[0].artifacts
    ]
    ended = {"status": "partial", "answer": asked.answer, "created_at": datetime.now(UTC)}
    question = '=HYPERLINK("http://x.example")\x07\ufffe <script>alert(1)</script>'
    return asked.brief.request.queued().model_copy(update={"question": question, **ended})


def test_every_fact_that_a_text_cites_can_be_clicked(store):
    for question in examples():
        asked = Asked(store, question)
        cited = [(mention.fact_id, mention.text) for mention in asked.answer.mentions]
        assert marked(asked.answer) == cited, question
        unmarked = re.sub("<a .*?</a>", "", to_html(asked.answer, html.FIGURE_LINK.format))
        assert not re.search(r"\d,\d", unmarked), question


def test_each_report_shows_which_text_is_the_models(analysis, store):
    brief = with_a_model(Asked(store, ELECTION).brief)
    answer, _ = compose("## A reação\n\n{{s1.after}} Foi pequena. {{s1.before}}", brief)
    written = analysis.model_copy(update={"answer": answer})
    for page in (html.report(written, []), html.answer_fragment(written, None)):
        own = re.findall(r'<span class="commentary">(.*?)</span>', page)
        assert own == ["A reação", "Foi pequena."] and markdown.COMMENTARY in page
    text = markdown.report(written)
    assert "## *A reação*" in text and ". *Foi pequena.* " in text and markdown.COMMENTARY in text
    summary = openpyxl.load_workbook(BytesIO(workbook(written, [])))["Resumo"]
    assert ("Trecho do modelo", "Foi pequena.") in summary.values
    assert markdown.COMMENTARY not in markdown.report(analysis) + html.report(analysis, [])


def test_the_quotes_behind_a_change_give_its_value(store):
    for question, id in (
        (ELECTION, "s1.after"),
        ("maior queda diária do euro em 2022", "s1.fall_1"),
    ):
        answer = Asked(store, question).answer
        [fact] = [fact for fact in answer.facts if fact.id == id]
        [quotes] = quotes_behind(fact, answer, store)
        assert (quotes.closes.iloc[-1] / quotes.closes.iloc[0] - 1) * 100 == pytest.approx(
            fact.value
        )


def test_the_html_report_stands_alone_and_traces_each_figure(analysis, store):
    page = html.report(analysis, all_quotes(analysis.answer, store))
    assert "<script" not in page and "&lt;script&gt;" in page
    assert {source[:10] for source in re.findall(r'src="(.*?)"', page)} == {"data:image"}
    assert (
        set(re.findall(r'href="#(.*?)"', page)) == set(re.findall(r'<tr id="(.*?)"', page)) != set()
    )


def test_the_markdown_report_lists_the_facts(analysis):
    text = markdown.report(analysis)
    assert "\\<script\\>" in text and text.count("| ecb |") == len(analysis.answer.facts)


def test_the_workbook_has_real_numbers_and_dates_and_no_formula(analysis, store):
    book = openpyxl.load_workbook(BytesIO(workbook(analysis, all_quotes(analysis.answer, store))))
    question = book["Resumo"]["B2"]
    assert (question.data_type, question.value[:10]) == ("s", "=HYPERLINK")
    facts = {row[0]: row for row in book["Fatos"].iter_rows(values_only=True)}
    assert facts["s1.after"][2] == pytest.approx(-0.47, abs=0.005)
    quotes = {row[0].date(): row[1] for row in book["Cotações"].iter_rows(2, values_only=True)}
    assert quotes[date(2024, 11, 5)] == pytest.approx(5.785, abs=1e-4)
    table = book["Tabela 1"]
    assert table["A1"].value == analysis.answer.tables[0].title
    assert isinstance(table["B4"].value, float) and "R$" in table["B4"].number_format
    formats = {row[0].value: row[2].number_format for row in book["Fatos"].iter_rows()}
    assert formats["s1.after"] == '#,##0.00"%"'


def test_a_report_is_named_after_its_question_and_shows_no_json(analysis, store):
    brief = Asked(store, ELECTION).brief
    done = {"question": ELECTION, "plan": brief.plan, "executions": brief.results}
    analysis = analysis.model_copy(update=done)
    assert (
        markdown.file_name(analysis) == "2025-06-18-analise-o-impacto-da-eleicao-americana-de-2024"
    )
    assert '{"' not in unescape(html.report(analysis, []))


def test_a_backtests_trades_compound_to_its_return(store):
    asked = Asked(store, "Backtest do cruzamento de médias de 5 e 20 do dólar em 2023")
    results = [asked.values[row[-1].fact_id] for row in asked.answer.tables[1].rows]
    growth = math.prod(1 + result / 100 for result in results)
    assert len(results) == math.ceil(asked.values["s1.strategy_trades"] / 2) > 3
    assert (growth - 1) * 100 == pytest.approx(asked.values["s1.strategy_return"])


def test_a_series_of_events_lists_them_all(store):
    asked = Asked(store, "Como o dólar costuma reagir às decisões do Copom?")
    assert len(asked.answer.tables[0].rows) == asked.values["s1.count"] > 100
