"""Which source the user named. Code reads it from the question, so no planner can swap it."""

from dataclasses import dataclass

from advisor.language.text import fold, words

_NAMES = words(
    r"(?P<ptax>p-?tax|(?:dolar|cotacao|taxa|cambio) (?:oficial )?do "
    r"(?:bacen|bcb?|banco central)(?! europeu))",
    r"(?P<ecb>bce|ecb|banco central europeu)",
    r"(?P<yahoo>yahoo(?: finance)?)",
    r"(?P<coingecko>coin ?gecko)",
)
_NOT_A_SOURCE = words(
    r"(?:sem|nao|nem|exceto)(?: \w+){0,2} $", r"(?:decisao|reuniao|juros|corte) d. $"
)
_BUY = words(r"(?:p-?tax|taxa|cotacao|dolar|euro)(?: \w+){0,3} (?:de )?compra")
_SELL = words("venda")


@dataclass(frozen=True)
class Named:
    sources: list[str]
    buy_side: bool
    """The PTAX de compra, rather than the usual selling rate."""


def named_in(question: str) -> Named:
    text = fold(question)
    found = [
        match.lastgroup or ""
        for match in _NAMES.finditer(text)
        if not _NOT_A_SOURCE.search(text[: match.start()])
    ]
    wants_buy = "ptax" in found and _BUY.search(text) and not _SELL.search(text)
    return Named(list(dict.fromkeys(found)), bool(wants_buy))
