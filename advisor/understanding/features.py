"""What the classifiers see. Dates, figures and names are masked, so an example stands for many."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log2

from advisor.classifiers.classifier import pieces
from advisor.domain.fact import PERCENT, POINTS, TIMES
from advisor.portuguese.currencies import CODES
from advisor.portuguese.text import fold
from advisor.understanding.scanner import Token

# No currency that people ask about by its price costs more reais than this.
HIGHEST_RATE = 20
REACH = 6
_GROUPS = {
    "word": "word",
    **dict.fromkeys(("period", "length", "unread"), "time"),
    **dict.fromkeys(("currency", "pair", "family"), "currency"),
    **dict.fromkeys(("source", "cost", "event", "official_rate"), "name"),
}
_BROAD = {
    **dict.fromkeys(("<money>", "<BRL>"), "<amount>"),
    **dict.fromkeys(("<currency>", "<real>"), "<currency>"),
    **dict.fromkeys(("<day>", "<near_day>", "<edge>"), "<day>"),
    **dict.fromkeys(("<calendar>", "<near_calendar>", "<rolling>", "<near_rolling>"), "<period>"),
}


def group(token: Token) -> str | None:
    """Tokens of one group can have the same roles, so they share a classifier."""
    if token.kind != "figure":
        return _GROUPS.get(token.kind)
    return {"<%>": "percent", "<amount>": "money"}.get(_stem(mask(token)), "number")


def mask(token: Token) -> str:
    value = token.value
    match token.kind:
        case "word" | "mark" | "cost":
            return str(value)
        case "figure":
            # "R$ 1.480" is money far more often than a rate.
            size = value.readings[0].value if value.unit else min(r.value for r in value.readings)
            if value.unit not in (None, "BRL", PERCENT, POINTS, TIMES):
                return "<money>"
            if value.unit in (None, "BRL") and size < HIGHEST_RATE and (size % 1 or value.unit):
                return "<rate>"
            return f"<{value.unit or 'number'}>"
        case "period" if value.is_relative:
            return f"<{'near_day' if value.grain == 'day' else 'near_' + value.grain}>"
        case "period":
            return "<edge>" if value.edge_of else f"<{value.grain}>"
        case "currency":
            return "<real>" if value == "BRL" else "<currency>" if value in CODES else "<index>"
        case "pair" | "family":
            return "<currency>"
        case "shift" | "unread":
            return f"<{value}>"
    return f"<{token.kind}>"


def of_message(tokens: list[Token], before: Sequence[str] = ()) -> set[str]:
    """`before` holds the requests of the turn that a follow-up leans on."""
    masks = [mask(token) for token in tokens]
    stems = ["^", *map(_stem, masks), "$"]
    found = {f"w {each}" for each in masks}
    found |= {f"b {first} {second}" for first, second in pairwise(stems)}
    found |= {f"t {' '.join(stems[n : n + 3])}" for n in range(len(stems) - 2)}
    found |= {f"s {stems[n]} {stems[n + 2]}" for n in range(len(stems) - 2)}
    found |= {f"n {each} {min(masks.count(each), 3)}" for each in masks if each[0] == "<"}
    found |= {f"m {each} {min(stems.count(each), 3)}" for each in stems if each[0] == "<"}
    shape = [each for each in stems if each[0] == "<"]
    found |= {f"shape {' '.join(shape)}", f"kinds {' '.join(sorted(set(shape)))}"}
    # "Quanto subiu" asks one thing beside an amount, and another with none.
    for kind, count in (("amounts", stems.count("<amount>")), ("periods", _periods(tokens))):
        found |= {f"{kind} {min(count, 2)} {each}" for each in stems}
    found |= {f"after {request} {each}" for request in before[:2] for each in stems}
    found |= {f"asks {each}" for each in _question(stems)}
    found.add(f"length {min(len(tokens) // 2, 6)}")
    for token in tokens:
        if token.kind == "word":
            found |= pieces(token.value)
        elif token.kind not in ("figure", "mark", "currency"):
            found |= {f"i {word}" for word in fold(token.text).split() if word.isalpha()}
    return found


def of_token(tokens: list[Token], masks: list[str], position: int, labels: list[str]) -> set[str]:
    """`masks` are those of all the tokens, and `labels` those of the whole message."""
    token, own = tokens[position], masks[position]
    before = [_stem(each) for each in reversed(masks[max(position - REACH, 0) : position])]
    after = [_stem(each) for each in masks[position + 1 : position + 1 + REACH]]
    before, after = [*before, "^", "^"], [*after, "$", "$"]
    found = {f"w {own}", f"around {before[0]} {after[0]}"}
    for side, near in (("before", before), ("after", after)):
        found |= {f"{side} 1 {near[0]}", f"{side} 2 {near[1]}", f"{side} 12 {near[0]} {near[1]}"}
        found.add(f"{side} with {own} {near[0]}")
        if token.kind != "word":
            found |= {f"{side} near {each}" for each in near[:3]}
            found |= {f"{side} far {each}" for each in near}
    if token.kind == "word":
        return found | pieces(own) | {f"capital {token.text[0].isupper() and position > 0}"}
    labels = [label for label in labels if label not in ("up", "down")]
    found |= {f"label {label}" for label in labels} | {f"label {own} {label}" for label in labels}
    found |= {f"i {word}" for word in fold(token.text).split() if word.isalpha()}
    for side, part in (("before", slice(position)), ("after", slice(position + 1, None))):
        others = zip(tokens[part], masks[part], strict=True)
        named = {each for t, each in others if t.kind not in ("word", "mark")}
        found |= {f"{side} any {own} {each}" for each in named}
    # "130 euros por dia" is multiplied by the days, and never divided.
    amount = masks.index("<money>") if "<money>" in masks else len(tokens)
    found |= {f"amount then {own} {_stem(each)}" for each in masks[amount + 1 : amount + 3]}
    if token.kind == "figure":
        found.add(f"digits {own} {re.sub(r'[0-9]', '0', token.text)[-8:]}")
        found |= {f"sign {token.value.sign}", f"in words {token.value.in_words}"}
        found |= _beside_the_amount(next(iter(tokens[amount:]), None), token)
        found |= {f"before 3 {each}" for each in before[2:3]} | {
            f"after 3 {each}" for each in after[2:3]
        }
        found |= {
            f"{own} near {side} {each}"
            for side, near in (("b", before), ("a", after))
            for each in near[:3]
        }
    return found


def _question(stems: list[str]) -> list[str]:
    """The words, and pairs of words, of a long message's question, which is most often its end."""
    starts = [n for n, each in enumerate(stems[:-3]) if each in (".", "qual", "quanto", "quais")]
    asked = stems[starts[-1] :] if starts else stems
    return [*asked, *(f"{first} {second}" for first, second in pairwise(asked))]


def _beside_the_amount(first: Token | None, token: Token) -> set[str]:
    """A fee is far smaller than the amount, a part a little smaller, its worth in reais larger."""
    size = token.value.readings[0].value + 0.01
    found = {f"size {mask(token)} {round(log2(size))}"}
    if first and first is not token and token.value.unit != PERCENT:
        ratio = size / (first.value.readings[0].value + 0.01)
        found.add(f"ratio {mask(token)} {min(max(round(log2(ratio)), -7), 4)}")
    return found


def _periods(tokens: list[Token]) -> int:
    return sum(token.kind == "period" for token in tokens)


def _stem(word: str) -> str:
    return _BROAD.get(word, word) if word[0] == "<" else word[:6]
