"""Trains the reader's classifiers on the labelled examples: `make learn`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from advisor.classifiers.classifier import Learned, load, save
from advisor.classifiers.fitting import Sample, fit
from advisor.understanding import features
from advisor.understanding.message import WEIGHTS
from advisor.understanding.requests import REFUSED, SERVED, SMALL_TALK
from advisor.understanding.scanner import Token, scan

EXAMPLES = Path(__file__).with_name("examples")
TODAY = date(2026, 6, 15)
_MARK = re.compile(r"\[([^\[\]]+)\]\((\w+)\)")
_DIRECTIONS = {"rise": "up", "fall": "down"}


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
        {name: fit(found) for name, found in samples.items()},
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
        masks = [features.mask(token) for token in example.tokens]
        for position, token in enumerate(example.tokens):
            if group := features.group(token):
                seen = features.of_token(example.tokens, masks, position, example.labels)
                samples.setdefault(group, []).append((seen, [token.role or "plain"]))
    return samples


if __name__ == "__main__":
    examples = read_examples()
    if not WEIGHTS.exists() or load(WEIGHTS).fingerprint != fingerprint(examples):
        save(learn(examples), WEIGHTS)
