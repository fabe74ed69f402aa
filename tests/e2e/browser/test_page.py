import json
import re

from playwright.sync_api import expect

from tests.e2e.browser.conftest import SECRET
from tests.e2e.browser.steps import (
    ELECTION,
    HOSTILE,
    LINKS,
    ON_BOTH,
    ask,
    examine,
    go,
    pick_file,
    tab_to,
)
from tests.support.books import SAMPLE
from tests.support.standins.models import APPROVAL, DRAFT, PLAN, QUESTION, Streamed
from tests.support.standins.programs import CODE_PLAN, WEEKDAYS


@ON_BOTH
def test_every_view_with_no_model(visit, builtin, device):
    page = visit(builtin, **device)
    expect(page.locator("#modes")).to_contain_text("Sem modelo de linguagem")
    expect(page.locator("#modes")).to_contain_text("Dados offline")
    expect(page.locator(".currency .rate")).to_have_count(2)
    expect(page.locator(".agenda")).to_contain_text("Copom")
    examine(page, "welcome")

    page.get_by_role("button", name=ELECTION).click()
    expect(page.locator(".answer.complete")).to_contain_text("Análise completa!")
    expect(page.locator(".chart svg")).to_be_visible()
    examine(page, "answer")
    page.locator(".chart").hover()
    expect(page.locator("#tooltip")).to_have_text(re.compile(r"^USD/BRL\d\d/\d\d/20245,\d+$"))
    examine(page, "chart")
    page.locator(".prose").get_by_role("button", name="0,47%").click()
    for part in ("05/11/2024 a 12/11/2024", "Banco Central Europeu", "cotação final ÷", "5,784987"):
        expect(page.get_by_role("dialog")).to_contain_text(part)
    examine(page, "origin")
    page.keyboard.press("Escape")
    page.get_by_text("Como cheguei aqui").click()
    assert "/workflows/an_" in page.get_by_role("link", name="no Temporal").get_attribute("href")
    page.get_by_label("4 de 5 estrelas").click()
    expect(page.get_by_label("4 de 5 estrelas")).to_have_attribute("aria-pressed", "true")
    examine(page, "trail")

    expect(ask(page, "e no euro?").locator(".prose")).to_contain_text("O euro caiu")
    expect(ask(page, "Devo comprar dólar?").locator(".partial .chart svg")).to_be_visible()
    examine(page, "partial")
    expect(ask(page, "Receita de bolo de fubá").locator(".declined")).to_be_visible()
    examine(page, "declined")

    page.get_by_role("link", name="Histórico").click()
    expect(page.locator(".rows a").first).to_contain_text("Receita")
    examine(page, "history")
    page.get_by_role("searchbox").fill("eleicao")
    expect(page.locator(".rows a").first).to_contain_text(ELECTION)
    page.locator(".rows a").first.click()
    expect(page.locator(".answer")).to_have_count(4)

    go(page, "Exemplos")
    page.get_by_role("searchbox").fill("temer")
    expect(page.locator(".groups a")).to_have_count(1)
    examine(page, "examples")
    page.locator(".groups a").click()
    expect(page.get_by_label("Sua pergunta")).to_have_value(re.compile("governo Temer"))


@ON_BOTH
def test_a_choice_is_a_button_that_asks(visit, builtin, device):
    page = visit(builtin, **device)
    mexican = ask(page, "quanto dá 5.000 pesos?").get_by_role("button", name="Peso mexicano")
    expect(mexican).to_be_visible()
    examine(page, "choices")
    mexican.click()
    expect(page.locator(".answer").nth(1)).to_contain_text("MX$ 5.000,00")
    expect(ask(page, "o euro está mais caro que em 2023?").locator(".chart svg")).to_be_visible()
    examine(page, "versus")


def test_a_follow_up_under_a_rerun_goes_on_from_it(visit, builtin):
    first = builtin.start("Quanto o dólar subiu em 2024?", wait=True)
    again = builtin.http.post(f"/api/v1/analyses/{first['id']}/rerun?wait=true").json()
    page = visit(builtin)
    page.evaluate("id => location.hash = `#/analise/${id}`", again["id"])
    expect(page.locator(".answer.complete")).to_contain_text("27,46%")
    expect(ask(page, "e o euro?").locator(".prose")).to_contain_text("em 2024")
    page.reload()
    expect(page.locator(".answer.complete")).to_have_count(2)


