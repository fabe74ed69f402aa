"""What a claim's own words may say against a fact. What is ambiguous is left to the verifier.

Each check returns what is wrong, in words for the writer, or None.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from advisor.agent.claims import Claim
from advisor.agent.date_checks import wrong_date
from advisor.agent.matching import shows
from advisor.analytics.series import change
from advisor.language.currencies import PAIR, find_currencies
from advisor.language.directions import DIRECTION
from advisor.language.figures import COUNT, count_value
from advisor.language.text import fold, words
from advisor.models.fact import PERCENT, TIMES, USER, Fact

_NEGATED = re.compile(r"\b(?:nao|nem|sem|nunca|em vez de|ao inves de|longe de|not)(?: \w+){0,2} $")
_ASIDE = re.compile(r"\b(?:apesar d\w+|embora|mesmo com|apos|depois d\w+)(?: [\w-]+){0,3} $")
_NEUTRAL = words(r"vari(?:ou|aram|acao|acoes)|retornos?|saldo|resultado|rend(?:eu|imento)|change")
_AFTER_FIGURE = re.compile(
    rf" (?:de |em )?(?:{DIRECTION.pattern}|(?P<above>acima|a mais|maior)|abaixo|a menos|menor)"
)
_BACK_REFERENCE = re.compile(
    r"\b(?:d?a|d?o|pel[ao]) (?:alta|queda|ganho|perda|avanco|recuo)|havia|tinha|vinha"
)
_MEASURES = words(
    r"(?P<volatility>volatilidade|vol|volatility)",
    r"(?P<max>maxim[ao]|pico|teto|maior (?:cotacao|valor|nivel|patamar))",
    r"(?P<min>minim[ao]|piso|menor (?:cotacao|valor|nivel|patamar))",
    r"(?P<mean>medi[ao])",
)
_SIDES = words(
    r"(?P<before>antes(?! de \w+r\b)|anterior(?:es)?|antecede\w+|precede\w+|pre|before)",
    r"(?P<after>(?:depois|apos)(?! (?:de )?(?:\w+r|uma|alta|queda)\b)|seguintes?|posterior(?:es)?"
    r"|subsequentes?|pos|after)",
)
_WINDOW = words(
    rf"(?P<count>{COUNT}) (?:primeir.s )?(?P<unit>preg(?:ao|oes)|sess(?:ao|oes)|cotacoes|periodos|dias?"
    r"|(?:trading )?days|(?=seguintes|anteriores)\w+)",
    r"(?<=no )(?:pregao|dia) (?:seguinte|anterior)",
)
_SOURCES = words(
    r"(?P<ptax>ptax|(?:segundo o|conforme o|dados do|cotacao do|taxa do|fontes?:) "
    r"(?:banco central(?! europeu| d[aeo]s? (?!brasil))|bacen|bcb?))",
    r"(?P<ecb>bce|ecb|banco central europeu)",
    r"(?P<yahoo>yahoo)",
    r"(?P<coingecko>coingecko)",
    r"(?P<other>bloomberg|reuters|investing|refinitiv|(?<=segundo a )b3|(?<=dados da )b3)",
)
_CITES_A_SOURCE = re.compile(r"^\W*fontes?\b|\b(?:dados|cotacoes|taxas) (?:sao|vem) d")


@dataclass(frozen=True)
class _Found:
    start: int
    end: int
    name: str


def contradiction(claim: Claim, fact: Fact) -> str | None:
    checks: list[Callable[[Claim, Fact], str | None]] = [_wrong_movement]
    if fact.source != USER:
        checks += [_wrong_measure, _wrong_window, wrong_date, _wrong_source]
    return next(filter(None, (check(claim, fact) for check in checks)), None)


def credits_unused_source(text: str, used: list[str]) -> bool:
    """ "Fonte: PTAX", in a sentence of its own."""
    named = _affirmed(_SOURCES, text) if _CITES_A_SOURCE.search(text) else []
    return any(not any(found.name in fold(source) for source in used) for found in named)


def _affirmed(pattern: re.Pattern[str], text: str) -> list[_Found]:
    return [
        _Found(*match.span(), match.lastgroup or "")
        for match in pattern.finditer(text)
        if not _NEGATED.search(text[max(match.start() - 40, 0) : match.start()])
    ]


def _wrong_movement(claim: Claim, fact: Fact) -> str | None:
    subjects = _subjects(claim)
    codes = re.findall(r"[A-Z]{3,}", fact.asset or "")
    if codes and subjects and not subjects & set(codes):
        return "o ativo é outro"
    sign, direction = claim.figure.sign, _direction(claim)
    true_sign = (fact.value > 0) - (fact.value < 0)
    if fact.kind == "level":
        return _wrong_level(claim, fact, true_sign)
    if len(codes) == 2 and subjects and codes[0] not in subjects:
        # The price's own currency moves the other way, and by another percentage.
        if fact.unit != PERCENT:
            return None
        if fact.measure != "change" or not shows(claim, fact, change(100 + fact.value, 100)):
            return "essa é a variação do par, não a do seu inverso"
        true_sign = -true_sign
    if true_sign and -true_sign in (sign, direction):
        return "o sentido está trocado"
    if true_sign < 0 and not (sign or direction or DIRECTION.search(claim.text)):
        if (claim.in_table and "drawdown" not in claim.text) or _NEUTRAL.search(claim.lead):
            return "falta dizer que é uma queda"
    return None


def _wrong_level(claim: Claim, fact: Fact, true_sign: int) -> str | None:
    said = claim.figure.sign or (-1 if "negativ" in claim.lead + claim.trail else 0)
    if claim.figure.sign * true_sign < 0 or (
        true_sign < 0 and not said and any(r.value for r in claim.figure.readings)
    ):
        return "o sinal está errado"
    moved_by = re.search(rf"({DIRECTION.pattern})( de)? $", claim.lead)
    is_price = fact.is_money and fact.measure != "other" and not claim.lead.endswith("de ")
    if moved_by and (is_price or (fact.measure == "volatility" and fact.unit == PERCENT)):
        # "Subiu de 11% para 28%" gives two levels.
        if not re.match(
            r".{0,70}?\b(?:para|a|ate)\b", claim.text[claim.figure.end :]
        ) or not claim.lead.endswith(" de "):
            return "esse valor é um nível, não uma variação"
    return None


def _subjects(claim: Claim) -> set[str]:
    """The currencies that the figure may be about."""
    pairs = list(PAIR.finditer(claim.text))
    named = [_Found(*pair.span(), pair["base"].upper()) for pair in pairs]
    for mention in find_currencies(claim.text):
        is_unit = re.search(r"(?:\d|mil|\(|milhoes de) ?$", claim.text[: mention.start][-12:])
        is_adjective = re.search(
            r"(?:cao|valor|ganho|impacto|efeito|queda|alta) $", claim.text[: mention.start][-12:]
        )
        in_pair = any(pair.start() <= mention.start < pair.end() for pair in pairs)
        if not (mention.is_counterpart or is_unit or is_adjective or in_pair):
            named.append(_Found(mention.start, mention.end, mention.code))
    named.sort(key=lambda found: found.start)
    own = claim.own(named) or [found for found in named if found.start < claim.figure.start]
    # In "o dólar subiu e o real caiu 3%", the figure is the last verb's.
    verbs = [m.end() for m in DIRECTION.finditer(claim.text, claim.start, claim.figure.start)]
    if len(verbs) > 1 and "respectivamente" not in claim.text:
        own = [found for found in own if verbs[-2] < found.start < verbs[-1]] or own
    return {found.name for found in own}


def _direction(claim: Claim) -> int:
    """+1 or −1 if the words say so, else 0."""
    if after := _AFTER_FIGURE.match(claim.trail):
        return 1 if after["up"] or after["above"] else -1
    stated = _affirmed(DIRECTION, claim.text)
    if claim.in_table or "respectivamente" in claim.text:
        own = {found.name for found in claim.own(stated)}
        return 0 if len(own) != 1 else 1 if own == {"up"} else -1
    if denied := re.search(rf"\bnao (?:{DIRECTION.pattern}) $", claim.lead):
        return -1 if denied["up"] else 1
    earlier = [found for found in stated if found.end <= claim.figure.start]
    if not earlier:
        return 0
    word = earlier[-1]
    gap = claim.text[word.end : claim.figure.start]
    # A word reaches across "subiu, em 2024, 27%" and "subiu 1% antes e 2% depois", no further.
    if word.start < claim.start:
        reaches = not claim.figure.sign and re.fullmatch(
            r"(?:e|contra|ante)(?: [oa] \w+,?| mais| outros)? ", claim.lead
        )
    else:
        is_aside = _ASIDE.search(claim.text[: word.start][-60:]) and "," in gap
        reaches = not (is_aside or re.search(r"[;]|\b(?:mas|porem|enquanto|e)\b(?! \d)", gap))
        reaches &= not ((claim.figure.sign or _NEUTRAL.search(gap)) and re.search("[,:]", gap))
    return 0 if not reaches else 1 if word.name == "up" else -1


def _wrong_measure(claim: Claim, fact: Fact) -> str | None:
    speaks_of_risk = re.search(r"\bvol|oscil|risco|instab|desvio|nervos|turbul", claim.text)
    if fact.measure == "volatility" and not speaks_of_risk:
        if fact.unit == TIMES or _NEUTRAL.search(claim.lead) or _subjects(claim):
            return "esse valor é de volatilidade"
    named = [
        found
        for found in claim.own(_affirmed(_MEASURES, claim.text))
        if claim.in_table or found.start < claim.figure.start
    ]
    if fact.measure == "change" and fact.unit == PERCENT and named:
        gap = claim.text[named[-1].end : claim.figure.start]
        if named[-1].name == "volatility" and not (
            re.search(r"[,;]|\b(?:e|mas|com)\b", gap) or _NEUTRAL.search(claim.lead)
        ):
            return "esse valor é uma variação, não a volatilidade"
    levels = {found.name for found in named} & {"max", "min", "mean"}
    if levels and fact.measure in ("max", "min", "mean") and fact.measure not in levels:
        return "a medida é outra"
    return None


def _wrong_window(claim: Claim, fact: Fact) -> str | None:
    if not fact.window:
        return None
    # "Após o evento, devolveu a alta de 1%": the opening words are not about that rise.
    looks_back = _BACK_REFERENCE.search(claim.lead[-30:])
    since = claim.figure.start if looks_back else 0
    sides = {f.name for f in claim.own(_affirmed(_SIDES, claim.text)) if f.start >= since}
    if fact.side and sides and fact.side not in sides:
        return "antes e depois estão trocados"
    lengths = set()
    for found in claim.own(_affirmed(_WINDOW, claim.text)):
        match = _WINDOW.match(claim.text, found.start)
        if match and found.start >= since:
            length = count_value(match["count"]) if match["count"] else 1
            is_calendar = (
                match["unit"] == "dias"
                and fact.start
                and fact.end
                and (fact.end - fact.start).days == length
            )
            lengths.add(fact.window if is_calendar else length)
    return "a janela é outra" if lengths and fact.window not in lengths else None


def _wrong_source(claim: Claim, fact: Fact) -> str | None:
    named = _affirmed(_SOURCES, claim.text)
    # The ECB also makes news; only its rates are a source.
    named = [
        f for f in named if not re.search(r"(?:decisao|reuniao|juros) d. $", claim.text[: f.start])
    ]
    if named and not any(found.name in fold(fact.source) for found in named):
        return "a fonte é outra"
    return None
