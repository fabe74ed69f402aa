"""Turns text into unit vectors with a BERT sentence model, in numpy.

The libraries that run such a model need torch or an ONNX copy of it; this needs only the
published safetensors.
"""

import json
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer, Truncation

from advisor.errors import AdvisorError

# A headline and the start of its summary.
MAX_TOKENS = 64
TEXTS_PER_THREAD = 8
WORDS = "embeddings.word_embeddings.weight"

Array = NDArray[np.float32]


class Encoder:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise AdvisorError("a arquitetura não é BERT")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._file = safe_open(folder / "model.safetensors", "numpy")
        # The vocabulary is most of the file, and stays on disk.
        self._words = self._file.get_slice(WORDS)  # type: ignore[no-untyped-call]
        self._weights: dict[str, Array] = {
            name: self._file.get_tensor(name).astype(np.float32, copy=False)  # type: ignore[no-untyped-call]
            for name in set(self._file.keys()) - {WORDS}  # type: ignore[no-untyped-call]
        }
        # BLAS's own threads wait for each other by spinning: five times slower on a busy machine.
        threadpool_limits(1, "blas")

    def encode(self, texts: list[str]) -> list[list[float]]:
        chunks = [texts[n : n + TEXTS_PER_THREAD] for n in range(0, len(texts), TEXTS_PER_THREAD)]
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return [vector for chunk in threads.map(self._forward, chunks) for vector in chunk]

    def _forward(self, texts: list[str]) -> list[list[float]]:
        cut = Truncation(MAX_TOKENS)
        tokens = [self._tokenizer.encode(t, padding=None, truncation=cut).ids for t in texts]
        # The tokens of all texts go in one matrix, with no padding. Attention alone tells texts
        # apart, and takes those of one length together.
        starts = np.cumsum([0, *map(len, tokens)])[:-1]
        by_length: dict[int, list[range]] = defaultdict(list)
        for start, ids in zip(starts, tokens, strict=True):
            by_length[len(ids)].append(range(start, start + len(ids)))
        groups = [np.array(rows) for rows in by_length.values()]

        x = self._embed(tokens)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(x, f"{layer}.attention.self", groups)
            x = self._add(x, attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x = self._add(x, widened, f"{layer}.output")
        pooled = np.add.reduceat(x, starts)
        vectors: list[list[float]] = (pooled / np.linalg.norm(pooled, axis=1)[:, None]).tolist()
        return vectors

    def _embed(self, tokens: list[list[int]]) -> Array:
        x = np.array([self._words[token] for ids in tokens for token in ids], np.float32)
        positions = [position for ids in tokens for position in range(len(ids))]
        x += self._weights["embeddings.position_embeddings.weight"][positions]
        x += self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalize(x, "embeddings.LayerNorm")

    def _attend(self, x: Array, name: str, groups: list[NDArray[np.intp]]) -> Array:
        projected = [self._linear(x, f"{name}.{part}") for part in ("query", "key", "value")]
        attended = np.empty_like(x)
        for rows in groups:
            query, key, value = (
                part[rows].reshape(*rows.shape, self._heads, -1).swapaxes(1, 2)
                for part in projected
            )
            scores = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = shares @ value / shares.sum(-1, keepdims=True)
            attended[rows] = mixed.swapaxes(1, 2).reshape(*rows.shape, -1)
        return attended

    def _add(self, x: Array, update: Array, name: str) -> Array:
        return self._normalize(x + self._linear(update, f"{name}.dense"), f"{name}.LayerNorm")

    def _linear(self, x: Array, name: str) -> Array:
        y = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _normalize(self, x: Array, name: str) -> Array:
        x -= x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + self._epsilon)
        x *= self._weights[f"{name}.weight"]
        x += self._weights[f"{name}.bias"]
        return x


def _gelu(x: Array) -> Array:
    """The tanh form, since numpy has no erf. In place, since copies cost more than the sums."""
    gate = x * x
    gate *= 0.0356774
    gate += 0.7978846
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    gate *= x
    gate *= 0.5
    return gate
