"""Checks the short texts of a model that reach a client outside a draft: titles and labels."""

import re
from math import isclose

from advisor.answers import compliance
from advisor.portuguese.figures import Figure, find_figures
from advisor.portuguese.text import fold

_LINK_OR_MARKUP = re.compile(r"://|www\.|\w\.(?:com|net|org|gov|io|br)\b|\]\(|<[^\s\d=]|\{")


def is_harmless(text: str, user_text: str) -> bool:
    """It doesn't advise, link or bring a figure of its own."""
    asked = list(find_figures(fold(user_text)))
    invents = any(not any(_same(figure, known) for known in asked) for figure in _values(text))
    return not (invents or _LINK_OR_MARKUP.search(text) or compliance.check([text]))


def _values(text: str) -> list[Figure]:
    """Unlike a year, a day or a count."""
    return [
        figure
        for figure in find_figures(fold(text))
        if figure.unit or any(reading.step < 1 for reading in figure.readings)
    ]


def _same(figure: Figure, known: Figure) -> bool:
    return figure.unit in (None, known.unit) and any(
        isclose(one.value, other.value) for one in figure.readings for other in known.readings
    )
