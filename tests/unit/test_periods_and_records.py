"""Tables, rankings and records, against pandas on the ECB's own file."""

from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
from currency_converter import CURRENCY_FILE

from advisor.calendars.events import CALENDAR_ENDS
from advisor.domain.answer import Cell, Table
from advisor.reports.cells import as_csv
from advisor.roles.prompting import for_writer
from tests.support.answers import AS_OF, Asked, plan_of

SINCE_2012 = {"start": "2012-01-01", "end": str(AS_OF)}
RULES = {"week": "W", "month": "ME", "quarter": "QE", "half": "2QS", "year": "YE"}


@cache
def per_euro():
    table = pd.read_csv(CURRENCY_FILE, index_col="Date", parse_dates=True, na_values="N/A")
    return table.sort_index().loc[: str(AS_OF)].assign(EUR=1.0)


def rate(base="USD", quote="BRL"):
    return (per_euro()[quote] / per_euro()[base]).dropna()


def changes(unit):
    closes = rate() if unit == "day" else rate().resample(RULES[unit]).last()
    return closes.pct_change().dropna() * 100


def call(store, tool, **args):
    asked = Asked(store, "1; 2", plan=plan_of((tool, args)))
    assert (asked.gaps, asked.faults) == ([], [])
    asked.found = {id[3:]: value for id, value in asked.values.items()}
    return asked


@pytest.mark.parametrize("unit", RULES)
def test_each_measure_by_period(store, unit):
    measures = ["close", "mean", "max", "min", "change", "volatility"]
    period = {"start": "2024-01-01", "end": str(AS_OF)}
    asked = call(
        store, "by_period", assets=["USD/BRL"], period=period, unit=unit, measures=measures
    )
    groups = rate()["2024":].resample(RULES[unit])
    volatility = np.log(rate()).diff()["2024":].resample(RULES[unit]).std() * 252**0.5 * 100
    expected = [groups.last(), groups.mean(), groups.max(), groups.min(), changes(unit)["2024":]]
    [table] = asked.answer.tables
    shown = [[asked.values[cell.fact_id] for cell in row[1:]] for row in table.rows]
    np.testing.assert_allclose(shown, pd.concat([*expected, volatility], axis=1))


def test_the_best_month_and_how_many_rose(store):
    text, months = (
        Asked(store, "qual foi o pior mês do dólar em 2024?").text,
        changes("month")["2024"],
    )
    assert f"com {months.min():.2f}%".replace(".", ",").replace("-", "−") in text
    assert f"subiu em {(months > 0).sum()} e caiu em {(months < 0).sum()}" in text


def test_a_long_table_is_whole_and_says_its_origin_once(store):
    period = {"start": "2000-01-01", "end": str(AS_OF)}
    asked = call(
        store, "by_period", assets=["EUR/USD"], period=period, unit="day", measures=["change"]
    )
    [table], expected = asked.answer.tables, rate("EUR", "USD")["2000":]
    lines = as_csv(table).decode("utf-8-sig").splitlines()
    assert lines[0] == "Data;Fechamento (US$);Variação (%)"
    assert [float(line.split(";")[1].replace(",", ".")) for line in lines[1:]] == expected.tolist()
    assert "Banco Central Europeu" in table.origin and len(asked.answer.facts) < 10
    assert len(for_writer(asked.brief).user) < 5000


def test_a_table_past_the_limit_is_refused(store):
    assets = [
        f"{code}/EUR"
        for code in ("USD", "JPY", "GBP", "CHF", "SEK", "NOK", "DKK", "CAD", "AUD", "NZD")
    ]
    args = {"assets": assets, "period": {"end": str(AS_OF)}, "unit": "day", "measures": ["close"]}
    assert "o limite é 60.000" in Asked(store, "tudo", plan=plan_of(("by_period", args))).text


def test_text_in_a_csv_stays_text():
    table = Table(
        title="", columns=["=A1", "Valor"], rows=[[Cell(text="@x"), Cell(text="−R$ 1.200,50")]]
    )
    assert as_csv(table).decode("utf-8-sig").splitlines() == ["'=A1;Valor (R$)", "'@x;-1200,50"]


def test_the_day_week_month_and_year(store):
    found = call(store, "to_date", asset="USD/BRL").found
    for unit in ("day", "week", "month", "year"):
        assert found[unit] == pytest.approx(changes(unit).iloc[-1])


@pytest.mark.parametrize("against", ["USD", "BRL"])
def test_a_ranking_names_those_with_no_data(store, against):
    year = {"start": "2024-01-01", "end": "2024-12-31"}
    asked = call(store, "ranking", group="all", against=against, period=year)
    prices = per_euro().rdiv(per_euro()[against], axis=0).drop(columns=[against, "BGN"])
    expected = (prices.loc["2024-12-31"] / prices.loc["2023-12-29"] * 100 - 100).dropna()
    shown = [asked.values[row[1].fact_id] for row in asked.answer.tables[0].rows]
    np.testing.assert_allclose(shown, expected.sort_values(ascending=False))
    assert "o peso argentino" in asked.text and "o rublo" in asked.text


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("a alta do dólar em outubro de 2008 foi só aqui ou no mundo todo?", "foi geral"),
        ("a alta do dólar em maio de 2017 foi só aqui ou no mundo todo?", "foi local"),
    ],
)
def test_a_move_is_local_or_worldwide(store, question, verdict):
    assert verdict in Asked(store, question).text


