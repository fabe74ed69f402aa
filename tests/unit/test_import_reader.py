import re
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest

from advisor.errors import BadInputError
from advisor.importing import rows
from advisor.importing.reader import Hints, read_prices
from advisor.market import ecb_history
from advisor.market.checks import holes, jumps

DAYS = [date(2024, 11, 5), date(2024, 11, 6), date(2024, 11, 13)]
QUOTES = dict(zip(map(str, DAYS), [5.7841, 5.7648, 5.7712], strict=True))
PLAIN = "Data;Último\n05/11/2024;5,7841\n06/11/2024;5,7648\n13/11/2024;5,7712\n"
BODY = PLAIN.split("\n", 1)[1]


@pytest.fixture
def read(tmp_path):
    def read(content, asset="USD/BRL", **hints):
        path = tmp_path / "prices"
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            for name, lines in content.items():
                sheet = book.create_sheet(name)
                for line in lines:
                    sheet.append(line)
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_prices(path, "mine", asset, Hints(**hints))

    return read


def quotes(series):
    return {f"{day:%Y-%m-%d}": close for day, close in series.closes.items()}


def table(header, line):
    """The three quotes as `line` spells them, from `d` (the day), `v` (5.7841) and `c` (5,7841)."""
    lines = [
        line.format(d=day, v=value, c=str(value).replace(".", ","))
        for day, value in zip(DAYS, QUOTES.values(), strict=True)
    ]
    return "\n".join([header, *lines])


def reference(pair="USD/BRL"):
    return ecb_history.cross_rate(ecb_history.bundled_history(), pair)["2024-03-01":"2024-04-30"]


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        PLAIN.upper(),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\n;\r\n"),
        *(PLAIN.replace(";", separator) for separator in ("\t", "|", " ; ", "   ")),
        BODY,
        "sep=;\n" + PLAIN,
        "Série;10813\n" + BODY,
        "Dólar, fechamento\nGerado em;14/11/2024\n\n" + PLAIN + "\nFonte: BCB\nMédia;5,77\n",
        "\n".join(reversed(BODY.splitlines())),
        PLAIN.replace("13/11", "Data;Último\n13/11"),
        PLAIN + "14/11/2024;null\n15/11/2024;\n18/11/2024;.\n",
        table('"Data,""Último"",Vol"', '"{d:%d.%m.%Y},""{c}"",""1,5K"""'),
        table("Date,Open,High,Low,Close,Adj Close", "{d},1,9,1,{v},2"),
        table("Data;Abertura;Último;Var%".encode().decode("cp1252"), "{d};1;{c};0,1%"),
        table("Price,Close,Open\nTicker,BRL=X,BRL=X\nDate,,", "{d},{v},1"),
        table("Ticker,BRL=X,BRL=X\nPrice,Open,Close\nDate,,", "{d},1,{v}"),
        table("paridadeVenda,cotacaoCompra,cotacaoVenda,dataHoraCotacao", '1,5,"{c}",{d} 13:00'),
        table(",observation_date,DEXBZUS", "7,{d},{v}"),
        table("", "{d:%d%m%Y};220;A;USD;5,7;{c};1,08{d:%d};1,09{d:%d}"),
        table("", "{d};5,76{d:%d};{c}"),
        table("", "{d:%Y.%m.%d},00:00,5.7,5.9,5.6,{v},120"),
        table("", "{d},5.6{d:%d},5.9{d:%d},5.5{d:%d},{v},{v},0"),
        table("", "{d},{v},7388169287{d:%d}.5,197155372{d:%d}.6"),
        table("Date,Price,Last Updated", "{d},{v},{d:%d}5"),
        table("Date,Time,Close", "{d},170000,{v}\n{d},90000,5.1"),
        table("Data;Valor", "{d};R$ {c}"),
        table("Data;Valor", '="{d}";{c}\u00a0BRL'),
        table("Data;Valor", "{d};{c}E+00"),
    ],
)
def test_shapes_of_a_file(read, content):
    assert quotes(read(content)) == QUOTES


