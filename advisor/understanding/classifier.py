"""Linear classifiers over sets of features. `learning.py` writes the file that they come from."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.npz")
# Weights are stored as whole multiples of this, so that a sum is the same on every machine.
STEP = 1 / 8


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
        sums = np.zeros(len(self.labels), np.int64)
        for start, end in zip(self.starts[rows], self.starts[rows + 1], strict=True):
            sums[self.columns[start:end]] += self.weights[start:end]
        length = np.sqrt(np.square(self.values[rows], dtype=np.int64).sum()) or 1
        scores = sums / length + self.biases * STEP**2
        return {str(self.labels[n]): float(scores[n]) for n in np.argsort(-scores, kind="stable")}


@dataclass(frozen=True)
class Learned:
    classifiers: dict[str, Classifier]
    """One for whole messages, one for their direction, and one for each group of tokens."""
    words: frozenset[str]
    """Those that the examples use, and so are no typos."""
    fingerprint: str


def save(learned: Learned) -> None:
    arrays = {
        f"{name}.{part}": array
        for name, classifier in learned.classifiers.items()
        for part, array in vars(classifier).items()
    }
    arrays |= {"words": " ".join(sorted(learned.words)), "fingerprint": learned.fingerprint}
    np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)


@cache
def load() -> Learned:
    with np.load(WEIGHTS) as stored:
        classifiers = {
            name: Classifier(*(stored[f"{name}.{part.name}"] for part in fields(Classifier)))
            for name in [key.removesuffix(".labels") for key in stored if key.endswith(".labels")]
        }
        words = frozenset(str(stored["words"]).split())
        return Learned(classifiers, words, str(stored["fingerprint"]))
