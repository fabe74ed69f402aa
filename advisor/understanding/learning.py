"""Trains the reader's classifiers on the labelled examples: `make learn`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from advisor.understanding import features
from advisor.understanding.classifier import STEP, Classifier, Learned, keys_of, save
from advisor.understanding.requests import REFUSED, SERVED, SMALL_TALK
from advisor.understanding.scanner import Token, scan

EXAMPLES = Path(__file__).with_name("examples")
TODAY = date(2026, 6, 15)
_MARK = re.compile(r"\[([^\[\]]+)\]\((\w+)\)")
# Dropping the weights under this makes the file much smaller, and changes few answers.
SMALLEST_WEIGHT = 0.04
_DIRECTIONS = {"rise": "up", "fall": "down"}

Sample = tuple[set[str], list[str]]


@dataclass(frozen=True)
class Example:
    labels: list[str]
    text: str
    tokens: list[Token]
    """With the roles that the example marks."""
    before: list[str] = field(default_factory=list)
    """The requests that a follow-up leans on, if its file keeps a conversation's order."""


def read_examples() -> list[Example]:
    return [example for path in sorted(EXAMPLES.glob("*.tsv")) for example in _read(path)]


def fingerprint(examples: list[Example]) -> str:
    """Changes with the examples, the scanner and the features, so stale weights are noticed."""
    labelled = [(e.labels, e.text, e.before, [token.role for token in e.tokens]) for e in examples]
    seen = [(sorted(s), its) for found in _samples(examples[::20]).values() for s, its in found]
    return hashlib.sha256(repr([labelled, seen]).encode()).hexdigest()


def learn(examples: list[Example]) -> Learned:
    samples = _samples(examples)
    counts = Counter(t.value for example in examples for t in example.tokens if t.kind == "word")
    return Learned(
        {name: _fit(found) for name, found in samples.items()},
        frozenset(word for word, count in counts.items() if count > 1),
        fingerprint(examples),
    )


def _read(path: Path) -> Iterator[Example]:
    asked: list[str] = []
    for line in filter(str.strip, path.read_text("utf-8").splitlines()):
        labels, marked = line.replace("⏎", "\n").split("\t")
        example = _example(labels, marked)
        is_a_follow_up = path.name.startswith("weeks") and {"same", "continues"} & set(
            example.labels
        )
        yield replace(example, before=asked) if is_a_follow_up else example
        own = [each for each in labels.split() if each in SERVED or each in REFUSED]
        asked = own if set(own) - SMALL_TALK - {"off_topic"} else asked


def _example(labels: str, marked: str) -> Example:
    text = _MARK.sub(r"\1", marked)
    tokens = scan(text, TODAY)
    for mark in _MARK.finditer(marked):
        start = len(_MARK.sub(r"\1", marked[: mark.start()]))
        for token in tokens:
            if token.start < start + len(mark[1]) and start < token.end:
                # Writers don't know which names the scanner has, nor that a figure takes its unit.
                is_known = token.kind != "word" and mark[2] == "asset"
                is_a_unit = token.kind == "figure" and mark[2] == "against"
                token.role = token.role if is_known or is_a_unit else mark[2]
    # A supposed rise is said in the words of any other, so they are learned together.
    moves = {_DIRECTIONS[token.role] for token in tokens if token.role in _DIRECTIONS}
    return Example(sorted({*labels.split(), *(moves if len(moves) == 1 else [])}), text, tokens)


def _samples(examples: list[Example]) -> dict[str, list[Sample]]:
    samples = {"message": [(features.of_message(e.tokens, e.before), e.labels) for e in examples]}
    # Learned apart, from the examples that have one, since writers often leave it out.
    ways = [(seen, [k for k in its if k in ("up", "down")]) for seen, its in samples["message"]]
    samples["direction"] = [(seen, its) for seen, its in ways if len(its) == 1]
    for example in examples:
        for position, token in enumerate(example.tokens):
            if group := features.group(token):
                seen = features.of_token(example.tokens, position, example.labels)
                samples.setdefault(group, []).append((seen, [token.role or "plain"]))
    return samples


def _fit(samples: list[Sample]) -> Classifier:
    """A linear support vector machine for each label, over TF-IDF."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(analyzer=sorted, min_df=2).fit([seen for seen, _ in samples])
    names = [str(name) for name in vectorizer.get_feature_names_out()]
    vectorizer.idf_ *= [features.PIECE_WEIGHT if n[0] == features.PIECE else 1 for n in names]
    table = vectorizer.transform([seen for seen, _ in samples])
    counts = Counter(label for _, labels in samples for label in labels)
    labels, columns, biases = sorted(label for label in counts if counts[label] >= 5), [], []
    for label in labels:
        model = LinearSVC(random_state=0).fit(table, [label in its for _, its in samples])
        weights = np.where(np.abs(model.coef_[0]) < SMALLEST_WEIGHT, 0, model.coef_[0])
        columns.append(_in_steps(weights * vectorizer.idf_))
        biases.append(model.intercept_[0] / STEP)
    keys, rows = np.unique(keys_of(names), return_index=True)
    matrix = np.array(columns).T[rows]
    return Classifier(
        labels=np.array(labels),
        biases=_in_steps(np.array(biases)),
        keys=keys,
        values=_in_steps(vectorizer.idf_[rows]),
        starts=np.cumsum([0, *np.count_nonzero(matrix, axis=1)], dtype=np.int32),
        columns=matrix.nonzero()[1].astype(np.uint8),
        weights=matrix[matrix.nonzero()],
    )


def _in_steps(values: NDArray[np.float64]) -> NDArray[np.int16]:
    return np.round(values / STEP).astype(np.int16)


if __name__ == "__main__":
    save(learn(read_examples()))