@pytest.mark.parametrize(
    "spelling",
    [
        "{d:%m/%d/%Y}",
        "{d.day}/{d.month}/{d:%y}",
        "{d:%y-%m-%d}",
        "{d.day}-nov-24",
        "{d:%b %d, %Y}",
        "{d:%A, %B %d, %Y}",
        "{d.day} de novembro de 2024",
        "{d:%d}NOV2024",
        "{d:%Y%m%d}",
        "{d.day}{d:%m%Y}",
        "{d}T23:30:00-03:00",
        "{d} 00:00:00+01:00",
        "{d:%m/%d/%Y} 4:05 PM",
    ],
)
def test_spellings_of_a_date(read, spelling):
    assert quotes(read(table("Data;Valor", spelling + ";{c}"))) == QUOTES


@pytest.mark.parametrize(
    "days", [("45601", "45602", "45609"), ("1730808000", "1730894400", "1731499200")]
)
def test_dates_as_counts(read, days):
    lines = [f"{day},{value}" for day, value in zip(days, QUOTES.values(), strict=True)]
    assert quotes(read("\n".join(lines))) == QUOTES


@pytest.mark.parametrize(
    "months",
    ["set/24 out/24", "Sep-24 Oct-24", "2024.09 2024.1", "09/2024 10/2024", "2024M09 2024M10"],
)
def test_months(read, months):
    series = read("Data;Valor\n{};5,45\n{};5,78".format(*months.split()))
    assert (series.frequency, list(quotes(series))) == ("monthly", ["2024-09-01", "2024-10-01"])


@pytest.mark.parametrize("value", ["76.761,5", "76,761.5", "76 761,5", "US$ 76,761.50"])
def test_thousands(read, value):
    assert quotes(read(f"Data;Valor\n2024-11-05;{value}", "BTC/USD")) == {"2024-11-05": 76761.5}


@pytest.mark.parametrize(
    ("content", "flag", "hint", "expected"),
    [
        ("05/11/2024;5,5\n06/11/2024;5,6", "--date-order", {"date_order": "mdy"}, "2024-05-11 5.5"),
        (
            "2024-11-05;76.761\n2024-11-06;75.100",
            "--decimal",
            {"decimal": ","},
            "2024-11-05 76761.0",
        ),
        ("Data;Aqui;Ali\n2024-11-05;5,5;6,5", "--column", {"column": "ali"}, "2024-11-05 6.5"),
        ("2024-11-05;5,5;6,5\n2024-11-06;5,6;6,7", "--column", {"column": "3"}, "2024-11-05 6.5"),
        ("Date,Open,High\n2024-11-05,5.5,6.5", "--column", {"column": "Open"}, "2024-11-05 5.5"),
        (
            {"A": [[day, 5.5] for day in DAYS], "B": [[day, 6.5] for day in DAYS]},
            "--sheet",
            {"sheet": "b"},
            "2024-11-05 6.5",
        ),
    ],
)
def test_ambiguity_names_the_flag_that_settles_it(read, content, flag, hint, expected):
    with pytest.raises(BadInputError, match=flag):
        read(content, "BTC/USD")
    day, close = next(iter(quotes(read(content, "BTC/USD", **hint)).items()))
    assert f"{day} {close}" == expected


def test_two_years_of_firsts_are_months_but_one_year_could_be_days(read):
    lines = [f"{month:02}/01/{year},5.5" for year in (2021, 2022) for month in range(1, 13)]
    series = read("\n".join(lines))
    assert (series.frequency, list(quotes(series))[1]) == ("monthly", "2021-02-01")
    assert "--date-order" in series.warnings[-1]
    with pytest.raises(BadInputError, match="--date-order"):
        read("\n".join(lines[:5] + lines[6:12]))


def test_decimal_mark_from_other_columns_or_the_reference(read):
    assert read("Data;Último;Var%\n2024-11-05;76.761;0,5%", "BTC/USD").closes.iloc[0] == 76761
    series = read("Data;Valor\n2024-11-05;5.784")
    assert series.closes.iloc[0] == 5.784
    assert "--decimal" in series.warnings[0]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 0, 1, 2), (3, 1, 2, 0)])
