"""Search by meaning, against a real Chroma server."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from advisor.errors import AdvisorError
from advisor.news import meaning, vector_index
from advisor.news.chroma_server import local_chroma
from advisor.news.embedding_model import EmbeddingModel
from advisor.news.newsroom import Found, Newsroom, open_newsroom
from advisor.settings import Settings
from advisor.store.articles import Articles
from advisor.store.database import open_database
from advisor.store.records import Store
from tests.support.standins.news import BagOfWords, NewsService, article

pytestmark = pytest.mark.skipif(not meaning.is_supported(), reason="Chroma has no wheel here")

LAST = date(2024, 12, 31)
FUEL = article("Gasolina")
NEWS = [FUEL, *(article(f"{number}") for number in range(69))]
DEFAULT_MODEL = Settings.model_fields["embedding_model"].default


@pytest.fixture(scope="module")
def chroma_url(tmp_path_factory):
    with local_chroma(tmp_path_factory.mktemp("chroma")) as url:
        yield url


@pytest.fixture
def settings(tmp_path, chroma_url):
    return Settings(advisor_home=tmp_path / "home", chroma_url=chroma_url)


def fuel(room):
    return room.search("combustível", None, LAST)


def test_real_model_finds_a_paraphrase_and_nothing_off_topic(settings, fresh_store):
    model = EmbeddingModel(DEFAULT_MODEL)
    wanted = article("Preço da gasolina cai nos postos")
    with Newsroom(settings, fresh_store, model) as room:
        room.add([wanted, article("Senado aprova o orçamento"), article("Copom eleva a Selic")])
        room.embed_backlog()
        assert room.search("combustível fica mais barato", None, LAST) == Found([wanted], [])
        assert room.search("receita de bolo de cenoura", None, LAST) == Found([], [])
        assert room.describe() == "3 notícias; busca por significado e por palavra-chave"
    # As computed by transformers with torch.
    vector = model.encode(["Outro texto", "O dólar subiu com o risco fiscal"])[1]
    assert vector[:4] == pytest.approx([0.0063, 0.0200, -0.0347, 0.0742], abs=5e-4)


def test_empty_index_costs_no_server_or_download(tmp_path, fresh_store):
    settings = Settings(advisor_home=tmp_path / "home", embedding_model="ninguem/ausente")
    with open_newsroom(settings, fresh_store) as room:
        room.embed_backlog()
        assert fuel(room) == Found([], [])
        assert room.describe().startswith("nenhuma notícia")
    assert not list(tmp_path.rglob("chroma"))


def test_interrupted_embedding_resumes_and_is_shared(settings, fresh_store):
    def interrupt(done, total):
        raise KeyboardInterrupt

    model = BagOfWords()
    with (
        Newsroom(settings, fresh_store, model) as one,
        Newsroom(settings, fresh_store, model) as two,
    ):
        one.add(NEWS)
        with pytest.raises(KeyboardInterrupt):
            one.embed_backlog(interrupt)
        assert "falta indexar 38" in two.describe()
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(Newsroom.embed_backlog, [one, two]))
        assert fuel(two) == Found([FUEL], [])
    assert sum(text.isdigit() for text in model.encoded) == 69


def test_search_does_not_wait_for_a_backlog_and_starts_on_it(settings, fresh_store):
    started, release = threading.Event(), threading.Event()

    class Slow(BagOfWords):
        def encode(self, texts):
            if len(texts) > 1:
                started.set()
                release.wait(30)
            return super().encode(texts)

    with Newsroom(settings, fresh_store, Slow()) as room:
        room.add(NEWS[:2])
        assert room.search("gasolina", None, LAST) == Found([FUEL], [meaning.BACKLOG])
        assert started.wait(30)
        release.set()
        room.embed_backlog()
        assert fuel(room) == Found([FUEL], [])


@pytest.mark.parametrize("neighbours", [1, 40], ids=["long period", "short period"])
def test_meaning_keeps_to_the_period(settings, fresh_store, monkeypatch, neighbours):
    monkeypatch.setattr(vector_index, "NEIGHBOURS", neighbours)
    later = article("Gasolina sobe", "2025-01-01")
    with Newsroom(settings, fresh_store, BagOfWords()) as room:
        room.add([later, *NEWS])
        room.embed_backlog()
        assert fuel(room).articles == [FUEL]
        assert room.search("combustível", later.day, later.day).articles == [later]
        assert later not in room.search("combustível sobe", None, LAST).articles


def test_deleted_folder_or_another_model_rebuilds_the_index(tmp_path, fresh_store):
    settings = Settings(advisor_home=tmp_path / "home")
    for name, delete, embeds in [("a", False, 1), ("a", False, 0), ("b", True, 1), ("b", False, 1)]:
        model = BagOfWords(name)
        with Newsroom(settings, fresh_store, model) as room:
            room.add([FUEL])
            room.embed_backlog()
            assert (len(model.encoded), fuel(room)) == (embeds, Found([FUEL], []))
        assert not (settings.advisor_home / "run" / "chroma" / "server.json").exists()
        if delete:
            shutil.rmtree(settings.advisor_home / "chroma")


def test_vectors_of_a_store_since_restored_are_not_trusted(
    settings, fresh_store, tmp_path, monkeypatch
):
    monkeypatch.setattr(Articles, "identity", lambda _: "restored")
    restored = Store(open_database(Settings(advisor_home=tmp_path / "restored")))
    for store, item in [(fresh_store, NEWS[1]), (restored, FUEL)]:
        with Newsroom(settings, store, BagOfWords()) as room:
            room.add([item])
            room.embed_backlog()
            assert fuel(room).articles == [FUEL] * (item == FUEL)
    restored.engine.dispose()


def test_hung_chroma_leaves_the_keywords(fresh_store, monkeypatch):
    monkeypatch.setattr(meaning, "SEARCH_SECONDS", 0.5)
    with (
        NewsService() as silent,
        Newsroom(Settings(chroma_url=silent.url), fresh_store, BagOfWords()) as room,
    ):
        room.add([FUEL])
        for _ in range(3):
            found = room.search("gasolina", None, LAST)
            assert found == Found([FUEL], [meaning.KEYWORD_ONLY.format(meaning.SLOW)])
        assert len(silent.requests) <= 1


def test_broken_parts_are_a_note_in_a_search_and_an_error_in_a_check(
    settings, fresh_store, tmp_path
):
    with NewsService() as closed:
        pass
    unreachable = settings.model_copy(update={"chroma_url": closed.url})
    for chosen, model, cause in [
        (unreachable, BagOfWords(), "CHROMA_URL.*sem conexão"),
        (settings, EmbeddingModel("ninguem/ausente"), "não foi baixado"),
        (settings, EmbeddingModel(str(tmp_path)), "EMBEDDING_MODEL.*config.json"),
    ]:
        with Newsroom(chosen, fresh_store, model) as room:
            room.add([FUEL])
            found = room.search("gasolina", None, LAST)
            assert found.articles == [FUEL] and "só por palavra-chave" in found.notes[0]
            with pytest.raises(AdvisorError, match=cause):
                room.describe()


def test_platform_without_wheels_searches_by_keyword(settings, fresh_store, monkeypatch):
    monkeypatch.setattr(meaning, "find_spec", lambda _: None)
    with Newsroom(settings, fresh_store, BagOfWords()) as room:
        room.add([FUEL])
        room.embed_backlog()
        found = room.search("gasolina", None, LAST)
    assert found == Found([FUEL], [meaning.KEYWORD_ONLY.format(meaning.NO_WHEELS)])
