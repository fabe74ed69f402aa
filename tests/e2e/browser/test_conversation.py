"""A conversation through lost connections, reloads, queues and small screens."""

import re

from playwright.sync_api import expect

from tests.e2e.browser.steps import ELECTION, PHONE, ask, examine, go, lose_once
from tests.support.assistants import Agent, node
from tests.support.serving import ANALYSES, Server, environment, eventually
from tests.support.standins.models import DRAFT, QUESTION, Streamed

# A label is cut at the edge of the plot if it is clipped to it, and else at that of the chart.
CLIPPED = """() => [...document.querySelectorAll(".chart text")].filter((text) => {
  const chart = text.closest(".chart");
  const frame = text.closest("[clip-path]") ? chart.querySelector(".role-axis-grid") : chart;
  const [own, box] = [text, frame].map((node) => node.getBoundingClientRect());
  const isShown = own.width && text.getAttribute("opacity") !== "0";
  return isShown && (own.left < box.left - 1 || own.right > box.right + 1);
}).map((text) => text.textContent)"""


def choose_agent(page, server, name):
    Agent(server, node(), name=name)
    page.reload()
    page.get_by_text("Opções").click()
    page.get_by_label("Agente").select_option(label=name)


def test_a_run_and_a_reply_outlast_a_stopped_server(visit, vendor, script, held, tmp_path):
    env = environment(tmp_path / "home", **vendor.environment("openai"))
    script(
        [Streamed(["Meia ", held(None), "resposta."]), "Resposta inteira."],
        writer=[held(DRAFT), DRAFT],
    )
    with Server(env) as first:
        analysis, chat = (visit(first, loses_requests=True) for _ in range(2))
        choose_agent(chat, first, "Livre")
        expect(ask(chat, "Oi").locator(".typing")).to_have_text("Meia")
        written = vendor.roles.count("writer")
        ask(analysis, QUESTION)
        eventually(lambda: vendor.roles.count("writer") > written)
        first.kill()
    for page in (analysis, chat):
        expect(page.locator(".turns .notice")).to_contain_text("Sem conexão com o servidor.")
    examine(analysis, "offline")
    analysis.get_by_label("Sua pergunta").fill("e o euro?")
    analysis.keyboard.press("Enter")
    expect(analysis.locator(".composer .error")).to_contain_text("Sem conexão")
    expect(analysis.get_by_label("Sua pergunta")).to_have_value("e o euro?")
    with Server(env, port=int(first.url.rpartition(":")[2])):
        expect(analysis.locator(".answer.complete")).to_contain_text("27,46%")
        expect(chat.locator(".answer")).to_contain_text("Resposta inteira.")
        expect(chat.locator(".turns .notice")).to_have_count(0)
        expect(analysis.locator(".chart svg")).to_be_visible()


def test_a_lost_answer_and_chart_library_are_asked_for_again(visit, builtin):
    page = visit(builtin, loses_requests=True)
    answer, library = lose_once(page, "**/ui/answers/*"), lose_once(page, "**/vega.js*")
    expect(ask(page, ELECTION).locator(".chart svg")).to_be_visible()
    assert answer and library
    expect(page.locator(".notice")).to_have_count(0)


def test_a_question_whose_reply_was_lost_is_not_asked_twice(visit, builtin):
    page = visit(builtin, loses_requests=True)
    page.route(f"**{ANALYSES}", lambda route: route.fetch() and route.abort(), times=1)
    turn = ask(page, "Quanto estava a libra em 15/03/2021?")
    expect(page.locator(".composer .error")).to_contain_text("Sem conexão")
    page.keyboard.press("Enter")
    expect(turn.locator(".answer.complete")).to_be_visible()
    assert len(builtin.http.get(ANALYSES, params={"q": "15/03/2021"}).json()["items"]) == 1


def test_a_run_that_timed_out_offers_to_try_again(visit, guarded, script, held):
    script(writer=[held(DRAFT), DRAFT])
    late = guarded.start(QUESTION, wait=True, timeout=1.5, source="ecb")
    script(writer=[DRAFT])
    page = visit(guarded)
    page.goto(f"/#/analise/{late['id']}")
    page.get_by_role("button", name="Tentar de novo").dblclick()
    expect(page.locator(".answer.complete")).to_contain_text("Referência: 14/03/2025")
    expect(page.locator(".turns > li")).to_have_count(2)