@pytest.mark.parametrize("step", [1, -1])
def test_candles_with_no_header(read, order, step):
    closes = reference().round(4)
    lines = []
    for opening, (day, close) in zip(closes, closes.iloc[1:].items(), strict=False):
        bar = (opening, max(opening, close) + 0.01, min(opening, close) - 0.01, close)
        lines.append(",".join([f"{day:%Y-%m-%d}", *(f"{bar[n]:.4f}" for n in order)]))
    assert list(read("\n".join(lines[::step])).closes) == list(closes.iloc[1:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("5,7648", "5,76x"), 'linha 3: não entendi o valor "5,76x"'),
        (PLAIN.replace("5,7841", "#REF!"), "linha 2: não entendi o valor"),
        (PLAIN.replace("5,7648", "5.7648"), "linha 3: .*--decimal"),
        (PLAIN.replace("5,7648", "1e999"), "linha 3"),
        (PLAIN.replace("06/11", "31/11"), "linha 3: não entendi a data"),
        (PLAIN.replace("05/11/2024", "ontem"), "linha 2: não entendi a data"),
        (PLAIN.replace("06/11/2024", ""), "linha 3: falta a data"),
        (PLAIN + "14/11/2024;5,7\n11/15/2024;5,8", "linha 6: .*--date-order"),
        (PLAIN + "14/11/2024,5.78", "linha 5"),
        (PLAIN + "Data;Abertura\n14/11/2024;5,7", "linha 5: começa outra tabela"),
        (PLAIN.replace(";", ","), "linha 2: há colunas a mais"),
        (PLAIN.replace("5,7841", '"5,7841'), "linha 2: há aspas"),
        (table("Date,Open,Close", "{d},{v},erro"), "linha 2: não entendi o valor"),
        ("Data;Valor\n05-nov;5,7\n06-nov;5,8\n07-nov;5,9", "não o ano"),
        ("Ativo;Data;Valor\nWDO;2024-11-05;5,7\nWIN;2024-11-06;6,2", "mistura ativos"),
        (PLAIN + BODY.replace(";5", ";6"), "se repete"),
        ("Data;Valor\n2024-11-05;0", "nenhum valor positivo"),
        ("", "vazio"),
        ("Data;Valor\n", "só o cabeçalho"),
        ("nome;idade\nAna;31", "Não encontrei"),
        (bytes(range(256)), "não é um texto"),
        (b"PK\x03\x04broken", "ods válida"),
        (b"\xd0\xcf\x11\xe0", "ods válida"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(BadInputError, match=message):
        read(content)


def test_workbook(read):
    lines = [[None, day, time(17), value] for day, value in zip(DAYS, QUOTES.values(), strict=True)]
    lines[1][3] = "5,7648"
    cover = [["Gerado em", DAYS[0], 3]]
    sheet = [["Dólar"], [], [None, "Data", "Hora", "Fechamento"], *lines]
    assert quotes(read({"Capa": cover, "Dados": sheet})) == QUOTES
    assert quotes(read({"Colado": [[line] for line in PLAIN.splitlines()]})) == QUOTES
    assert read({"A": [[DAYS[0], 76.761]]}, "BTC/USD").closes.iloc[0] == 76.761


def test_dates_half_converted_by_a_spreadsheet(read):
    swapped = [datetime.fromisoformat(day) for day in ("2024-11-11", "2024-12-11")]
    days = [*swapped, "13/11/2024", "14/11/2024"]
    with pytest.raises(BadInputError, match="trocado dia e mês"):
        read({"A": [[day, 5.7] for day in days]})


def test_intraday_rows_reduce_to_the_last(read):
    series = read(
        "Data;Hora;Fechamento\n2024-11-06;9:00 PM;5,76\n2024-11-06;10:00 AM;5,1\n"
        "2024-11-05;9:00;5,2\n2024-11-05;17:00;5,78"
    )
    assert (quotes(series), series.warnings) == ({"2024-11-05": 5.78, "2024-11-06": 5.76}, [])


def test_only_the_closing_bulletin_counts(read):
    series = read(
        "venda;dataHora;tipo\n5,78;2024-11-05 13:00;Fechamento\n"
        "5,1;2024-11-05 13:05;Intermediário\n5,2;2024-11-06 10:00;Abertura"
    )
    assert quotes(series) == {"2024-11-05": 5.78}
    assert "06/11/2024" in series.warnings[0]


def test_midnight_snapshots_belong_to_the_day_before(read):
    content = "snapped_at,price\n2024-11-06 00:00:00 UTC,1.5\n2024-11-06 14:00:00 UTC,2.5"
    assert quotes(read(content, "BTC/USD")) == {"2024-11-05": 1.5, "2024-11-06": 2.5}


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda s: s, None),
        (lambda s: s * 10, "10 vezes maiores"),
        (lambda s: s * 1020, "contrato futuro"),
        (lambda s: 1 / s, "invertido"),
        (lambda s: s * 1.08, "outro ativo"),
        (lambda s: s.mask(s.index == "2024-03-05", 7), "longe .* em 05/03/2024"),
        (lambda s: s.mask(s.index == "2024-03-05", 0), "descartados: 05/03/2024, na linha 4"),
        (lambda s: s.asfreq("D").ffill(), "fins de semana .* médias"),
        (lambda s: s.drop(s.index[5:20]), "lacuna"),
        (lambda s: s.asfreq("W-TUE"), "não são diários"),
        (lambda s: pd.concat([s, s.iloc[-1:]]), None),
        (lambda s: pd.concat([s, s.iloc[-1:] + 0.01]), "repetidos"),
        (lambda s: pd.concat([s.iloc[9:], s.iloc[:9]]), "fora de ordem"),
        (lambda s: s.rename("Adj Close"), "Yahoo"),
        (lambda s: s.shift(freq=timedelta(weeks=5200)), "futuro"),
    ],
)
def test_warnings(read, change, warning):
    found = read(change(reference().rename("Close")).to_csv()).warnings
    assert [bool(re.search(warning or "", text)) for text in found] == [True] * bool(warning)


