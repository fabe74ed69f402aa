"""Questions on a book, in process, with a PTAX whose rates make sums easy to check by hand."""

import io
import random
import shutil
import subprocess
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest

from advisor.domain.analysis import Analysis
from advisor.errors import ConflictError
from advisor.importing.reader import read_prices
from advisor.reports.origin import all_quotes, papers_of
from advisor.reports.workbook import workbook
from advisor.roles.prompting import for_planner, for_verifier, for_writer
from advisor.store.books import Books
from advisor.store.imports import Imports
from advisor.toolkit.book_work import MANAGEMENT_ONLY
from tests.support.answers import Asked, plan_of
from tests.support.books import SAMPLE, book_from

BOOK = """Documento;Contraparte;Tipo;Data;Vencimento;Moeda;Valor;Pago em;Valor pago
A1;Aurora;pagar;15/04/2025;24/06/2025;USD;1000;20/05/2025;400
B2;Boreal;receber;14/05/2025;10/06/2025;USD;500;;
C3;Boreal;receber;14/03/2025;14/04/2025;EUR;200;16/04/2025;
D4;Aurora;pagar;16/06/2025;15/08/2025;USD;100;;
"""
CLOSING = "Faça o fechamento de maio da planilha"


@pytest.fixture
def keep(fresh_store, tmp_path):
    def keep(content, name="livro", replace=False):
        Books(fresh_store.engine).save(book_from(tmp_path, content, name), replace)
        return fresh_store

    return keep


@pytest.fixture
def with_ptax(keep, tmp_path):
    """The dollar sells for 5 and a tenth for each month, the euro for 1 more; buying, 0,01 less."""
    store = keep(BOOK)
    for code, base in (("USD", 5), ("EUR", 6)):
        days = pd.bdate_range("2025-01-02", "2025-06-18")
        rows = [
            f"{d:%Y-%m-%d},{base - 0.01 + d.month / 10:.4f},{base + d.month / 10}" for d in days
        ]
        (path := tmp_path / "ptax").write_text("\n".join(["Data,Compra,Venda", *rows]))
        Imports(store.engine).save(read_prices(path, code, f"{code}/BRL", as_ptax=True))
    return store


@pytest.mark.parametrize(
    ("question", "told"),
    [
        # A1 is carried at April's 5,40: 400 are paid and 600 revalued at 5,50.
        (CLOSING, ["perda de R$ 100,00", "perda de R$ 40,00", "R$ 3.300,00", "R$ 2.745,00"]),
        ("Qual a variação cambial da planilha de março a maio?", ["perda de R$ 80,00"]),
        (
            "O que está em aberto na minha planilha?",
            ["R$ 3.920,00 a pagar e R$ 2.795,00 a receber", "US$ 200,00 a pagar"],
        ),
        ("O que vence na semana que vem?", ["de 23/06/2025 a 29/06/2025", "R$ 3.360,00 a pagar"]),
        ("O que vence em agosto na planilha?", ["R$ 560,00 a pagar"]),
        ("O que vence a partir de 20/06/2025 na planilha?", ["2 itens", "desde 20/06/2025"]),
        ("O que vence depois de julho na planilha?", ["R$ 560,00 a pagar"]),
        ("O que não está vencido na planilha?", ["2 itens", "R$ 3.920,00 a pagar"]),
        ("Quanto a gente deve pra Aurora?", ["2 itens", "R$ 3.920,00 a pagar"]),
        ("Quanto a Boreal já pagou este ano?", ["1 liquidação", "R$ 1.278,00"]),
        # 400 × (5,50 − 5,40) and 600 × (5,60 − 5,40).
        ("Quanto perdemos de câmbio na fatura A1?", ["perda de R$ 160,00", "US$ 600,00"]),
        ("Quais faturas da planilha estão vencidas?", ["1 item", "R$ 2.795,00 a receber"]),
        ("Qual o efeito de uma alta de 10% na minha planilha?", ["perda de R$ 112,50"]),
        (
            "Converta cada linha da planilha em reais",
            ["R$ 5.960,00 em saídas", "R$ 4.003,00", "R$ 2.200,00 em saídas"],
        ),
        # 200 × (6,40 ÷ 5,40) = US$ 237,04, at the buying rate of 14 March.
        ("Calcule o carnê-leão de 2025 da minha planilha", ["R$ 1.253,94", "IN RFB 1.500"]),
    ],
)
def test_answers_match_sums_by_hand(with_ptax, question, told):
    asked = Asked(with_ptax, question)
    assert (asked.status, asked.faults) == ("complete", [])
    assert [each for each in told if each not in asked.text] == []
    assert MANAGEMENT_ONLY not in asked.text


def test_another_source_is_for_management_only_and_no_rule_takes_it(keep):
    store = keep(BOOK)
    assert MANAGEMENT_ONLY in Asked(store, CLOSING).text
    by_law = Asked(store, "Calcule o carnê-leão de 2025 da minha planilha")
    assert (
        by_law.status == "partial" and "Importe um arquivo" in by_law.gaps[0] and not by_law.values
    )


def test_a_total_without_some_rows_says_so(keep):
    asked = Asked(keep(BOOK + "E5;Sul;pagar;14/05/2025;;ARS;9000;;"), CLOSING)
    assert asked.status == "partial" and "linha 6" in asked.gaps[0]
    assert "Sem o que ficou de fora" in asked.text


def test_nothing_after_the_reference_date_exists(with_ptax):
    asked = Asked(with_ptax, "O que está em aberto na minha planilha?", date(2025, 5, 16))
    assert "US$ 1.000,00 a pagar" in asked.text


