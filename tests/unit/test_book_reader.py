import io
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from advisor.errors import BadInputError
from advisor.importing.books.reader import MAX_ROWS
from advisor.importing.reader import read_prices
from tests.support.books import SAMPLE, book_from

WISE = (
    "Número da transferência,Situação,Direção,Criada em,Concluída em,Valor da tarifa de origem,"
    "Valor de origem (tarifas inclusas),Moeda de origem,Valor de destino (tarifas inclusas),"
    "Moeda de destino,Taxa de câmbio\n"
    "T-1,COMPLETED,OUT,2025-03-14 10:00:00,2025-03-14 10:02:00,9.1,5800.00,BRL,1000.00,USD,0.1724\n"
    "T-2,CANCELLED,OUT,2025-03-17 10:00:00,,1.1,580.00,BRL,100.00,USD,0.1724\n"
    "T-3,COMPLETED,IN,2025-03-18 09:00:00,2025-03-19 09:00:00,0,250.00,EUR,250.00,EUR,1\n"
)
AVENUE = (
    "Data;Hora;Liquidação;Descrição;Valor (U$);Saldo\n"
    "14/03/2025;10:00;14/03/2025;Câmbio;1000.50;1000.50\n"
    "17/03/2025;11:00;19/03/2025;Compra;-200.25;800.25\n"
)


def brief(book):
    """Each item's day, amount, currency, side and what is still open."""
    return [
        (f"{i.day:%d/%m}", float(i.amount), i.currency, i.side, float(i.open_on(date.max)))
        for i in book.items
    ]


def xlsx(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_the_sample_is_read_whole_and_with_no_warning(tmp_path):
    book = book_from(tmp_path, SAMPLE)
    assert book.summary.model_dump() == {
        "name": "livro",
        "rows": 7,
        "currencies": ["EUR", "USD"],
        "warnings": [],
    }
    item = book.items[1]
    assert (item.line, item.document, item.side) == ("3", "INV-1077", "payable")
    assert (item.day, item.due, item.amount) == (date(2025, 4, 22), date(2025, 6, 23), 62_000)
    assert item.payments == ((date(2025, 5, 20), 20_000, Decimal("5.671")),)


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.upper().encode("cp1252"),
        SAMPLE.replace(";", "\t").encode("utf-16"),
        "Contas em moeda estrangeira\nEmitido em;30/05/2025\n\n"
        + SAMPLE
        + "\n;Total;;;;;228.180,50",
        SAMPLE + ";;;;;;228.180,50",
        SAMPLE.replace(".", "").replace(",", ".").replace(";", ","),
    ],
    ids=["upper case", "tabs", "title and total", "bare total", "commas"],
)
def test_the_sample_saved_another_way_is_the_same_book(tmp_path, saved):
    assert brief(book_from(tmp_path, saved)) == brief(book_from(tmp_path, SAMPLE))


