import json

import pytest
from typer.testing import CliRunner

from cli.main import app

FIRST = "Data;Valor\n13/11/2024;5,7712\n12/11/2024;5,7695\n"
SHOWN = "date,close\n2024-11-12,5.7695\n2024-11-13,5.7712\n"


def prices(*arguments):
    return CliRunner().invoke(app, ["prices", *arguments], catch_exceptions=False)


@pytest.fixture
def bring(tmp_path, monkeypatch):
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "home"))

    def bring(content, *options, name="Meu", asset="usdbrl"):
        path = tmp_path / "prices.csv"
        if content is not None:
            path.write_text(content)
        return prices("import", str(path), "--asset", asset, "--name", name, *options)

    return bring


def test_import_show_list_and_remove(bring):
    assert json.loads(bring(FIRST, "--json").stdout) == {
        "name": "Meu",
        "asset": "USD/BRL",
        "frequency": "daily",
        "rows": 2,
        "first_date": "2024-11-12",
        "last_date": "2024-11-13",
        "first_close": 5.7695,
        "last_close": 5.7712,
        "warnings": [],
        "ptax_sides": [],
    }
    assert prices("show", "MEU").stdout == SHOWN
    assert "Meu: USD/BRL, 2 dias, de 12/11/2024 (5,7695)" in prices("list").stdout
    assert prices("remove", "meu").exit_code == 0
    assert prices("show", "meu").exit_code == prices("remove", "meu").exit_code == 2


def test_a_series_is_replaced_only_on_request_and_only_whole(bring):
    other = FIRST.replace("5,7712", "5,8")
    assert bring(FIRST).exit_code == bring(FIRST).exit_code == 0
    refused = bring(other, name="meu")
    assert (refused.exit_code, "--replace" in refused.stderr) == (2, True)
    assert bring(other + "11/11/2024;x", "--replace").exit_code == 2
    assert prices("show", "meu").stdout == SHOWN
    assert bring(other, "--replace").exit_code == 0
    assert prices("show", "meu").stdout.endswith("2024-11-13,5.8\n")


def test_a_newer_export_adds_its_days(bring):
    newer = "Data;Valor\n13/11/2024;5,78\n14/11/2024;5,79\n"
    assert bring(FIRST, "--append").exit_code == 0
    assert "de USD/BRL" in bring(newer, "--append", asset="eurbrl").stderr
    assert "mudou o valor" in bring(newer, "--append").stderr
    assert prices("show", "meu").stdout.split()[1:] == [
        *("2024-11-12,5.7695", "2024-11-13,5.78", "2024-11-14,5.79")
    ]


def test_the_list_shows_the_files_that_stand_for_the_ptax(bring):
    refused = bring(FIRST, "--as", "ptax")
    assert (refused.exit_code, "--side" in refused.stderr) == (2, True)
    assert bring(FIRST, "--as", "ptax", "--side", "compra").exit_code == 0
    assert (
        bring("Data;Compra;Venda\n13/11/2024;5,77;5,78", "--as", "ptax", name="bc").exit_code == 0
    )
    both, one, order = prices("list").stdout.splitlines()
    assert both.endswith("vale como PTAX de compra e venda") and one.endswith("PTAX de compra")
    assert "vale o primeiro" in order


def test_flags_reach_the_reader(bring):
    flags = ["--date-order", "mdy", "--decimal", ",", "--column", "3"]
    result = bring("05/11/2024;1;5.784", *flags, "--json")
    summary = json.loads(result.stdout)
    assert (summary["first_date"], summary["first_close"]) == ("2024-05-11", 5784)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, {}, "não existe"),
        (FIRST, {"name": "PTAX"}, "fonte do programa"),
        (FIRST, {"name": "../x"}, "não serve"),
        (FIRST, {"asset": "dólar"}, "USD/BRL"),
    ],
)
def test_bad_usage(bring, content, options, message):
    result = bring(content, **options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_book_is_imported_listed_and_removed(tmp_path, monkeypatch):
    def book(*arguments):
        return CliRunner().invoke(app, ["book", *arguments], catch_exceptions=False)

    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "home"))
    (path := tmp_path / "modelo.csv").write_bytes(book("template").stdout_bytes)
    summary = {"name": "meu", "rows": 7, "currencies": ["EUR", "USD"], "warnings": []}
    assert json.loads(book("import", str(path), "--name", "meu", "--json").stdout) == summary
    assert book("import", str(path), "--name", "meu", "--column", "Taxa=ignore").exit_code == 2
    assert json.loads(book("list", "--json").stdout) == [summary]
    assert [book("remove", "MEU").exit_code for _ in range(2)] == [0, 2]
