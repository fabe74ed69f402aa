"""Linear classifiers over sets of features. `learning.py` writes the file that they come from."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.npz")
# Weights are stored as whole multiples of this, so that a sum is the same on every machine.
STEP = 1 / 8


@dataclass(frozen=True)
class Classifier:
    labels: list[str]
    rows: dict[str, int]
    """Each feature's row of weights. The last row is the bias."""
    weights: NDArray[np.int16]
    """A column for each label, and a last one with the feature's inverse document frequency."""

    def scores(self, features: set[str]) -> dict[str, float]:
        """Each label's margin, the best first: about 1 if it surely holds, and −1 if it doesn't."""
        found = self.weights[[self.rows[each] for each in features if each in self.rows]]
        length = np.sqrt(np.square(found[:, -1], dtype=np.int64).sum()) or 1
        scores = found[:, :-1].sum(axis=0) / length + self.weights[-1, :-1] * STEP**2
        return {self.labels[n]: float(scores[n]) for n in np.argsort(-scores, kind="stable")}


@dataclass(frozen=True)
class Learned:
    classifiers: dict[str, Classifier]
    """One for whole messages, one for their direction, and one for each group of tokens."""
    words: frozenset[str]
    """Those that the examples use, and so are no typos."""
    fingerprint: str


def save(learned: Learned) -> None:
    texts = {"words": sorted(learned.words), "fingerprint": [learned.fingerprint]}
    arrays: dict[str, NDArray[np.generic]] = {}
    for name, each in learned.classifiers.items():
        texts |= {f"{name}.labels": each.labels, f"{name}.features": list(each.rows)}
        arrays[f"{name}.weights"] = each.weights.T.copy()
    for name, lines in texts.items():
        arrays[name] = np.frombuffer("\0".join(lines).encode(), np.uint8)
    np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)


@cache
def load() -> Learned:
    with np.load(WEIGHTS) as stored:

        def lines(name: str) -> list[str]:
            return bytes(stored[name]).decode().split("\0")

        classifiers = {
            name: Classifier(
                lines(f"{name}.labels"),
                {feature: row for row, feature in enumerate(lines(f"{name}.features"))},
                stored[f"{name}.weights"].T,
            )
            for name in [key.removesuffix(".labels") for key in stored if key.endswith(".labels")]
        }
        return Learned(classifiers, frozenset(lines("words")), lines("fingerprint")[0])
