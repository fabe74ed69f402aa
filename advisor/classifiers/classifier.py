"""Linear classifiers over sets of features, and the files that hold their weights."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# What the features of a word's letters start with. A word has many, so each counts for less.
PIECE = "~"
PIECE_WEIGHT = 0.5
# Weights are stored as whole multiples of this, so that a sum is the same on every machine.
STEP = 1 / 8


def pieces(word: str) -> set[str]:
    """A word's runs of letters, as features."""
    padded = f" {word[:30]} "
    runs = (padded[n : n + size] for size in (3, 4, 5) for n in range(len(padded) - size + 1))
    return {PIECE + run for run in runs}


def keys_of(features: Iterable[str]) -> NDArray[np.uint32]:
    """Features are stored as hashes, which load much faster than their names."""
    return np.array([zlib.crc32(each.encode(errors="replace")) for each in features], np.uint32)


@dataclass(frozen=True)
class Classifier:
    labels: NDArray[np.str_]
    biases: NDArray[np.int16]
    keys: NDArray[np.uint32]
    """Of the features, in order."""
    values: NDArray[np.int16]
    """Each feature's inverse document frequency."""
    starts: NDArray[np.int32]
    """Where each feature's part of the next two begins. Most weights are zero, and left out."""
    columns: NDArray[np.uint8]
    weights: NDArray[np.int16]

    def scores(self, features: set[str]) -> dict[str, float]:
        """Each label's margin, the best first: about 1 if it surely holds, and −1 if it doesn't."""
        keys = keys_of(features)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        rows = rows[self.keys[rows] == keys]
        starts, counts = self.starts[rows], self.starts[rows + 1] - self.starts[rows]
        # Every position from each start to its end.
        places = np.arange(counts.sum()) + np.repeat(starts - (counts.cumsum() - counts), counts)
        sums = np.bincount(self.columns[places], self.weights[places], len(self.labels))
        length = np.sqrt(np.square(self.values[rows], dtype=np.int64).sum()) or 1
        scores = sums / length + self.biases * STEP**2
        order = np.argsort(-scores, kind="stable")
        return dict(zip(self.labels[order].tolist(), scores[order].tolist(), strict=True))


@dataclass(frozen=True)
class Learned:
    classifiers: dict[str, Classifier]
    words: frozenset[str]
    """Those that the examples use, and so are no typos."""
    fingerprint: str
    """Of the examples and their features, so that stale weights are noticed."""


def save(learned: Learned, path: Path) -> None:
    arrays = {
        f"{name}.{part}": array
        for name, classifier in learned.classifiers.items()
        for part, array in vars(classifier).items()
    }
    arrays |= {"words": " ".join(sorted(learned.words)), "fingerprint": learned.fingerprint}
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load(path: Path) -> Learned:
    with np.load(path) as stored:
        classifiers = {
            name: Classifier(*(stored[f"{name}.{part.name}"] for part in fields(Classifier)))
            for name in [key.removesuffix(".labels") for key in stored if key.endswith(".labels")]
        }
        words = frozenset(str(stored["words"]).split())
        return Learned(classifiers, words, str(stored["fingerprint"]))
