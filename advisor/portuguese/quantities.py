"""Quantities that have no digit: "setenta", "dobrou", "um terço", "levou um mês"."""

import re

from advisor.portuguese.currencies import CODES, SYMBOLS
from advisor.portuguese.text import words

_CARDINAL = (
    r"(?<!perto de )zero|dois|duas|tres|quatro|cinco|seis|sete|oito|nove|dez|onze|doze|treze"
    r"|(?:c|qu)atorze|quinze|dez[ae](?:sseis|ssete|nove)|dezoito|vinte|trinta"
    r"|(?:quar|cinqu|sess|set|oit|nov)enta"
    r"|cem|(?:duz|trez|quatroc|quinh|seisc|setec|oitoc|novec)ent[oa]s|mil|milhar(?:es)?"
    r"|(?:m|b|tr)ilh(?:ao|oes)|dezenas?|centenas?|duzias?|virgula"
    r"|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million"
)
_MULTIPLE = (
    r"dobr(?:o|a|ou|aram|ar|ando|ad[oa])|(?:du|tri|quadru|quintu|sextu|decu)plic\w+"
    r"|(?:tri|quadru|quintu)plo|doubled|tripled|halved|ordem de grandeza"
    r"|(?<!primeira )(?<!segunda )metade(?! d[oa] (?:ano|mes|periodo|semana|janela))"
    r"|um (?:terco|quarto|quinto|sexto|oitavo|decimo|centesimo)|um digito|decadas?"
)
_SIGN = r"(?:por ?|per ?)?cento|per ?cent|pct|p\. ?p|bps|pontos?[- ]base"
_CURRENCY = "|".join([*(code.lower() for code in CODES), *filter(str.isalpha, SYMBOLS)])
_MONEY = r"centavos?|rea(?:l|is)|dolar(?:es)?|euros?|libras?|ienes?"
_TIME = r"preg(?:ao|oes)|sess(?:ao|oes)|dias?|semanas?|mes(?:es)?|anos?|(?:tri|se)mestres?"
_UNIT = rf"(?:{_MONEY}|{_TIME}|vez(?:es)?|pontos?|operacoes|altas|quedas)"
_ORDINAL = r"(?:segund|terceir|quart|quint|sext|setim|oitav|non|decim|vigesim)[oa]"
_QUANTITY = words(
    _CARDINAL,
    _MULTIPLE,
    _SIGN,
    rf"mei[oa] {_UNIT}|e mei[oa](?= ?[.,;]| {_UNIT})",
    # "Um" is mostly an article.
    rf"um (?:centavo|ponto percentual|(?:{_MONEY})(?=[.,;]| (?:e|por|a|n[oa]|desde) ))",
    rf"(?:levou|durou|demorou|ha|apos|quase|apenas|so|(?:mais|menos|cerca) de) uma? (?:{_TIME})",
    rf"uma? unic[oa] {_UNIT}|(?:em|por) uma? {_UNIT}(?=[.,;])",
    rf"{_ORDINAL} (?:pregao|sessao|dia)",
    rf"{_ORDINAL} (?:maior|menor|melhor|pior|vez|\w+ (?:seguid|consecutiv)[oa])",
    rf"[ivxl]{{2,}} {_UNIT}",
)
# "As duas moedas" points back and counts nothing; "nos dois pregões seguintes" counts.
_POINTING = words(
    r"(?:[nd]?(?:[oa]s|es[st][ea]s)|aos|pel[oa]s) (?:dois|duas|(?:tres|quatro)(?= moedas))"
    rf"(?! (?:{_UNIT}|ultim\w+|primeir\w+|digitos)\b(?<!mestres))"
)


def quantity_in_words(text: str, numeral: str) -> str | None:
    """The first one in folded text. `numeral` marks a place that is one only beside a unit."""
    with_a_unit = rf"{numeral} {_UNIT}\b|\b(?:{_CURRENCY}) {numeral}|{numeral}[.,]?{numeral}"
    found = re.search(with_a_unit, text) or _QUANTITY.search(_POINTING.sub("ambos", text))
    return found[0] if found else None
