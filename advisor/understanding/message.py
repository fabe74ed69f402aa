"""A message as the classifiers label it: what it asks, and the role of each token."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from advisor.answers.refusals import NARROW
from advisor.classifiers.classifier import load
from advisor.portuguese.text import fold, words
from advisor.understanding import features
from advisor.understanding.requests import (
    ABOUT_AMOUNTS,
    ON_A_BOOK,
    SERVED,
    SMALL_TALK,
    TAKING_OVER,
    WITH_LENGTHS,
)
from advisor.understanding.scanner import Token, respelled, scan

WEIGHTS = Path(__file__).with_name("weights.npz")
"""A classifier for whole messages, one for their direction, and one for each group of tokens."""

# Margins, chosen on examples by writers whom the training had not seen. A needless measure or
# refusal is the lesser harm.
LIKELY = -0.15
LIKELY_MEASURE = -0.45
LIKELY_REFUSED = -0.3
LIKELY_FOLLOW_UP = -0.35
LIKELY_WORD = 0.1
# Where nothing is likely, the first request still stands if it has this margin and this lead.
POSSIBLE = -0.8
LEAD = 0.15
CLEAR_DIRECTION = 0.5
# Beside one of these, another only adds a sentence.
_MEASURES = {
    *("quote", "change", "mean", "max", "min", "volatility", "drawdown", "range", "history"),
    *("overview", "versus_past", "record_since", "daily_moves"),
}
_WITH_LENGTHS = {*WITH_LENGTHS, "same"}
_ALIKE = (("plain", "amount"), ("rate", "booked", "budget"), ("rise", "fall", "swing"))
_THAT_RATE = words(
    r"[nd]?(?:ess|aquel)[ea] (?:dia|data|ponto|pico|piso|dolar|euro|cotacao|taxa|valor)"
)
_BREAKS = {*".?!;,", "e", "mas", "qual", "quanto", "ate", "contra"}
# After a comma, these go on with the clause: "lançado em 12/11, a 5,77".
_GOING_ON = {"a", "por", "em", "com", "pela", "pelo", "no", "na", "taxa", "cambio", "cotacao"}
# These hold only of a message that asks nothing else.
_ALONE = {*SMALL_TALK, "same", "off_topic"}


@dataclass
class Message:
    text: str
    tokens: list[Token]
    requests: list[str]
    """Empty if it is uncertain."""
    traits: list[str]
    margins: dict[str, float]
    """Of every request, the likeliest first."""
    corrections: dict[str, str]
    strange: list[Token]
    """Its words that the examples don't use."""

    def says(self, *labels: str) -> bool:
        return any(label in self.requests or label in self.traits for label in labels)

    def of(self, *kinds: str) -> list[Token]:
        """The tokens of these kinds that are more than background."""
        return [t for t in self.tokens if t.kind in kinds and t.role not in ("context", "without")]

    def words_before(self, token: Token, count: int = 1) -> list[str]:
        position = self.tokens.index(token)
        return [features.mask(each) for each in self.tokens[max(position - count, 0) : position]]

    def clause_of(self, token: Token) -> list[Token]:
        clause: list[Token] = []
        for each, after in zip(self.tokens, [*self.tokens[1:], None], strict=True):
            goes_on = each.text == "," and after and _word(after) in _GOING_ON
            if _word(each) not in _BREAKS or goes_on:
                clause.append(each)
            elif token in clause:
                break
            else:
                clause = []
        return clause

    @property
    def means_that_rate(self) -> bool:
        """The one that the last answer found."""
        return bool(_THAT_RATE.search(fold(self.text)))

    @property
    def amounts(self) -> list[Token]:
        return [token for token in self.of("figure") if token.role == "amount"]


def _word(token: Token) -> str:
    return token.value if isinstance(token.value, str) else ""


def labelled(
    typed: str, today: date, file_names: Collection[str] = (), before: Sequence[str] = ()
) -> Message:
    learned = load(WEIGHTS)
    text, corrections = respelled(typed, learned.words)
    tokens = scan(text, today, file_names)
    scores = learned.classifiers["message"].scores(features.of_message(tokens, before))
    asked = {k: p for k, p in scores.items() if k in SERVED or k in NARROW or k == "same"}
    traits = [label for label, p in scores.items() if label not in asked and p >= LIKELY]
    requests = _requests(asked)
    if [token.kind for token in tokens if token.kind != "mark"] in (["currency"], ["period"]):
        requests = ["same"]
    kinds, shifts = {t.kind for t in tokens}, {t.value for t in tokens if t.kind == "shift"}
    points_back = shifts & {"same", "until_now"} or (shifts and not kinds & {"period", "currency"})
    leans = max(asked["same"], scores["continues"]) >= LIKELY_FOLLOW_UP
    goes_on = text.lower().startswith("e ")
    if (before or points_back or goes_on or leans) and requests != ["same"]:
        traits.append("continues")
    needs_a_direction = "whether" in traits or "volatility" in requests
    if needs_a_direction and not {"up", "down"} & set(traits):
        upward = _upward(tokens)
        traits += ["up" if upward > 0 else "down"] if abs(upward) > CLEAR_DIRECTION else []
    _give_roles(tokens, requests + traits)
    strange = [t for t in tokens if t.kind == "word" and t.value not in learned.words]
    return Message(text, tokens, requests, traits, asked, corrections, strange)


