"""Which source the user named. Code reads it from the question, so no planner can swap it."""

import re
from dataclasses import dataclass

from advisor.language.text import fold, words

_NAMES = words(
    r"(?P<ptax>p-?tax|(?:do|no|pelo|segundo o) (?:bacen|bcb?|banco central(?! europeu)))",
    r"(?P<ecb>bce|ecb|banco central europeu)",
    r"(?P<yahoo>yahoo(?: finance)?)",
    r"(?P<coingecko>coin ?gecko)",
)
_NOT_A_SOURCE = re.compile(
    r"\b(?:sem(?: ser| usar)?|exceto|nao (?:use|usar|quero|pel[oa])|e nao)(?: [oa])? $"
    r"|\b(?:decis\w+|reuni\w+|juros|corte|leil\w+|intervenc\w+|selic)(?: d.)? $"
)
_SIDES = re.compile(
    r"(?:p-?tax|taxa|cotacao)(?: d[oa] \w+)?(?: de)? (compra|venda)\b"
    r"(?: e (?:a )?(?:de )?(compra|venda))?"
)


@dataclass(frozen=True)
class Named:
    sources: list[str]
    sides: set[str]
    """Any of "compra" and "venda", as said of the rate itself."""


def named_in(question: str) -> Named:
    text = fold(question)
    found = [
        match.lastgroup or ""
        for match in _NAMES.finditer(text)
        if not _NOT_A_SOURCE.search(text[: match.start()])
    ]
    sides = {side for both in _SIDES.findall(text) for side in both if side}
    return Named(list(dict.fromkeys(found)), sides)
