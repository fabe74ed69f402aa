"""Whether the words beside a figure move the right asset the right way."""

import re
from functools import lru_cache

from advisor.agent.claims import Claim, Found, affirmed, preceded_by
from advisor.agent.matching import HEDGE, is_rate, shows
from advisor.analytics.series import change
from advisor.language.currencies import CODES, PAIR, find_currencies
from advisor.language.directions import DIRECTION, NEUTRAL
from advisor.language.figures import find_figures
from advisor.models.fact import PERCENT, POINTS, USER, Fact

_SIGNS = {"up": 1, "down": -1}
_MOVE = f"(?:{DIRECTION.pattern})"
_CURRENCY_CODE = re.compile(r"[A-Z]{3,}")
# "5,78 reais" is a unit and "ganho real" an adjective; neither is what moved.
_NOT_A_SUBJECT = re.compile(
    r"(?:\d\d|[02-9]|mil|\(|milhoes de) ?$|(?:cao|valor|ganho|impacto|efeito|queda|alta) $"
)
_THAN = re.compile(r"\bque (?:[oa] )?(?:d?[oa] )?$")
_MOVE_FOLLOWS = re.compile(
    rf" (?:de |em )?(?:{_MOVE}|(?P<above>acima|a mais|maior)|abaixo|a menos|menor)"
)
_DEARER = re.compile(r" mais (?:car|barat)")
_GREW = re.compile(r"\b(?:subiu|aumentou|cresceu|encareceu|caiu|diminuiu)(?: em)? $")
# One side's loss on an amount is the other side's gain.
_GAIN_OR_LOSS = re.compile(r"\b(?:perd|prejuizo|ganh|lucr)")
_BEATS = re.compile(
    r"\b(?:superou|(?:subiu|avancou|valorizou) mais|ficou a frente"
    r"|(?P<trails>(?:subiu|avancou|valorizou) menos|ficou(?= .{0,30}\batras)))\b"
)
_MOVE_DENIED = re.compile(rf"\bnao (?:se )?{_MOVE} $")
_MOVED_BY = re.compile(rf"{_MOVE}(?P<of> de)? $")
_MOVED_TO = re.compile(rf"{_MOVE}(?: \w+mente)? (?:para|a|ate) $")
_DESTINATION = re.compile(r".{0,70}?\b(?:para|a|ate)\b")
_SAME_VERB = re.compile(r"(?:e|contra|ante)(?: [oa] \w+,?| mais| outros)? ")
_ASIDE = re.compile(r"\b(?:apesar d\w+|embora|mesmo com|apos|depois d\w+)(?: [\w-]+){0,3} $")
_NEW_CLAUSE = re.compile(r";|\b(?:mas|porem|enquanto|e)\b(?! \d)")
_OWN_MOVE = re.compile(rf" (?:se )?{_MOVE}(?: frente ao \w+)?(?:[:,]| e ) ?(?:com )?o ")
_CALLED_NEGATIVE = re.compile(r"(?<!nao foi )\bnegativ[oa],? (?:de |em |\()?$")
_PAST_TENSE = re.compile(r"(?:iu|ou|eu|ram) $")
_SUPPOSED = re.compile(r"\b(?:se [oa]\b|caso|hipot|supo|cenario|simul|voce|inform|pergunt)")
_ORIGIN = re.compile(rf"(?:{_MOVE}(?: \w+mente)?,? )?\bde $")
_TO = re.compile(r"para (?:\w+ de )?")


def wrong_movement(claim: Claim, fact: Fact) -> str | None:
    named, codes = subjects(claim), _CURRENCY_CODE.findall(fact.asset or "")
    # A fact about two pairs, such as a correlation, must be of both that are named.
    needed = min(len(named), 2 if len(codes) > 2 else 1)
    if codes and len(named & set(codes)) < needed:
        return "o ativo é outro"
    if fact.kind == "level":
        return _wrong_level(claim, fact)
    true_sign = _sign(fact.value)
    if len(codes) == 2 and named and codes[0] not in named:
        # The price's own currency moves the other way, and by another percentage.
        if fact.unit != PERCENT:
            return None
        if not _shows_inverse(claim, fact):
            return "essa é a variação do par, não a do seu inverso"
        true_sign = -true_sign
    elif len(codes) == 2 and fact.measure == "change" and _moves_along(claim, codes[1], true_sign):
        return "as duas moedas de um par andam em sentidos opostos"
    is_one_sided = fact.is_money and fact.measure == "other" and _GAIN_OR_LOSS.search(claim.lead)
    said = {claim.figure.sign, 0 if is_one_sided else _direction(claim)} - {0}
    if true_sign and -true_sign in said:
        return "o sentido está trocado"
    if true_sign < 0 and not said and _reads_as_a_rise(claim):
        return "falta dizer que é uma queda"
    return None