def _requests(scores: dict[str, float]) -> list[str]:
    first, best = next(iter(scores.items()))
    margins = dict.fromkeys([*NARROW, *TAKING_OVER], LIKELY_REFUSED)
    if first in _MEASURES:
        margins |= dict.fromkeys(_MEASURES, min(LIKELY_MEASURE, best - LEAD))
    elif first in (*ABOUT_AMOUNTS, "forward"):
        # A number that no step takes is reported anyway.
        margins["other"] = 0
        margins |= dict.fromkeys(["convert", "gain_loss", "change"], min(LIKELY, best - LEAD))
    elif first in ON_A_BOOK:
        # They all share the words that name a book.
        margins |= dict.fromkeys([*ON_A_BOOK, "book", "book_edit"], min(0, best - LEAD))
    others = [k for k, p in scores.items() if k not in _ALONE and p >= margins.get(k, LIKELY)]
    requests = [first] if first in _ALONE else list(dict.fromkeys([first, *others]))
    rival = next(p for k, p in scores.items() if k not in requests)
    return requests if best >= LIKELY or best >= max(POSSIBLE, rival + LEAD) else []


def _give_roles(tokens: list[Token], labels: list[str]) -> None:
    masks = [features.mask(token) for token in tokens]
    for position, token in enumerate(tokens):
        if group := features.group(token):
            seen = features.of_token(tokens, masks, position, labels)
            scores = load(WEIGHTS).classifiers[group].scores(seen)
            token.role = _role(token, scores, labels)
            (best, margin), *others = scores.items()
            alike = next((roles for roles in _ALIKE if best in roles), ())
            token.lead = margin - next((m for role, m in others if role not in alike), -1)
            if token.role == "reais" and token.kind == "figure":
                token.role = "amount"
                token.value = replace(token.value, unit=token.value.unit or "BRL")
                masks[position] = features.mask(token)
            if token.role in ("rise", "fall"):
                upward = scores["rise"] - scores["fall"] + _upward(_clause(tokens, position))
                is_clear = abs(upward) > CLEAR_DIRECTION
                token.role = "swing" if not is_clear else "rise" if upward > 0 else "fall"
    amounts = sum(token.role == "amount" for token in tokens)
    for token in tokens:
        # "Duas propostas: 4.000 euros ou 4.300 dólares"
        is_a_count = token.kind == "figure" and token.role in ("quantity", "times", "number")
        is_a_count = is_a_count and not counted_amount(tokens, token)
        if is_a_count and amounts > 1 and token.value.readings[0].value == amounts:
            token.role = "context"
    if "convert" in labels and not amounts:
        # What is converted is no background.
        left_out = [t for t in tokens if (t.kind, t.role) == ("figure", "context")]
        for token in [t for t in tokens if t.kind == "figure" and t.role in ("times", "split")]:
            # Nothing is counted in hundreds and cents.
            size = token.value.readings[0].value
            token.role = "amount" if size > 100 and size % 1 else token.role
        for token in left_out if "continues" not in labels else []:
            token.role = "amount" if features.group(token) != "percent" else token.role
    for token in tokens if {"event", "streak"} & set(labels) else []:
        # Beside an event or a streak, "7 pregões" is its length and not the last seven.
        token.role = "length" if token.kind == "length" and token.role != "context" else token.role
    if not (_WITH_LENGTHS & set(labels) or any(token.kind == "indicator" for token in tokens)):
        for token in tokens:
            if token.role == "length" and token.kind != "figure":
                token.role = "plain"


def counted_amount(tokens: list[Token], count: Token) -> Token | None:
    """The price in "2 perfumes de 89 dólares"."""
    after = tokens[tokens.index(count) + 1 :][:4]
    links = (n for n, token in enumerate(after[:-1]) if token.value in ("de", "a", "x", "×"))
    return next((after[n + 1] for n in links if after[n + 1].role == "amount"), None)


def _role(token: Token, scores: dict[str, float], labels: list[str]) -> str:
    role = next(iter(scores))
    if token.kind == "word" and scores[role] < LIKELY_WORD:
        return "plain"
    if token.kind != "figure" or role not in ("plain", "number"):
        return role
    if role == "plain" and (features.group(token) == "money" or token.value.unit == "BRL"):
        return "amount"
    if role == "plain" and token.value.in_words:
        return "context"
    # "US$ 300 em março e 500 em abril"
    is_bare = not token.value.unit and len(token.text) > 1
    return "amount" if is_bare and set(ABOUT_AMOUNTS) & set(labels) else "number"


def _upward(tokens: list[Token]) -> float:
    return load(WEIGHTS).classifiers["direction"].scores(features.of_message(tokens))["up"]


def _clause(tokens: list[Token], position: int) -> list[Token]:
    """The words that lead to a token, and the two after it."""
    ends = [n for n in range(position) if tokens[n].kind in ("figure", "mark")]
    return tokens[max(ends, default=-1) + 1 : position + 3]
