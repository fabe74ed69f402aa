"""The history, reruns, the quality, reports and signing out."""

import httpx2
from playwright.sync_api import expect

from tests.e2e.browser.conftest import SECRET
from tests.e2e.browser.steps import ON_BOTH, ask, examine, go
from tests.support.serving import ANALYSES, Server, environment
from tests.support.standins.models import QUESTION


def test_a_row_opens_its_own_answer_and_back_keeps_the_search(visit, builtin):
    messages = ["Quanto dá US$ 12.500 em reais?", "e em francos suíços?", "e em libras?"]
    ids = [builtin.start(text, wait=True, thread_id="três")["id"] for text in messages]
    page = visit(builtin)
    go(page, "Histórico")
    for search, position in [("12500", 0), (ids[2], 2), ("francos suicos", 1)]:
        page.get_by_role("searchbox").fill(search)
        expect(page.locator(".rows a")).to_have_count(1)
        expect(page.locator(".rows a")).to_have_attribute("href", f"#/analise/{ids[position]}")
    expect(page.locator(".rows a")).to_contain_text(f"Na conversa “{messages[0]}”")
    page.locator(".rows a").click()
    expect(page.locator(".sought .question")).to_have_text(messages[1])
    expect(page.locator(".sought .question")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("francos suicos")
    expect(page.locator(".rows a")).to_have_count(1)


def test_an_analysis_is_deleted_from_its_conversation(visit, builtin):
    page = visit(builtin)
    for question in ("Quanto dá US$ 7.771 em reais?", "e US$ 7.772?"):
        expect(ask(page, question).locator(".answer")).to_be_visible()
    for left in (1, 0):
        page.get_by_text("Como cheguei aqui").first.click()
        page.get_by_role("button", name="Excluir esta análise").first.click()
        expect(page.locator(".turns > li")).to_have_count(left)
        assert len(builtin.http.get(ANALYSES, params={"q": "777"}).json()["items"]) == left
    expect(page.get_by_role("heading", name="Histórico")).to_be_visible()


def test_unknown_addresses_say_so(visit, builtin):
    page = visit(builtin, expected_statuses=[404])
    for address, message in [
        ("/#/nada", "Página não encontrada"),
        ("/#/conversa/%", "Não existe essa conversa"),
        ("/#/analise/an_0", "Não existe essa conversa"),
        ("/nada", "Não encontrado."),
        (f"{ANALYSES}/an_0/report.html", "Não existe a análise an_0."),
    ]:
        page.goto(address)
        expect(page.locator("main")).to_contain_text(message)
        examine(page, "missing")


@ON_BOTH
def test_a_rerun_is_no_question_and_the_quality_leads_to_what_went_badly(visit, tmp_path, device):
    with Server(environment(tmp_path / "home")) as server:
        for question, stars in [
            ("Cotação do euro", 2),
            ("Cotação do iene", 5),
            ("Devo comprar?", 0),
        ]:
            id = server.start(question, wait=True)["id"]
            assert not stars or server.send(id, "rating", stars=stars).is_success
        page = visit(server, **device)
        ask(page, QUESTION).get_by_text("Como cheguei aqui").click()
        page.get_by_role("button", name="Refazer").dblclick()
        expect(page.locator(".answer.rerun")).to_contain_text("Os números conferem")
        examine(page, "rerun")
        go(page, "Histórico")
        expect(page.locator(".rows a")).to_have_count(5)
        expect(page.locator(".rows a").first).to_contain_text("Refeita")

        go(page, "Qualidade")
        expect(page.locator(".tiles strong")).to_have_text(["75%", "3,5 de 5"])
        expect(page.locator("tbody tr")).to_contain_text("475%3,5 de 5")
        examine(page, "quality")
        for link, question in [("sem resposta completa", "Devo comprar?"), ("estrelas", "euro")]:
            page.get_by_role("link", name=link).click()
            expect(page.locator(".rows a")).to_contain_text([question])
            expect(page.locator(".rows a")).to_have_count(1)
            page.go_back()
        page.close()


def test_signing_out_ends_the_cookie_and_hides_the_reports(visit, guarded, script):
    report = f"{ANALYSES}/{guarded.start(QUESTION, wait=True)['id']}/report.html"
    page = visit(guarded, expected_statuses=[401])
    page.goto(report)
    page.get_by_label("Senha de acesso").fill(SECRET)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(QUESTION)
    [cookie] = page.context.cookies()

    def status():
        headers = {"Cookie": f"{cookie['name']}={cookie['value']}"}
        return httpx2.get(guarded.url + report, headers=headers, trust_env=False).status_code

    assert status() == 200
    page.goto("/")
    page.get_by_role("button", name="Sair").click()
    expect(page.get_by_label("Senha de acesso")).to_be_visible()
    assert status() == 401
    page.go_back()
    assert page.url.endswith("report.html")
    expect(page.get_by_label("Senha de acesso")).to_be_visible()
