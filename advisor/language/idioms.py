"""Figures that have no numeral: "dobrou", "um terço", "nove em cada dez", "cinco e noventa"."""

import re
from collections.abc import Iterator

from advisor.language.figures import COUNT, Figure, Reading, count_value
from advisor.language.text import words
from advisor.models.fact import PERCENT, TIMES

_NOT_OF_TIME = r"(?! d[aeo]s? (?:ano|mes|periodo|semana|janela|serie|\d{4}|[a-z]+ de \d{4})\b)"
_FIXED = {
    words(r"dobr(?:ou|aram|ar|ando|ado|o)|duplic\w+|doubled"): (Reading(2, 1), TIMES),
    words(r"triplic\w+|triplo|tripled"): (Reading(3, 1), TIMES),
    words(r"quadruplic\w+|quadruplo"): (Reading(4, 1), TIMES),
    words(r"quintuplic\w+|quintuplo"): (Reading(5, 1), TIMES),
    words(r"decuplic\w+|uma ordem de grandeza"): (Reading(10, 1), TIMES),
    words(rf"(?:pel)?a metade{_NOT_OF_TIME}(?! de\b| das\b| dos\b)|halved"): (
        Reading(0.5, 0.1),
        TIMES,
    ),
    words(r"metade d[eo] (?:seu )?valor|metade(?= das janelas)"): (Reading(50, 10), PERCENT),
    words(r"dois digitos"): (Reading(55, 90), PERCENT),
    words(r"tres digitos"): (Reading(550, 900), PERCENT),
}
_PARTS = {"terco": 3, "quarto": 4, "quinto": 5, "sexto": 6, "decimo": 10}
_FRACTION = words(
    rf"(?P<count>um|dois|tres|quatro|nove) (?P<part>{'|'.join(_PARTS)})s?{_NOT_OF_TIME}"
    r"(?! (?:pregao|dia|fator|ponto|motivo|evento)\b)"
)
_PROPORTION = words(rf"(?P<count>{COUNT}) (?:em|de|a) cada (?P<whole>{COUNT})")
_TENS = r"(?:dez|quinze|vinte|trinta|(?:quar|cinqu|sess|set|oit|nov)enta)(?: e \w+)?"
_SPOKEN_PRICE = words(
    rf"(?<!entre )(?P<count>um|dois|tres|quatro|cinco|seis|sete|oito|nove) e (?P<cents>{_TENS})"
    r"(?! (?:preg|dias|sess|meses|anos))"
)
_AND_A_HALF = words(rf"(?P<count>{COUNT}) vez(?:es)? e meia")
_TENTHS = words(rf"(?P<count>{COUNT}) decimos? de (?:um )?(?:por cento|ponto)")
_REAIS_AND_CENTS = words(rf"(?P<count>{COUNT}) rea(?:l|is) e (?P<cents>{COUNT}) centavos")
# Counted in words, these are findings, where "dois fatores" is only prose.
_TALLY = words(
    rf"(?P<count>(?!\d|uma? |dois |duas ){COUNT}) (?:recordes|altas|quedas|maximas|operacoes)"
)
_POINTS = re.compile(rf"(?<=\b(?:de|em) )(?P<count>(?!\d){COUNT}) pontos\b")


def find_idioms(text: str) -> Iterator[Figure]:
    def figure(match: re.Match[str], reading: Reading, unit: str | None) -> Figure:
        return Figure(*match.span(), (reading,), unit, in_words=True)

    for pattern, (reading, unit) in _FIXED.items():
        for match in pattern.finditer(text):
            yield figure(match, reading, unit)
    # A fraction is coarse: "um quarto" may stand for 27%.
    for match in _FRACTION.finditer(text):
        share = count_value(match["count"]) / _PARTS[match["part"]]
        yield figure(match, Reading(100 * share, 7), PERCENT)
    for match in _PROPORTION.finditer(text):
        if whole := count_value(match["whole"]):
            share = count_value(match["count"]) / whole
            yield figure(match, Reading(100 * share, min(100 / whole, 10)), PERCENT)
    for match in _SPOKEN_PRICE.finditer(text):
        cents = re.match(COUNT, match["cents"])
        price = count_value(match["count"]) + count_value(cents[0] if cents else "0") / 100
        yield figure(match, Reading(price, 0.01), None)
    for match in _AND_A_HALF.finditer(text):
        yield figure(match, Reading(count_value(match["count"]) + 0.5, 0.1), TIMES)
    for match in _TENTHS.finditer(text):
        yield figure(match, Reading(count_value(match["count"]) / 10, 0.1), None)
    for match in _REAIS_AND_CENTS.finditer(text):
        price = count_value(match["count"]) + count_value(match["cents"]) / 100
        yield figure(match, Reading(price, 0.01), "BRL")
    for match in [*_POINTS.finditer(text), *_TALLY.finditer(text)]:
        yield figure(match, Reading(count_value(match["count"]), 1), None)