@pytest.mark.parametrize(
    ("content", "hints", "items", "warning"),
    [
        (
            WISE,
            {},
            [("14/03", 1000, "USD", "payable", 0), ("18/03", 250, "EUR", "receivable", 0)],
            "cancelado: linha 3",
        ),
        (
            AVENUE,
            {},
            [("14/03", 1000.5, "USD", "receivable", 0), ("17/03", 200.25, "USD", "payable", 0)],
            "negativos como saídas",
        ),
        (
            'Date,Available,Gross,Fee,Net\n"Oct 05, 2022","Oct 12, 2022",500,50,450\n',
            {"currency": "usd", "side": "receivable", "columns": {"net": "amount"}},
            [("05/10", 450, "USD", "receivable", 450)],
            '"Gross"',
        ),
        (
            "Provedor;Data;Moeda;Valor\nA;14/03/2025;CAD;$ 1.200,50\nB;17/03/2025;;€ 80\n"
            "C;18/03/2025;;R$ 5,00",
            {},
            [("14/03", 1200.5, "CAD", None, 1200.5), ("17/03", 80, "EUR", None, 80)],
            "em reais: linha 4",
        ),
        (
            "Cliente;Data;Valor USD;Valor EUR;Pago\nA;14/03/2025;1.200;;sim\nB;17/03/2025;;300;não",
            {},
            [("14/03", 1200, "USD", "receivable", 0), ("17/03", 300, "EUR", "receivable", 300)],
            "como a receber",
        ),
        (
            "Fatura;Data;Valor (US$);Pago em;Valor pago\n7;14/03/2025;900;20/03/2025;300\n"
            "7;14/03/2025;900;22/04/2025;400",
            {"side": "payable"},
            [("14/03", 900, "USD", "payable", 200)],
            "mais uma liquidação",
        ),
        (
            "Fornecedor;Emissão;Vcto;Moeda;Vlr Original;Saldo\nA;14/03/2025;14/04/2025;USD;900;650",
            {},
            [("14/03", 900, "USD", "payable", 650)],
            "usei o vencimento",
        ),
    ],
    ids=["Wise", "Avenue", "platform", "symbols", "a column each", "instalments", "aging"],
)
def test_the_layouts_that_people_keep(tmp_path, content, hints, items, warning):
    book = book_from(tmp_path, content, **hints)
    assert brief(book) == items
    assert warning in " ".join(book.warnings)