def wrong_leader(claim: Claim, fact: Fact, facts: list[Fact]) -> str | None:
    """Whether "o euro superou o dólar em 7 p.p." puts the one that rose less first."""
    beats = _BEATS.search(claim.text)
    named = [
        found.name
        for found in _currencies(claim.text)
        if beats and found.end <= beats.start() < claim.figure.start
    ]
    changes = {
        other.asset: other.value
        for other in facts
        if (other.measure, other.unit) == ("change", PERCENT)
        and other.asset in (fact.asset or "").split(" × ")
    }
    if fact.unit != POINTS or not named or len(changes) != 2 or "Variação" not in fact.label:
        return None
    leader = max(changes, key=changes.__getitem__) or ""
    is_said_to_lead = not (beats and beats["trails"])
    return (
        None
        if leader.startswith(named[-1]) == is_said_to_lead
        else "quem ficou à frente foi o outro ativo"
    )


def supposition_as_fact(claim: Claim, fact: Fact) -> str | None:
    """Whether a change that the user only supposed is told as history."""
    is_history = _MOVED_BY.search(claim.lead) and _PAST_TENSE.search(claim.lead)
    if fact.kind == "change" and is_history and not _SUPPOSED.search(claim.text):
        return "essa variação é uma hipótese do usuário"
    return None


def wrong_arrival(claim: Claim, fact: Fact, facts: list[Fact]) -> str | None:
    """Whether "caiu para" names a level that the facts show only rising to."""
    moved = preceded_by(_MOVED_TO, claim.text, claim.figure.start)
    if not moved or fact.kind != "level" or not _is_about_base(claim, fact):
        return None
    said = affirmed(DIRECTION, claim.text)
    if not any(word.start == moved.start() for word in said):
        return None
    measure = {"quote": "change", "volatility": "volatility"}.get(fact.measure)
    peers = [other for other in facts if other.asset == fact.asset]
    ways = {
        _sign(other.value)
        for other in peers
        if (other.kind, other.measure, other.end) == ("change", measure, fact.end)
    }
    # A year's close may be up on the year and down from its peak.
    from_extreme = fact.measure == "quote" and any(o.measure in ("max", "min") for o in peers)
    is_wrong = ways == {-_SIGNS[moved.lastgroup or ""]} and not from_extreme
    return "o sentido está trocado" if is_wrong else None


def wrong_path(origin: Claim, first: Fact, claim: Claim, fact: Fact) -> str | None:
    """Whether "de X para Y" runs back in time, or against its verb."""
    start = preceded_by(_ORIGIN, origin.text, origin.figure.start)
    alike = (first.kind, first.asset, first.unit) == ("level", fact.asset, fact.unit)
    if not (start and alike and _TO.fullmatch(claim.lead)):
        return None
    in_sequence = first.measure == fact.measure and first.end and fact.end
    if in_sequence and str(first.end) > str(fact.end):
        return "o valor inicial e o final estão trocados"
    is_affirmed = any(word.start == start.start() for word in affirmed(DIRECTION, claim.text))
    said = _SIGNS.get(start.lastgroup or "", 0) if is_affirmed else 0
    if said * (fact.value - first.value) < 0 and _is_about_base(origin, first):
        return "o sentido está trocado"
    return None


def off_topic(fact: Fact, topic: set[str]) -> str | None:
    """Whether the figure is of an asset other than those that its section has named."""
    codes = set(_CURRENCY_CODE.findall(fact.asset or "")) & set(CODES)
    is_off = codes and topic and not codes & topic
    return "o trecho fala de outro ativo" if is_off else None


def currencies_named(text: str) -> set[str]:
    """Less the real, which is in most pairs and so tells none apart."""
    pairs = {pair["base"].upper() for pair in PAIR.finditer(text)}
    names = find_currencies(PAIR.sub("", text))
    units = {str(figure.unit) for figure in find_figures(text) if figure.unit in CODES}
    return pairs | ({mention.code for mention in names} | units) - {"BRL"}


def subjects(claim: Claim) -> set[str]:
    """The currencies that the figure may be about."""
    named = _currencies(claim.text)
    own = claim.own(named)
    if not own:
        # In "o euro subiu menos que o dólar: 20% contra 27%", either may be meant.
        own = [f for f in named + _compared(claim.text) if f.start < claim.figure.start]
    # In "o dólar subiu e o real caiu 3%", the figure is the last verb's.
    verbs = [m.end() for m in DIRECTION.finditer(claim.text, claim.start, claim.figure.start)]
    if len(verbs) > 1 and not claim.is_respective:
        own = [found for found in own if verbs[-2] < found.start < verbs[-1]] or own
    return {found.name for found in own}