@pytest.mark.parametrize("unit", ["day", "week", "month"])
def test_streaks(store, unit):
    found = call(store, "streaks", asset="USD/BRL", period=SINCE_2012, unit=unit, at_least=3).found
    signs = np.sign(changes(unit)["2012":])
    runs = signs.groupby((signs != signs.shift()).cumsum()).sum()
    assert (found["alta_1"], found["queda_1"]) == (runs.max(), -runs.min())
    assert (found["current"], found["alta_count"]) == (abs(runs.iloc[-1]), (runs >= 3).sum())


@pytest.mark.parametrize("kind", ["quotes", "days"])
def test_the_largest_move_over_any_window(store, kind):
    args = {"period": SINCE_2012, "length": 30, "counted_in": kind, "over_percent": 2}
    found, closes = (
        call(store, "window_moves", asset="USD/BRL", **args).found,
        rate()["2011-12-30":],
    )
    before = closes.shift(30) if kind == "quotes" else closes.asfreq("D").ffill().shift(30)
    moves = (closes / before * 100 - 100).dropna()
    assert (found["rise_1"], found["fall_1"]) == pytest.approx((moves.max(), moves.min()))
    assert found["over"] == (moves.abs() > 2).sum()


@pytest.mark.parametrize("unit", ["day", "week", "month", "half", "year"])
def test_the_largest_change_since_when(store, unit):
    found, moves = call(store, "record_change", asset="USD/BRL", unit=unit).found, changes(unit)
    sign = np.sign(moves.iloc[-1])
    larger = moves.iloc[:-1][moves.iloc[:-1] * sign >= moves.iloc[-1] * sign]
    assert (found["change"], found["place"]) == pytest.approx((moves.iloc[-1], len(larger) + 1))
    assert pytest.approx(larger.iloc[-1]) in list(found.values())


@pytest.mark.parametrize(
    ("by", "unit", "season", "is_in"),
    [
        ("weekday", "day", 4, lambda days: days.day_of_week == 4),
        ("month", "month", 5, lambda days: (days.month == 6) & (days.year < 2025)),
        ("election_year", "year", 0, lambda days: days.year.isin([2014, 2018, 2022])),
    ],
)
def test_seasonality_counts_only_whole_cases(store, by, unit, season, is_in):
    asked, moves = (
        call(store, "seasonality", asset="USD/BRL", period=SINCE_2012, by=by),
        changes(unit)["2012":],
    )
    cases = moves[is_in(moves.index)]
    shown = [asked.found[f"{name}_{season}"] for name in ("cases", "rises", "mean", "median")]
    assert shown == pytest.approx([len(cases), (cases > 0).sum(), cases.mean(), cases.median()])
    assert "nada garante" in asked.text


@pytest.mark.parametrize(
    ("words", "as_of", "base", "final"),
    [
        ("no governo Bolsonaro", AS_OF, "2018-12-31", "2022-12-30"),
        ("desde a posse", AS_OF, "2022-12-30", "2025-06-18"),
        ("desde a posse", date(2020, 6, 1), "2018-12-31", "2020-06-01"),
        ("no segundo mandato da Dilma", AS_OF, "2014-12-31", "2016-05-11"),
        ("na pandemia", AS_OF, "2020-03-10", "2023-05-05"),
    ],
)
def test_a_named_period_has_its_dates_and_says_them(store, words, as_of, base, final):
    asked = Asked(store, f"quanto o dólar variou {words}?", as_of)
    assert asked.values["s1.change"] == pytest.approx(rate()[final] / rate()[base] * 100 - 100)
    assert any(note.startswith("Para “") for note in asked.answer.limitations)


def test_a_claim_is_checked(store):
    text = Asked(store, "O dólar subiu 40% desde a posse; procede?").text
    assert text.startswith("Não. Os dados não confirmam")


@pytest.mark.parametrize(
    ("question", "as_of", "said"),
    [
        (
            "quando é o próximo Copom?",
            date(2026, 12, 31),
            "27/01/2027 (quarta-feira), daqui a 27 dias",
        ),
        ("quando foi a última reunião do Fed?", AS_OF, "última decisão do Fed foi em 07/05/2025"),
        # The cut of 3 March was not announced ahead.
        ("quando é a próxima reunião do Fed?", date(2020, 3, 2), "marcada para 29/04/2020"),
        (f"quais as datas do Copom em {CALENDAR_ENDS.year + 1}?", AS_OF, "O calendário só vai"),
        ("quantos dias úteis teve março?", AS_OF, "são 19"),
    ],
)
def test_the_calendar(store, question, as_of, said):
    assert said in Asked(store, question, as_of).text


def test_a_days_move_from_the_ecb_says_that_it_fixes_in_the_morning(store):
    def notes(question):
        return " ".join(Asked(store, question).answer.limitations)

    assert "manhã do Brasil" in notes("quanto o dólar subiu em 18/05/2017?")
    assert "manhã do Brasil" not in notes("quanto o dólar subiu em maio de 2017?")


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Quando foi a última vez que o dólar subiu 7 dias seguidos?", "a 28/09/2023"),
        ("O dólar já subiu mais de 5% em um dia?", "em 16/03/2020"),
        ("Quantos meses o dólar subiu mais de 3% em 2024?", "subiu mais de 3,00% em 3 "),
        ("Ranking das moedas emergentes desde 2005", "lira turca (−"),
        ("Qual o pior mês do dólar em 2020 e em 2022?", "−7,52%"),
        ("A queda do dólar nos últimos 3 meses é a maior desde quando?", "Só procuro recordes"),
        ("Quando foi a última reunião do Copom de 2024?", "foi em 11/12/2024"),
        ("Posição do real entre as moedas do G10 em 2024", "(as moedas do G10 e o real)"),
        ("Quantos dias seguidos o dólar ficou acima de R$ 6?", "pregões seguidos acima"),
    ],
)
def test_a_newsrooms_question(store, question, said):
    assert said in Asked(store, question).text