def test_an_index_has_no_reference_rate_to_be_far_from(read):
    series = read("Data;Fechamento\n2024-11-05;130660,75", "ibov")
    assert (series.asset, list(series.closes), series.warnings) == ("IBOV", [130660.75], [])


def test_a_line_with_a_cell_lost_is_pointed_out(read):
    content = table("Date,Open,Close,Volume", "{d},5.7,{v},1") + "\n2024-11-14,5.7,5.8"
    assert read(content).warnings == ["Há linhas com colunas a menos; confira a linha 5."]


def test_holes_and_jumps():
    days = pd.to_datetime(["1986-01-31", "1986-02-28", "1986-04-30"])
    closes = pd.Series([13000.0, 13840.0, 13.84], days)
    assert (
        "uma lacuna: não há cotações entre 28/02/1986 e 30/04/1986" in holes(closes, "monthly")[0]
    )
    assert "2 lacunas" in holes(closes, "daily")[0]
    assert "dividido por 1.000,0 entre 28/02/1986" in jumps(closes)[0]
    assert holes(closes[:2], "monthly") == jumps(closes[:2]) == jumps(closes[:0]) == []


def test_limits(read, tmp_path):
    big = tmp_path / "big"
    with big.open("wb") as file:
        file.truncate(rows.MAX_BYTES + 1)
    bomb = tmp_path / "bomb.xlsx"
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(big, "xl/worksheets/sheet1.xml")
    for path in (big, bomb):
        with pytest.raises(BadInputError, match="50 MB"):
            read_prices(path, "mine", "USD/BRL")
    with pytest.raises(BadInputError, match="2 milhões"):
        read("Data;Valor\n" + "2024-11-05;5\n" * (rows.MAX_ROWS + 1))


def test_a_fault_far_down_the_file_is_found(read):
    days = pd.date_range("2000-01-01", periods=rows.HEAD_ROWS + 10)
    with pytest.raises(BadInputError, match=f"linha {len(days) + 1}:"):
        read("".join(f"{day:%Y-%m-%d};5,5\n" for day in days) + "2024-11-05;x")


@pytest.mark.parametrize(
    ("header", "stamp", "day"),
    [
        ("data,preco", "2024-11-{} 00:00:00 UTC", 12),
        ("date,close", "2024-11-{} 00:00:00 UTC", 13),
        ("timestamp,price", None, 12),
    ],
)
def test_a_midnight_snapshot_under_another_header(read, header, stamp, day):
    stamps = [stamp.format(13 + n) if stamp else 1731456000000 + n * 86_400_000 for n in range(3)]
    series = read("\n".join([header, *(f"{when},5.75" for when in stamps)]))
    assert series.closes.index[0].day == day


def test_a_table_pasted_from_yahoos_page(read):
    header = "Date\tClose Close price adjusted for splits.\tAdj Close Adjusted close price"
    rows = ["Nov 15, 2024\tFeriado\t-", "Nov 14, 2024\t5.80\t5.70", "Nov 13, 2024\t5.75\t5.65"]
    assert list(read("\n".join([header, *rows])).closes) == [5.75, 5.80]
