"""Whether the words beside a figure give it the fact's measure, window and source."""

import re

from advisor.agent.claims import Claim, affirmed, preceded_by
from advisor.agent.matching import is_rate
from advisor.agent.movement_checks import subjects
from advisor.language.directions import DIRECTION, NEUTRAL
from advisor.language.figures import COUNT, count_value
from advisor.language.text import fold, words
from advisor.models.fact import PERCENT, TIMES, Fact

_STATISTICS = {"max", "min", "mean"}
_LEVEL = r"(?:cotacao|valor|nivel|patamar|preco|ponto|fechamento)"
_MEASURES = words(
    r"(?P<volatility>volatilidade|vol|volatility)",
    rf"(?P<max>maxim[ao]|pico|teto|topo|maior {_LEVEL}|{_LEVEL} mais alt[oa])",
    rf"(?P<min>minim[ao]|piso|menor {_LEVEL}|{_LEVEL} mais baix[oa])",
    r"(?P<mean>medi[ao])",
)
# Names that exclude one another, for facts that only their labels tell apart.
_RIVAL_NAMES = (
    words(
        "(?P<rsi>rsi|ifr)",
        "(?P<macd>macd)",
        "(?P<correlation>correlacao)",
        "(?P<sharpe>sharpe)",
        "(?P<drawdown>drawdown)",
        "(?P<band>bandas?|bollinger)",
    ),
    words("(?P<upper>superior(?! a))", "(?P<lower>inferior(?! a))", "(?P<middle>central)"),
)
_RISK = re.compile(r"\bvol(?!t)|oscil|risco|instab|desvio|nervos|turbul|agitad")
_NEW_SUBJECT = re.compile(r"[,;]|\b(?:e|mas|com)\b")
_THE_PERIOD = r"(?:o (?:ano|mes|periodo|semestre|trimestre)(?! anterior| passado))"
_ENDS = words(
    rf"(?P<start>(?:comecou|abriu|iniciou) {_THE_PERIOD}|(?:saiu|partiu) de(?= $))",
    rf"(?P<end>(?:terminou|encerrou|fechou) {_THE_PERIOD})",
)
_SIDES = words(
    r"(?P<before>antes(?! de \w+r\b)|anterior(?:es)?|antecede\w+|precede\w+|pre|before)",
    r"(?P<after>(?:depois|apos)(?! (?:de )?(?:\w+r|uma|alta|queda)\b)|seguintes?|posterior(?:es)?"
    r"|subsequentes?|seguiu|sucedeu|pos|after)",
)
_WINDOW = words(
    rf"(?P<count>{COUNT}) (?:primeir.s )?(?P<unit>preg(?:ao|oes)|sess(?:ao|oes)|cotacoes|periodos"
    r"|dias?|semanas?|mes|meses|(?:trading )?days|seguintes|anteriores)",
    r"(?<=n[oa] )(?P<single>semana|mes|ano) (?:seguinte|anterior)",
    r"(?:[se]ma|mm[se]?|rsi|ifr) ?\(?(?P<periods>\d{1,3})(?![.,]\d)",
    r"(?<=no )(?:pregao|dia) (?:seguinte|anterior)",
)
# "Após o evento, devolveu a alta de 1%": the opening words are not about that rise.
_LOOKS_BACK = re.compile(
    r"\b(?:(?:d?[ao]|pel[ao]) (?:alta|queda|ganho|perda|avanco|recuo)|que (?:havia|tinha|vinha))"
    r"\b(?!.*\b(?:foi|era|sido)\b).{0,20}$"
)
_QUOTES_IN = {"sem": 5, "mes": 21, "ano": 252}
_IS_THE_STATISTIC = re.compile(r"(?:(?!abaixo|acima|perto|long|dist|menos|mais|para)[^,;])*")
_FROM = re.compile(r"\b(?:da|do|apos a|desde a) $")
_CREDIT = r"(?:segundo o|conforme o|de acordo com o|fontes?:|(?:dados|cotacao|taxa|referencia) do)"
_SOURCES = words(
    rf"(?P<ptax>ptax|{_CREDIT} (?:banco central(?! europeu| d[aeo]s? (?!brasil))|bacen|bcb?))",
    r"(?P<ecb>bce|ecb|banco central europeu)",
    r"(?P<yahoo>yahoo)",
    r"(?P<coingecko>coingecko)",
    r"(?P<other>bloomberg|reuters|investing|refinitiv|(?<=segundo a )b3|(?<=dados da )b3)",
)
_CITES_A_SOURCE = re.compile(r"^\W*fontes?\b|\b(?:dados|cotacoes|taxas) (?:sao|vem) d")
# The ECB also makes news; only its rates are a source.
_NEWSMAKER = re.compile(r"(?:decisao|reuniao|juros) d. $")