def test_a_chosen_book_takes_a_question_that_names_no_currency(with_ptax):
    assert Asked(with_ptax, "Fechamento de maio", book="livro").calls[0][0] == "book_closing"
    assert Asked(with_ptax, "Fechamento do dólar em maio", book="livro").calls[0][0] == "quote"


@pytest.mark.parametrize(
    "question",
    ["Qual a PTAX do Banco Central de ontem?", "Qual a cotação do dólar no Natal de 2024?"],
)
def test_a_counterpartys_name_does_not_take_a_question_on_the_market(with_ptax, keep, question):
    before = Asked(with_ptax, question)
    book = BOOK.replace("Aurora", "Banco Central Ltda").replace("Boreal", "Natal Viagens")
    assert Asked(keep(book, replace=True), question).text == before.text


@pytest.mark.parametrize(
    ("tool", "args", "told"),
    [
        ("book_open", {"documents": ["a1"], "counterparties": ["Sul"]}, "US$ 70,00"),
        ("book_item", {"documents": ["C3"]}, "sem saldo em aberto, é um ganho de R$ 20,00"),
        ("book_open", {"documents": ["a1"]}, "US$ 670,00"),
        ("book_rows", {"purpose": "income", "counterparties": ["Aurora"]}, "não tem liquidações"),
    ],
)
def test_filters_hold_together_and_a_whole_number_wins(with_ptax, keep, tool, args, told):
    more = "A1;Sul;pagar;14/05/2025;;USD;70;;\nA1-2;Sul;pagar;14/05/2025;;USD;9;;"
    assert told in Asked(keep(BOOK + more, replace=True), "?", plan=plan_of((tool, args))).text


def test_only_a_lone_book_needs_no_naming(keep, fresh_store):
    assert "Nenhuma planilha" in Asked(fresh_store, CLOSING).gaps[0]
    keep(BOOK)
    with pytest.raises(ConflictError):
        keep(SAMPLE, "LIVRO")
    assert "livro, outro" in Asked(keep(SAMPLE, "outro"), CLOSING).gaps[0]


def test_no_model_sees_a_row_or_a_counterparty(with_ptax):
    calls = [("book_open", {}), ("book_closing", {"end": "2025-05-31"}), ("book_rows", {})]
    calls += [("book_item", {"documents": ["c3"]})]
    plan = plan_of(*calls, ("book_scenario", {"change_percent": 10}))
    asked = Asked(with_ptax, "A planilha, com alta de 10%", plan=plan)
    brief = asked.brief
    prompts = str([for_planner(brief), for_writer(brief), for_verifier(brief, asked.answer)])
    assert "Contraparte" in prompts and "Aurora" in asked.answer.model_dump_json()
    assert [word for word in ("Aurora", "Boreal", "A1", "B2") if word in prompts] == []


def odd_book():
    """With half cents, partial payments, credit notes and texts that look like formulas."""
    dice, rows = random.Random(1), [BOOK.splitlines()[0] + ";Taxa"]
    for n in range(150):
        day, amount = date(2025, 3, 1) + timedelta(dice.randrange(90)), dice.randrange(9, 9999) * 50
        paid = f"{day + timedelta(dice.randrange(40))};{amount // dice.choice([1, 3])}"
        rows.append(
            f"=A{n}+1;<r>x</r>;{dice.choice(['pagar', 'receber'])};{day};;USD;"
            f"{amount * (1 if n % 20 else -1)};{dice.choice([paid, ';'])};"
            f"{dice.choice(['', f'5,{dice.randrange(5001, 8000, 2)}'])}"
        )
    return "\n".join([*rows, "E1;Sul;receber;2025-03-14;;EUR;333,33;2025-04-16;;"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_recalculates_every_formula_to_our_figure(with_ptax, keep, tmp_path):
    store = keep(odd_book(), replace=True)
    plan = plan_of(
        ("book_closing", {"start": "2025-03-01", "end": "2025-05-31"}),
        ("book_rows", {"purpose": "income"}),
        ("book_scenario", {"change_percent": 10}),
    )
    answer = Asked(store, "A planilha, com alta de 10%", plan=plan).answer
    analysis = Analysis(id="an_1", question="?", as_of=date.max, status="complete", answer=answer)
    content = workbook(analysis, all_quotes(answer, store), papers_of(answer, store))
    # Saved by openpyxl, formulas lose their stored results.
    written = openpyxl.load_workbook(io.BytesIO(content))
    written.save(tmp_path / "bare.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "again", "bare.xlsx"]
    subprocess.run(["soffice", profile, *convert], cwd=tmp_path, check=True, capture_output=True)
    ours = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    theirs = openpyxl.load_workbook(tmp_path / "again" / "bare.xlsx", data_only=True)
    formulas = [
        (sheet.title, cell.coordinate)
        for sheet in written
        for row in sheet
        for cell in row
        if cell.data_type == "f"
    ]
    assert len(formulas) > 1000
    for name, place in formulas:
        assert theirs[name][place].value == pytest.approx(ours[name][place].value, abs=1e-5), place
    closing = theirs["Tabela 4"]
    [totals] = [row for row in closing.values if row[0] == "Total"]
    facts = {fact.label: fact.value for fact in answer.facts}
    labels = ("Variação realizada", "Variação não realizada", "Variação cambial")
    assert totals[-3:] == pytest.approx([facts[label] for label in labels], abs=1e-5)
    assert (closing["B4"].value, closing["B4"].data_type) == ("=A0+1", "s")
    assert closing["C4"].value.strip() == "<r>x</r>"
    assert "US$" in written["Tabela 4"]["I4"].number_format
