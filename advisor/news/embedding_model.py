"""Finds, downloads and loads the model that EMBEDDING_MODEL names."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from advisor.errors import AdvisorError

if TYPE_CHECKING:
    from advisor.news.encoder import Encoder

FILES = ("config.json", "tokenizer.json", "model.safetensors")


class EmbeddingModel:
    """`name` is a Hugging Face model or a folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._encoder: Encoder | None = None
        self._loading = threading.Lock()

    def is_downloaded(self) -> bool:
        return bool(self._encoder or self._folder())

    def download(self) -> None:
        if self.is_downloaded():
            return
        with self._failing_as("não foi possível baixar"):
            from huggingface_hub import hf_hub_download

            print("Baixando o modelo de busca de notícias (só na primeira vez)...", file=sys.stderr)
            for file in FILES:
                hf_hub_download(self.name, file)

    def encode(self, texts: list[str]) -> list[list[float]]:
        with self._loading:
            if not self._encoder and (folder := self._folder()):
                with self._failing_as("não foi possível carregar"):
                    from advisor.news.encoder import Encoder

                    self._encoder = Encoder(folder)
        if not self._encoder:
            raise AdvisorError(f"O modelo {self.name} ainda não foi baixado.")
        return self._encoder.encode(texts)

    def _folder(self) -> Path | None:
        if (folder := Path(self.name).expanduser()).is_dir():
            return folder
        with self._failing_as("não foi possível localizar"):
            from huggingface_hub import try_to_load_from_cache

            found = [try_to_load_from_cache(self.name, file) for file in FILES]
        return Path(str(found[0])).parent if all(isinstance(f, str) for f in found) else None

    @contextmanager
    def _failing_as(self, failure: str) -> Iterator[None]:
        try:
            yield
        # The tokenizer's and the hub's errors have no narrower base.
        except Exception as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise AdvisorError(f"EMBEDDING_MODEL: {failure} {self.name} ({cause}).") from error