def wrong_measure(claim: Claim, fact: Fact) -> str | None:
    if fact.measure == "volatility" and _speaks_of_price(claim, fact):
        return "esse valor é de volatilidade"
    named = [
        found
        for found in claim.own(affirmed(_MEASURES, claim.text))
        if claim.in_table or found.start < claim.figure.start
    ]
    is_return = fact.measure == "change" and fact.unit == PERCENT
    if is_return and named and named[-1].name == "volatility":
        gap = claim.text[named[-1].end : claim.figure.start]
        if not (_NEW_SUBJECT.search(gap) or NEUTRAL.search(claim.lead)):
            return "esse valor é uma variação, não a volatilidade"
    statistics = {found.name for found in named} & _STATISTICS
    if statistics and fact.measure in _STATISTICS - statistics:
        return "a medida é outra"
    return None


def wrong_statistic(claim: Claim, fact: Fact, facts: list[Fact]) -> str | None:
    """Whether an ordinary quote is called the high, low or mean, when that is another fact."""
    named = [f for f in claim.own(affirmed(_MEASURES, claim.text)) if f.start < claim.figure.start]
    if fact.measure != "quote" or not named or named[-1].name not in _STATISTICS:
        return None
    word = named[-1]
    # "Recuou da máxima a...", or a drawdown's own peak.
    is_aside = preceded_by(_FROM, claim.text, word.start) or _MEASURES.search(fold(fact.label))
    if is_aside or not _IS_THE_STATISTIC.fullmatch(claim.text, word.end, claim.figure.start):
        return None
    true = [
        other.value for other in facts if (other.asset, other.measure) == (fact.asset, word.name)
    ]
    return "a medida é outra" if true and fact.value not in true else None


def wrong_name(claim: Claim, fact: Fact) -> str | None:
    for rivals in _RIVAL_NAMES:
        labelled = {match.lastgroup for match in rivals.finditer(fold(fact.label))}
        named = claim.own(affirmed(rivals, claim.text)) if labelled else []
        is_named_first = named and named[0].start < claim.figure.start
        if is_named_first and not labelled & {found.name for found in named}:
            return "o indicador é outro"
    return None


def wrong_end(claim: Claim, fact: Fact, facts: list[Fact]) -> str | None:
    """Whether "abriu o ano" or "fechou o ano" names a rate from elsewhere in the period."""
    ends = affirmed(_ENDS, claim.lead)
    if not (ends and is_rate(fact)) or _MEASURES.search(claim.lead + claim.trail):
        return None
    changes = [other for other in facts if other.asset == fact.asset and other.kind == "change"]
    days = {getattr(other, ends[-1].name) for other in changes}
    if days and (fact.measure == "mean" or fact.end not in days):
        return "esse valor não é o do início" if ends[-1].name == "start" else "esse não é o final"
    return None


def wrong_window(claim: Claim, fact: Fact) -> str | None:
    if not fact.window:
        return None
    since = claim.figure.start if _LOOKS_BACK.search(claim.lead) else 0
    sides = {f.name for f in claim.own(affirmed(_SIDES, claim.text)) if f.start >= since}
    if fact.side and sides and fact.side not in sides:
        return "antes e depois estão trocados"
    windows = [f for f in claim.own(affirmed(_WINDOW, claim.text)) if f.start >= since]
    matches = filter(None, (_WINDOW.match(claim.text, found.start) for found in windows))
    if windows and not any(_is_window_of(match, fact) for match in matches):
        return "a janela é outra"
    return None


def wrong_source(claim: Claim, fact: Fact) -> str | None:
    named = _sources(claim.text)
    if named and not any(name in fold(fact.source) for name in named):
        return "a fonte é outra"
    return None


def credits_unused_source(text: str, used: list[str]) -> bool:
    """Whether a sentence such as "Fonte: PTAX" names a source that gave no data."""
    named = _sources(text) if _CITES_A_SOURCE.search(text) else []
    return any(not any(name in fold(source) for source in used) for name in named)


def _sources(text: str) -> list[str]:
    named = affirmed(_SOURCES, text)
    return [found.name for found in named if not preceded_by(_NEWSMAKER, text, found.start)]


def _speaks_of_price(claim: Claim, fact: Fact) -> bool:
    if _RISK.search(claim.text):
        return False
    # With no subject, "saltou para 27%" may go on from a sentence about volatility.
    moves = fact.unit == TIMES or DIRECTION.search(claim.lead + claim.trail)
    return bool(NEUTRAL.search(claim.lead) or (moves and subjects(claim)))


def _is_window_of(match: re.Match[str], fact: Fact) -> bool:
    length = count_value(match["count"] or match["periods"] or "1")
    if quotes := _QUOTES_IN.get((match["unit"] or match["single"] or "")[:3]):
        return abs(length * quotes - (fact.window or 0)) <= length * quotes / 5
    calendar_days = (fact.end - fact.start).days if fact.start and fact.end else None
    return length == fact.window or (match["unit"] == "dias" and length == calendar_days)