def test_the_keyboard_alone_asks_and_opens_an_origin(visit, builtin):
    page = visit(builtin)
    expect(page.get_by_label("Sua pergunta")).to_be_focused()
    page.keyboard.type(ELECTION + "\n")
    figure = page.locator(".figure").first
    tab_to(page, figure)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Valor exato")
    page.keyboard.press("Escape")
    expect(figure).to_be_focused()
    tab_to(page, page.get_by_role("link", name="Qualidade"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Qualidade")).to_be_visible()


def test_the_secret_is_asked_once_and_kept_from_scripts(visit, guarded):
    page = visit(guarded, expected_statuses=[401])
    page.get_by_label("Senha de acesso").fill("errada")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Falta a senha de acesso, ou ela está errada.")
    examine(page, "login")
    page.get_by_label("Senha de acesso").fill(SECRET)
    page.keyboard.press("Enter")
    expect(page.locator("#modes")).to_contain_text("gpt-6-luna")
    [cookie] = page.context.cookies()
    assert cookie["httpOnly"] and cookie["sameSite"] == "Lax" and "senha" not in cookie["value"]
    page.get_by_role("button", name="Sair").click()
    expect(page.get_by_label("Senha de acesso")).to_be_visible()


def test_phases_pause_feedback_and_a_reload_in_mid_run(visit, guarded, vendor, script, held):
    rejection = {
        "dimensions": dict.fromkeys(APPROVAL["dimensions"], 0.1),
        "issues": ["Falta o foco."],
    }
    script(
        writer=["Subiu 99%.", "{{s1.change}}", held(DRAFT)],
        verifier=[rejection, APPROVAL],
    )
    page = visit(guarded)
    ask(page, QUESTION)
    expect(page.locator(".phases .replanning")).to_contain_text("Replanejando...Falta o foco.")
    page.reload()
    for phase in ("Planejando análise...", "Executando... 2 etapas", "Verificando qualidade..."):
        expect(page.locator(".phases")).to_contain_text(phase)
    expect(page.locator(".phases .improving")).to_contain_text("fora das frases calculadas")
    expect(page.locator(".steps").last.locator(".success")).to_have_count(1)
    examine(page, "progress")
    page.get_by_role("button", name="Pausar").click()
    page.get_by_label("Comentário para").fill("Cite a máxima")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Comentário enviado")).to_be_visible()
    held.go_on(2)
    page.get_by_role("button", name="Retomar").click()
    expect(page.locator(".answer.complete")).to_contain_text("Nota da verificação: 1,00")
    expect(page.locator(".answer .circumstance")).to_contain_text("“Cite a máxima”")
    assert "Cite a máxima" in vendor.calls[-1].user and "99%" not in page.content()


def test_cancel(visit, guarded, script, held):
    script(writer=[held(DRAFT)])
    page = visit(guarded)
    ask(page, QUESTION).get_by_role("button", name="Cancelar").click()
    expect(page.locator(".answer.cancelled")).to_contain_text("Análise cancelada.")


def test_a_number_from_generated_code_shows_that_code(visit, guarded, script):
    script(
        planner=[CODE_PLAN], coder=[WEEKDAYS], writer=["{{s1.monday}} As segundas foram fortes."]
    )
    page = visit(guarded)
    ask(page, "Qual o retorno médio do dólar por dia da semana em 2024?").locator(
        ".figure"
    ).first.click()
    expect(page.get_by_role("dialog")).to_contain_text("groupby(df.index.dayofweek)")
    examine(page, "code")


def test_foreign_text_stays_text(visit, guarded, script, held):
    article = json.dumps(
        {"title": f"Dólar e câmbio {LINKS}", "published": "2024-12-18", "source": "G"}
    )
    guarded.http.post("/api/v1/news", files={"file": ("n.jsonl", article)}).raise_for_status()
    args = {"query": "dólar câmbio", "period": {"end": "2024-12-31"}}
    script(
        planner=[PLAN | {"steps": [{"id": 1, "tool": "news", "args": args}]}],
        writer=["{{s1.n1}}"],
    )
    record = {"name": HOSTILE, "flowData": {"nodes": [{"id": "a"}]}}
    guarded.http.post("/workflows", json=record).raise_for_status()
    page = visit(guarded)
    turn = ask(page, HOSTILE)
    expect(turn.locator(".question")).to_have_text(HOSTILE)
    expect(turn.locator(".prose")).to_contain_text("[b](javascript:alert(3))")

    script([Streamed(["Aos poucos: ", held(None), HOSTILE])])
    page.get_by_text("Opções").click()
    page.get_by_label("Agente").select_option(label=HOSTILE)
    turn = ask(page, "Oi")
    expect(turn.locator(".typing")).to_have_text("Aos poucos:")
    held.go_on()
    expect(turn.locator(".prose")).to_contain_text(HOSTILE)
    expect(turn).to_contain_text("Resposta não verificada.")
    examine(page, "agent")
    assert page.locator(".turns").locator("img, script, a[href^=javascript]").count() == 0

    with page.expect_popup() as opened:
        page.get_by_role("link", name="HTML").click()
    expect(opened.value.locator("h1")).to_have_text(HOSTILE)
    assert opened.value.locator("img, script, a[href^=javascript]").count() == 0


@ON_BOTH
def test_a_book_is_previewed_corrected_saved_and_closed(visit, builtin, device):
    page = visit(builtin, **device)
    go(page, "Planilhas")
    content = SAMPLE.replace(";Valor;", ";Quanto;").replace("INV-1041", "<img src=x>")
    pick_file(page, "faturas.csv", content.encode())
    page.get_by_label("Coluna Quanto").select_option("ignore")
    expect(page.locator(".problem")).to_contain_text("Não sei qual coluna")
    expect(page.get_by_role("button", name="Salvar")).to_be_disabled()
    page.get_by_label("Coluna Quanto").select_option("amount")
    expect(page.locator(".preview")).to_contain_text("Li 7 itens")
    examine(page, "book-preview")
    page.get_by_role("button", name="Salvar").click()
    expect(page.locator(".cards li")).to_contain_text("7 itens, em EUR, USD")

    go(page, "Perguntar")
    page.locator(".agenda .card", has_text="Planilha faturas").locator(".figure").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("Método")
    page.keyboard.press("Escape")
    answer = ask(page, "Faça o fechamento de maio de 2025 da planilha")
    expect(answer).to_contain_text("<img src=x>")
    expect(answer.locator(".chart svg")).to_be_visible()
    examine(page, "book-closing")
    go(page, "Planilhas")
    page.get_by_role("button", name="Excluir com as versões").click()
    expect(page.locator(".cards li")).to_have_count(0)


def test_a_long_table_scrolls_and_downloads_whole(visit, builtin):
    page = visit(builtin)
    answer = ask(page, "Tabela do dólar dia a dia em 2024")
    expect(answer.locator(".scroll.long tbody tr")).to_have_count(256)
    examine(page, "long-table")
    with page.expect_download() as download:
        answer.get_by_role("link", name="256 linhas").click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 257