def test_a_payment_in_reais_gives_its_rate(tmp_path):
    text = "Data;Valor USD;Data pgto;Valor pago (R$)\n14/03/2025;1000;20/03/2025;5.712,34"
    assert book_from(tmp_path, text).items[0].payments[0].rate == Decimal("5.71234")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("31/02/2025;USD;10", 'linha 3: não entendi a data "31/02/2025"'),
        (";USD;11", "linha 3: falta a data"),
        ("17/03/2025;XYZ;10", 'linha 3: não conheço a moeda "XYZ"'),
        ("17/03/2025;USD;€ 10", "linha 3: a moeda da linha"),
        ("17/03/2025;;10", "linha 3: falta a moeda"),
        ("17/03/2025;USD;dez", 'linha 3: não entendi o valor "dez"'),
        ("17/03/2025;USD;1.200", "linha 3: o sinal em"),
        ("17/03/2025;USD;10;0,1724", "linha 3: a taxa 0,1724 está longe"),
        ("17/03/2025;USD;10;;20/03/2025;57", "linha 3: o valor liquidado"),
        ("17/03/2025;USD;10;;;5", "linha 3: falta a data da liquidação"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_read(tmp_path, rows, cause):
    text = f"Data;Moeda;Valor;Taxa;Liquidação;Valor pago\n14/03/2025;USD;10.50\n{rows}"
    with pytest.raises(BadInputError) as refusal:
        book_from(tmp_path, text)
    assert cause in str(refusal.value)


def test_days_that_could_be_months_follow_the_headers_language_or_are_asked_about(tmp_path):
    book = book_from(tmp_path, "Data;Valor USD\n05/03/2025;10")
    assert book.items[0].day == date(2025, 3, 5) and "dia primeiro" in book.warnings[0]
    english = "Date,Amount USD\n05/03/2025,10"
    with pytest.raises(BadInputError, match="--date-order"):
        book_from(tmp_path, english)
    assert book_from(tmp_path, english, date_order="mdy").items[0].day == date(2025, 5, 3)


def test_several_sheets_are_read_only_on_request(tmp_path):
    rows = [["Data", "Valor (EUR)"], [date(2025, 3, 14), 10.5]]
    content = xlsx(Pagar=rows, Receber=rows, Notas=[["nada"]])
    with pytest.raises(BadInputError, match='"Pagar", "Receber"'):
        book_from(tmp_path, content)
    found = [(item.line, item.side) for item in book_from(tmp_path, content, sheet="*").items]
    assert found == [("2 (aba 1)", "payable"), ("2 (aba 2)", "receivable")]


def test_too_many_rows_are_refused(tmp_path):
    with pytest.raises(BadInputError, match=r"100\.000 linhas"):
        book_from(tmp_path, "14/03/2025;10\n" * (MAX_ROWS + 2))


@pytest.mark.parametrize("content", [SAMPLE, WISE, AVENUE], ids=["invoices", "Wise", "Avenue"])
def test_a_book_sent_as_prices_is_pointed_here(tmp_path, content):
    (path := tmp_path / "file").write_text(content, "utf-8")
    with pytest.raises(BadInputError, match="book import"):
        read_prices(path, "meu", "USD/BRL")


HEAD, ROW = (
    "Documento;Fornecedor;Data;Vencimento;Moeda;Valor",
    "A;Sul;15/04/2025;15/05/2025;USD;1000",
)


@pytest.mark.parametrize(
    ("content", "left"),
    [
        (f"{HEAD};Status\n{ROW};Pago com atraso", 0),
        (f"{HEAD};Status\n{ROW};A ser pago", 1000),
        (f"{HEAD};Pago\n{ROW};1", 0),
        (f"{HEAD};Saldo\n{ROW};-", 0),
        (f"{HEAD};Saldo\n{ROW};800\n{ROW};500", 500),
        (f"{HEAD};Valor pago;Saldo;Pago em\n{ROW};980;0;15/05/2025", 0),
        (f"{HEAD};DT Baixa\n{ROW}-;  /  /    ", 1000),
        (f"{HEAD}\n{ROW}\n;Total abril;30/04/2025;;USD;1000", 1000),
        (f"Aurora Vendas Ltda\n{HEAD}\n{ROW}", 1000),
        ("Data;Histórico;Valor USD;Saldo\n14/04/2025;Saldo em 14/04;5;5\n15/04/2025;x;-1000;0", 0),
    ],
)
def test_what_is_left_of_one_payable(tmp_path, content, left):
    assert brief(book_from(tmp_path, content)) == [("15/04", 1000, "USD", "payable", left)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{HEAD};Tipo\n{ROW};Entrada", "contradiz a coluna da contraparte"),
        (f"{HEAD};Status\n{ROW};Renegociado", "aberto ou liquidado"),
        (f"{HEAD};Saldo\n{ROW};R$ 580,00", "outra moeda"),
        (f"{HEAD};Status;Valor pago\n{ROW};Pago;400", "bem menor"),
        (f"{HEAD}\n{ROW}\nContas a receber\n{ROW}", "linha 3: aqui começa outra tabela"),
        ("Data;Valor USD\n15/04/2025;100\nData;Valor EUR\n16/04/2025;200", "outra tabela"),
        ("Data;Valor (US$ mil)\n15/04/2025;1,5", "milhares"),
        ("Sul;a combinar;USD;100\nB;16/04/2025;USD;200", "linha 1"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, content, cause):
    with pytest.raises(BadInputError, match=cause):
        book_from(tmp_path, content)


def test_a_warning_quotes_no_header_that_was_only_guessed(tmp_path):
    book = book_from(tmp_path, "Fornecedor: Sul;Período: abril\nx;16/04/2025;USD;200")
    assert "1ª" in book.warnings[0] and "Sul" not in str(book.warnings)


def test_a_cells_format_gives_its_currency_and_a_merged_cell_is_refused(tmp_path):
    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.append(["Data", "Valor", "Pago em"])
    for line, shown in enumerate(("[$€-2] #,##0.00", '"R$" #,##0.00', '_-"US$"* #,##0.00_-'), 2):
        sheet.append([date(2025, 4, 15), 10, date(2025, 4, 22)])
        sheet.cell(line, 2).number_format = shown
    book.save(file)
    assert [item.currency for item in book_from(tmp_path, file.getvalue()).items] == ["EUR", "USD"]
    sheet.merge_cells("C3:C4")
    book.save(file := io.BytesIO())
    with pytest.raises(BadInputError, match="linha 3: há células mescladas"):
        book_from(tmp_path, file.getvalue())