def test_the_options_and_the_unsent_text_outlast_a_reload(visit, builtin):
    page = visit(builtin)
    page.get_by_text("Opções").click()
    page.get_by_label("Fonte").select_option("ecb")
    page.get_by_label("Data de referência").fill("2024-06-14")
    expect(ask(page, "Qual a cotação do dólar?").locator(".answer")).to_contain_text("14/06/2024")
    page.get_by_label("Sua pergunta").fill("e o eu")
    page.reload()
    chosen = "Opções · Banco Central Europeu · até 14/06/2024"
    expect(page.locator(".composer summary")).to_have_text(chosen)
    expect(page.get_by_label("Sua pergunta")).to_have_value("e o eu")

    elsewhere = visit(builtin)
    elsewhere.goto(page.url)
    expect(elsewhere.locator(".composer summary")).to_have_text(chosen)
    expect(ask(elsewhere, "e o euro?").locator(".answer")).to_contain_text("14/06/2024")


def test_questions_behind_a_paused_run_say_so_and_resume_it(visit, guarded, script, held):
    script(writer=[held(DRAFT), DRAFT])
    page = visit(guarded)
    ask(page, QUESTION).get_by_role("button", name="Pausar").click()
    for _ in range(7):
        expect(ask(page, QUESTION)).to_contain_text("uma pergunta anterior está em pausa")
    examine(page, "queue")
    held.go_on()
    page.get_by_role("button", name="Retomar a anterior").last.click()
    expect(page.locator(".answer.complete")).to_have_count(8)


def test_an_agent_shows_its_progress_stops_and_is_found_again(visit, guarded, script, held):
    script([Streamed(["Um **forte** e um **meio", held(None), "**."]), "Segunda resposta."])
    page = visit(guarded)
    choose_agent(page, guarded, "Conversador")
    turn = ask(page, "Conte algo sobre jabuticaba")
    expect(turn.locator(".typing strong")).to_have_text(["forte", "meio"])
    expect(turn.locator(".phases")).to_contain_text("Respondendo")
    page.reload()
    expect(page.locator(".composer summary")).to_contain_text("Conversador")
    turn.get_by_role("button", name="Cancelar").click()
    expect(turn).to_contain_text("A resposta foi cancelada a pedido.")
    turn.get_by_role("button", name="Tentar de novo").click()
    expect(page.locator(".answer").nth(1)).to_contain_text("Segunda resposta.")

    go(page, "Histórico")
    page.get_by_role("searchbox").fill("jabuticaba")
    expect(page.locator(".rows a", has_text="Conversa livre")).to_have_count(2)
    page.locator(".rows a", has_text="jabuticaba").first.click()
    expect(page.locator(".sought")).to_contain_text("Segunda resposta.")


def test_a_phone_cuts_no_figure_and_a_tap_shows_a_value(visit, builtin):
    page = visit(builtin, **PHONE)
    questions = [
        "Qual a máxima e a mínima do iene em 2023?",
        "Ranking das moedas emergentes em 2024",
        "Cenários para US$ 180 mil a pagar se o dólar subir 5%, 10% ou 20%",
        "Backtest do cruzamento de médias de 20 e 50 do dólar em 2024",
        "Tabela do dólar mês a mês em 2024, com média, máxima, mínima e variação",
    ]
    for number, question in enumerate(questions):
        turn = ask(page, question)
        expect(turn.locator(".chart svg").first).to_be_visible()
        turn.locator("figure").first.scroll_into_view_if_needed()
        examine(page, f"phone-{number}")
    assert page.evaluate(CLIPPED) == []
    assert page.locator(".stacked").count()
    assert page.locator(".scroll").evaluate_all(
        "all => all.every(b => b.scrollWidth <= b.clientWidth)"
    )
    page.locator(".chart").first.scroll_into_view_if_needed()
    page.locator(".chart").first.tap()
    expect(page.locator("#tooltip")).to_have_text(re.compile(r"JPY/BRL\d\d/\d\d/20230,03\d+"))
    page.wait_for_timeout(300)
    expect(page.locator("#tooltip")).to_be_visible()


def test_the_origin_follows_the_clicks_and_closes_on_back(visit, builtin):
    page = visit(builtin)
    panel = page.get_by_role("dialog")
    page.locator(".currency dd .figure").nth(1).click()
    expect(panel).to_contain_text("Variação do dólar no mês")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    figures = ask(page, "Quanto o dólar subiu em 2024?").locator(".figure")
    figures.nth(0).click()
    expect(panel.locator(".big")).to_contain_text("27,46%")
    figures.nth(1).click()
    expect(panel.locator(".big")).to_contain_text("R$ 4,8523")
    page.go_back()
    expect(panel).to_be_hidden()
    figures.nth(0).click()
    go(page, "Histórico")
    expect(panel).to_be_hidden()


def test_the_chosen_currencies_are_kept(visit, builtin):
    page = visit(builtin)
    page.get_by_text("Escolher as moedas").click()
    page.get_by_label("Iene").check()
    page.get_by_label("Euro", exact=True).uncheck()
    page.reload()
    expect(page.locator(".currency h3")).to_have_text(["Dólar", "Iene"])
    expect(page.locator(".currency polyline")).to_have_count(2)