@lru_cache(maxsize=8)
def _currencies(text: str) -> tuple[Found, ...]:
    pairs = [Found(*pair.span(), pair["base"].upper()) for pair in PAIR.finditer(text)]
    names = [
        Found(mention.start, mention.end, mention.code)
        for mention in find_currencies(text)
        if not mention.is_counterpart
        and not preceded_by(_NOT_A_SUBJECT, text, mention.start)
        and not any(pair.start <= mention.start < pair.end for pair in pairs)
    ]
    return tuple(sorted(pairs + names))


@lru_cache(maxsize=8)
def _compared(text: str) -> tuple[Found, ...]:
    mentions = (m for m in find_currencies(text) if preceded_by(_THAN, text, m.start))
    return tuple(Found(mention.start, mention.end, mention.code) for mention in mentions)


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)


def _is_about_base(claim: Claim, fact: Fact) -> bool:
    """False for "o real caiu para R$ 6,18 por dólar", where a fall is a higher price."""
    return fact.measure == "volatility" or subjects(claim) <= {(fact.asset or "")[:3]}


def _shows_inverse(claim: Claim, fact: Fact) -> bool:
    is_invertible = fact.measure == "change" and fact.value > -100
    return is_invertible and shows(claim, fact, change(100 + fact.value, 100))


def _moves_along(claim: Claim, counterpart: str, true_sign: int) -> bool:
    """As in "o real subiu: o dólar avançou 1%"."""
    named = (found for found in claim.own(_currencies(claim.text)) if found.name == counterpart)
    moves = (_OWN_MOVE.match(claim.text, found.end) for found in named)
    return any(move and _SIGNS[move.lastgroup or ""] == true_sign for move in moves)


def _reads_as_a_rise(claim: Claim) -> bool:
    """A bare figure in a table, or after "variação de", with no direction anywhere."""
    is_zero = not any(reading.value for reading in claim.figure.readings)
    is_a_size = preceded_by(HEDGE, claim.text, claim.figure.start)
    if is_zero or is_a_size or DIRECTION.search(claim.text) or "drawdown" in claim.text:
        return False
    return claim.in_table or bool(NEUTRAL.search(claim.lead))


def _wrong_level(claim: Claim, fact: Fact) -> str | None:
    figure = claim.figure
    called_negative = _CALLED_NEGATIVE.search(claim.lead) and not fact.unit
    if (-1 if called_negative else figure.sign) * fact.value < 0:
        return "o sinal está errado"
    is_zero = not any(reading.value for reading in figure.readings)
    says_negative = figure.sign or "negativ" in claim.lead + claim.trail or _direction(claim) < 0
    if fact.value < 0 and not (says_negative or is_zero):
        return "falta o sinal de menos"
    if fact.is_money and fact.end and (_DEARER.match(claim.trail) or _GREW.search(claim.lead)):
        return "esse valor é um nível, não uma variação"
    moved = _MOVED_BY.search(claim.lead)
    if not moved:
        return None
    # "Subiu de 11% para 28%" gives two levels, and so may "uma baixa de R$ 4,87".
    is_origin = moved["of"] and (is_rate(fact) or _DESTINATION.match(claim.text, figure.end))
    is_computed_percent = fact.unit == PERCENT and fact.source != USER
    if (is_rate(fact) or is_computed_percent) and not is_origin:
        return "esse valor é um nível, não uma variação"
    return None


def _direction(claim: Claim) -> int:
    """+1 or −1 if the words say so, else 0."""
    if after := _MOVE_FOLLOWS.match(claim.trail):
        return 1 if after["up"] or after["above"] else -1
    stated = affirmed(DIRECTION, claim.text)
    if claim.in_table or claim.is_respective:
        own = {word.name for word in claim.own(stated)}
        return _SIGNS[own.pop()] if len(own) == 1 else 0
    if denied := _MOVE_DENIED.search(claim.lead):
        return -_SIGNS[denied.lastgroup or ""]
    earlier = [word for word in stated if word.end <= claim.figure.start]
    return _SIGNS[earlier[-1].name] if earlier and _reaches(earlier[-1], claim) else 0


def _reaches(word: Found, claim: Claim) -> bool:
    """A word reaches across "subiu, em 2024, 27%" and "subiu 1% antes e 2% depois", no further."""
    if word.start < claim.start:
        return not claim.figure.sign and bool(_SAME_VERB.fullmatch(claim.lead))
    gap = claim.text[word.end : claim.figure.start]
    is_aside = "," in gap and preceded_by(_ASIDE, claim.text, word.start)
    starts_afresh = ("," in gap or ":" in gap) and (claim.figure.sign or NEUTRAL.search(gap))
    return not (is_aside or starts_afresh or _NEW_CLAUSE.search(gap))
