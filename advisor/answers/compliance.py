"""The compliance gate: no advice to buy, sell, hold or time, no forecast and no promise.

A classifier judges each sentence. To teach it a phrasing, add examples: see `compliance_learning`.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, product
from pathlib import Path

from advisor.classifiers.classifier import load, pieces
from advisor.domain.verdict import Fault
from advisor.portuguese.text import fold

WEIGHTS = Path(__file__).with_name("compliance.npz")
# A sentence is stopped when an offence's margin is over this. Chosen by cross-validation.
MARGIN = 0.05
# How many words apart two kinds of word still count as a pair.
REACH = 6
MAX_FAULTS = 20

_SENTENCE_END = re.compile(r"(?<=[.!?…]) (?=[\"“(]?[A-ZÀ-Ý])|\n")
_CLASSES = tomllib.loads(Path(__file__).with_name("word_classes.toml").read_text("utf-8"))
_WORD = re.compile(r"[^\W\d]+|\d+(?:[.,]\d+)*|[?!:,]")
_OFFENCES = {
    "advice": ("uma recomendação de operação", "não diga o que fazer nem quando."),
    "forecast": ("uma previsão", "retire a previsão; descreva só o que já aconteceu."),
    "promise": ("uma promessa de ganho", "retire a promessa."),
}


def check(texts: Iterable[str]) -> list[Fault]:
    """One fault for each sentence of plain text that advises, forecasts or promises."""
    faults = []
    for sentence in dict.fromkeys(s for text in texts for s in _SENTENCE_END.split(text)):
        if offence := _offence(sentence):
            kind, remedy = _OFFENCES[offence]
            detail = f"Em “{sentence[:300]}”, {remedy}"
            faults.append(
                Fault(gate="compliance", kind=f"O rascunho trazia {kind}.", detail=detail)
            )
    return faults[:MAX_FAULTS]


def features(sentence: str) -> set[str]:
    written = ["0" if word[0].isdigit() else word for word in _WORD.findall(sentence.lower())]
    plain = list(map(fold, written))
    stems = ["^", *(word[:5] for word in plain), "$"]
    # An ending gives mood and tense, for which the accent matters: "subira", "subirá".
    shapes = ["^", *(word if len(word) < 5 else f"-{word[-3:]}" for word in written), "$"]
    found = {f"w {word}" for word in plain} | {f"e {shape}" for shape in shapes}
    for kind, row in (("b", stems), ("s", shapes)):
        found |= {f"{kind} {first} {second}" for first, second in pairwise(row)}
    # An order opens its clause, and its verb ends in "e" or "a".
    for before, word, after in zip(stems, written, stems[2:], strict=False):
        if before in "^,:" and len(word) > 3:
            found |= {f"i {word[-1]}", f"i {word[-2:]}", f"i {word[-1]} {after}"}
    return found.union(_by_class(written), *map(pieces, plain))


def _by_class(written: list[str]) -> set[str]:
    classes, found = list(map(_classes_of, written)), set()
    for place, its in enumerate(classes):
        later = (other for others in classes[place + 1 : place + 1 + REACH] for other in others)
        found |= {f"k {one}" for one in its} | {f"p {a} {b}" for a, b in product(its, later)}
    row = [["^"], *(its or [fold(word)] for word, its in zip(written, classes, strict=True)), ["$"]]
    return found | {f"n {a} {b}" for pair in pairwise(row) for a, b in product(*pair)}


@lru_cache(maxsize=20_000)
def _classes_of(word: str) -> list[str]:
    plain = fold(word[:30])
    found = [name for name, pattern in _CLASSES.items() if re.fullmatch(pattern, plain)]
    return found + ["future"] * word.endswith(("rá", "rão"))


def _offence(sentence: str) -> str | None:
    seen = features(sentence)
    margins = {name: its.scores(seen)[name] for name, its in load(WEIGHTS).classifiers.items()}
    worst = max(margins, key=margins.__getitem__)
    return worst if margins[worst] > MARGIN else None
