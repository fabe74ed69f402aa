import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from advisor.settings import today
from tests.e2e.browser.steps import ON_BOTH, PRICES, ask, examine, go, pick_file
from tests.support.serving import ANALYSES

SCHEDULES = "/api/v1/schedules"


@pytest.fixture
def server(builtin):
    yield builtin
    for schedule in saved(builtin):
        builtin.http.delete(f"{SCHEDULES}/{schedule['id']}")
    for series in builtin.http.get("/api/v1/prices").json():
        builtin.http.delete(f"/api/v1/prices/{series['name']}")


def saved(server):
    return server.http.get(SCHEDULES).json()["items"]


@ON_BOTH
def test_a_sentence_leads_to_a_schedule_to_confirm(visit, server, device):
    page = visit(server, **device)
    expect(ask(page, "Me avisa quando o dólar cair abaixo de 5,30")).to_contain_text(
        "Falta confirmar"
    )
    examine(page, "proposal")
    assert saved(server) == []
    page.get_by_role("link", name="Revisar e agendar").click()
    expect(page.locator(".outlook")).to_contain_text("cotação do dólar abaixo de R$ 5,30")
    examine(page, "confirm")
    page.get_by_role("button", name="Agendar").dblclick()
    expect(page.locator(".cards li")).to_be_in_viewport()
    examine(page, "schedules")

    go(page, "Perguntar")
    expect(page.locator(".agenda")).to_contain_text("Cotação do dólar abaixo de R$ 5,30")
    ask(page, "toda segunda me manda o resumo").get_by_role("link", name="Revisar").click()
    expect(page.locator(".outlook")).to_contain_text("Toda segunda, às 9h")
    page.get_by_role("button", name="Agendar").click()
    expect(page.locator(".cards li")).to_have_count(2)
    weekly, alert = saved(server)
    assert (weekly["cron"], weekly["notes"], weekly["channels"]) == ("0 9 * * 1", [], ["mesa"])
    assert (alert["condition"]["direction"], alert["condition"]["threshold"]) == ("below", 5.3)


def test_an_alert_is_made_run_edited_and_outlives_its_file(visit, server, webhook):
    rows = "".join(f"{today() - timedelta(n)};6,4{n}\n" for n in range(3))
    fields = {"name": "mesa", "asset": "USD/BRL"}
    server.http.post("/api/v1/prices", data=fields, files={"file": f"Data;Fechamento\n{rows}"})
    page = visit(server)
    go(page, "Agenda")
    page.get_by_role("button", name="Agendar").click()
    expect(page.locator("form .error")).to_have_text("Preencha “Nome”.")
    page.get_by_label("Nome").fill("Teto")
    page.get_by_label("Pergunta").fill("Qual a cotação do dólar?")
    page.get_by_label("Quando").select_option("last")
    page.get_by_label("Fonte").select_option("mesa")
    page.get_by_label("Rodar").select_option("price above")
    page.get_by_label("Limite").fill("R$ 6,20")
    page.get_by_label("mesa", exact=True).check()
    page.get_by_label("Nome").fill("Teto ")
    page.get_by_role("button", name="Agendar").click(delay=150)
    card = page.locator(".cards li")
    expect(card).to_contain_text("No último dia útil de cada mês, às 9h")

    webhook.received.clear()
    webhook.refusals["mesa"].append(500)
    card.get_by_role("button", name="Rodar agora").dblclick()
    expect(card).to_contain_text("O aviso ainda não chegou a mesa")
    expect(card.locator("h2")).to_contain_text("Condição atingida")
    examine(page, "undelivered")
    assert len(webhook.received["mesa"]) == 1
    card.get_by_role("button", name="Rodar agora").click()
    expect(card).to_contain_text("a condição segue atingida")
    expect(card.locator(".warning")).to_have_count(0)
    [schedule] = saved(server)
    [analysis] = server.http.get(ANALYSES, params={"schedule_id": schedule["id"]}).json()["items"]
    link = re.search(r"http\S+", webhook.received["mesa"][1]["message"])[0]
    assert link == f"{server.url}/#/analise/{analysis['id']}"

    card.get_by_role("link", name="Editar").click()
    expect(page.get_by_label("Limite")).to_have_value("6,2")
    page.get_by_label("Limite").fill("100.000")
    page.get_by_label("Quando").select_option("* * 5")
    page.get_by_label("Pergunta").fill("O dólar vai subir amanhã?")
    page.get_by_role("button", name="Salvar").click()
    expect(card).to_contain_text("acima de R$ 100.000,00")
    expect(card).to_contain_text("Toda sexta")
    expect(card.locator(".warning")).to_contain_text("Não faço previsões")
    assert "Não faço previsões" in page.confirmed.pop()

    go(page, "Arquivos")
    page.get_by_role("button", name="Excluir").click()
    expect(page.locator(".cards li")).to_have_count(0)
    assert "“Teto”" in page.confirmed.pop()
    go(page, "Agenda")
    expect(card).to_contain_text("Não existe a fonte “mesa”")
    card.get_by_role("button", name="Pausar").click()
    expect(card).to_contain_text("Pausado")
    card.get_by_role("button", name="Excluir").click()
    expect(card).to_have_count(0)


@ON_BOTH
def test_a_file_is_shown_before_it_is_saved_and_a_newer_one_adds_its_days(visit, server, device):
    page = visit(server, **device)
    go(page, "Arquivos")
    pick_file(page, "engano.csv", PRICES)
    pick_file(page, "<banco>.csv", PRICES)
    expect(page.get_by_label("Nome da série")).to_have_value("banco")
    for read in ("Fechamento", "Diária", "4 cotações, de 10/03/2025", "12/03/2025"):
        expect(page.locator(".preview")).to_contain_text(read)
    assert server.http.get("/api/v1/prices").json() == []
    page.get_by_label("Nome da série").fill("Banco")
    page.get_by_role("button", name="Salvar").click(delay=150)
    expect(page.locator(".cards h2")).to_be_in_viewport()
    examine(page, "files")

    pick_file(page, "banco.csv", b"Data;Fechamento\n13/03/2025;5,78\n14/03/2025;5,74\n")
    expect(page.locator(".ways")).to_contain_text("Substituir: apaga 3 cotações")
    expect(page.locator(".ways")).to_contain_text("ganha 1 cotação e muda o valor de 1 cotação")
    page.locator(".ways").scroll_into_view_if_needed()
    examine(page, "append")
    page.get_by_role("button", name="Salvar").click()
    expect(page.locator(".cards li")).to_contain_text("5 cotações, de 10/03/2025 (5,8) a 14/03")


def test_a_file_is_sent_as_the_ptax_and_complaints_name_the_fields(visit, server):
    page = visit(server, expected_statuses=[422])
    go(page, "Arquivos")
    pick_file(page, "bc.csv", b"Data;Valor\n14/03/2025;5,74")
    page.get_by_label("Usar como PTAX").check()
    expect(page.locator(".problem")).to_contain_text("“Lado da PTAX”")
    page.get_by_label("Lado da PTAX").select_option("venda")
    page.get_by_label("Coluna").fill("x" * 200)
    page.keyboard.press("Tab")
    expect(page.locator(".problem")).to_contain_text("“Coluna”: passa de 128 caracteres")
    page.get_by_label("Coluna").fill("")
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Salvar").click()
    expect(page.locator(".cards .badge").first).to_have_text("PTAX de venda")
