"""Trains the compliance gate on `examples/*.tsv`, whose lines are a label and a sentence."""

import hashlib
from pathlib import Path

from advisor.answers.compliance import WEIGHTS, features
from advisor.classifiers.classifier import Learned, save
from advisor.classifiers.fitting import Sample, fit

EXAMPLES = Path(__file__).with_name("examples")
CLOSENESS = 3


def read_samples() -> list[Sample]:
    texts = (path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*.tsv")))
    rows = (line.split("\t") for text in texts for line in text.splitlines())
    return [(features(sentence), [label] * (label != "innocent")) for label, sentence in rows]


def fingerprint(samples: list[Sample]) -> str:
    return hashlib.sha256(repr([(sorted(seen), its) for seen, its in samples]).encode()).hexdigest()


def learn(samples: list[Sample]) -> Learned:
    """Each offence is set against the innocent alone, since a sentence may commit two."""
    classifiers = {
        offence: fit([sample for sample in samples if sample[1] in ([], [offence])], CLOSENESS)
        for offence in sorted({label for _, labels in samples for label in labels})
    }
    return Learned(classifiers, frozenset(), fingerprint(samples))


if __name__ == "__main__":
    save(learn(read_samples()), WEIGHTS)
