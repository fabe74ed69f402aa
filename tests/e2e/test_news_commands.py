import json

import pytest
from typer.testing import CliRunner

from cli.main import app
from tests.support.standins.news import NewsService, feed

ITEM = {
    "title": "Dólar [bold]sobe[/bold] com o pacote fiscal",
    "published": "2024-12-18T10:30:00-03:00",
    "source": "Gazeta",
    "url": "https://gazeta.example/1",
    "summary": None,
}


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **more):
        env = {"ADVISOR_HOME": str(tmp_path / "home"), "EMBEDDING_MODEL": "off", **more}
        return CliRunner().invoke(app, ["news", *map(str, arguments)], env=env)

    return run


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "noticias.jsonl"
    path.write_text(json.dumps(ITEM) + "\n")
    return path


def test_import_then_search(run, file):
    assert "novas: 1." in run("import", file).stdout
    again = run("import", file, "--json")
    assert json.loads(again.stdout) == {"new": 0, "repeated": 1, "undated": 0, "broken": []}
    assert again.exit_code == 0
    assert json.loads(run("search", "pacotes fiscais", "--json").stdout) == [ITEM]
    assert f"18/12/2024 · Gazeta · {ITEM['title']}" in run("search", "dolar").stdout
    assert run("search", "dólar", "--as-of", "2024-12-17", "--json").stdout == "[]\n"
    assert "Nenhuma" in run("search", "dólar", "--since", "19/12/2024").stdout


def test_good_lines_are_kept_beside_a_broken_one_and_a_missing_file(run, file):
    file.write_text("{quebrada\n" + file.read_text())
    result = run("import", "ausente.jsonl", file)
    assert result.exit_code == 2
    assert "ausente.jsonl" in result.stderr and "linha 1" in result.stderr
    assert "novas: 1." in result.stdout


def test_import_succeeds_with_chroma_out_of_order(run, file, tmp_path):
    with NewsService() as chroma:
        chroma.replies["/api/v2/tenants/default_tenant/databases/default_database/collections"] = (
            500
        )
        broken = {"EMBEDDING_MODEL": str(tmp_path), "CHROMA_URL": chroma.url}
        assert run("import", file, **broken).exit_code == 0
        found = run("search", "dólar", "--json", **broken)
    assert json.loads(found.stdout) == [ITEM] and "só por palavra-chave" in found.stderr


@pytest.mark.parametrize("arguments", [[" "], ["a", "--since", "2999-01-01"], ["a", "--limit", 0]])
def test_bad_search_is_bad_usage(run, arguments):
    assert run("search", *arguments).exit_code == 2


def test_refresh(run):
    with NewsService() as news:
        news.replies["/a"] = feed(("Real cai", "18 Dec 2024 12:00 GMT"))
        offline = run("refresh", NEWS_FEEDS=f"{news.url}/a")
        online = run("refresh", NEWS_FEEDS=f"{news.url}/a", LIVE_DATA="true")
    assert offline.exit_code == 1 and "LIVE_DATA=false" in offline.stderr
    assert online.exit_code == 0 and "novas: 1." in online.stdout
