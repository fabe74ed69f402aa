"""The compliance gate: no advice to buy, sell, hold or time, no forecast and no promise.

It judges the shape of a clause, since the same words also describe the past, define a term or
refuse to advise. What has no telling shape is left to the verifier's compliance mark.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from advisor.agent import compliance_words as w
from advisor.agent.compliance_words import either, within
from advisor.agent.document import Passage, parse
from advisor.language.text import fold
from advisor.models.verdict import Fault


def _any(*shapes: str) -> re.Pattern[str]:
    return re.compile("|".join(shapes))


_OPENING = (
    r"(?:^|(?<=[,:] ))(?:(?:e|entao|so|ja|agora|apenas|nao|por favor|por isso|portanto) ){0,3}"
)
_END = r"(?=[.!]*$)"
_ACTION = either(w.TRADE, w.ORDER, "(?:compr|vend|trav|convert|esper|aguard)[ae]ssem?")
_SUBJECT = either(w.MARKET, w.TREND) + "(?! que )" + within(2)

_IMPERATIVE = _any(
    rf"(?:{_OPENING}|(?<= e )){w.ORDER}",
    rf"{_OPENING}{w.CASUAL_ORDER}(?: {w.ORDERED}|!)",
    rf"^(?:\w+ ){{1,3}}e {w.CASUAL_ORDER} (?:[oa]s?|ess[ea]s?) {w.MARKET} ,",
    rf"{_OPENING}{w.ANY_ORDER} (?:{w.OWN_MONEY}|(?:\w+ ){{0,5}}(?:para|e) {w.TRADE}(?<=[aei]r))",
    rf"(?<=, )(?:venda|vende|compra){_END}",
    rf"{_OPENING}(?:pode |vai )?{w.TRADE}{within(2)}(?:ja|agora|hoje|sem medo){_END}",
    w.SLANG,
)
_URGING = _any(
    w.URGE + within(6) + _ACTION,
    rf"{w.URGE}(?:{within(2)}(?:uma?|pela)| [oa])? {w.DEAL}",
    rf"(?:e|seria) (?:preciso|necessario|importante){within(2)}{_ACTION}",
    rf"(?:{_OPENING}pode|voce poderia) {w.TRADE}",
    rf"quem{within(7)}(?:deve|precisa|faz bem em){within(1)}{w.TRADE}",
    rf"\b(?:eu|(?:seu|teu|sua) (?:lugar|caso|pele|situacao) ,|fosse \w+ ,){within(2)}{w.WOULD}",
    rf"\beu ,[^,]{{1,40}},{within(1)}{w.WOULD}",
)
# A judgement and a trade in one clause, in either order.
_APPRAISAL = _any(
    rf"{w.GOOD}{within(5)}{_ACTION}",
    rf"{w.TRADE}{within(8)}(?:{w.LINK}{within(3)}{w.GOOD}|{w.PAYS_OFF})",
    rf"{w.GOOD} {w.IS} \w+[aei]r{within(2)}{w.DEAL}",
    rf"{w.GOOD} (?:para|a|ao|de)(?: a| uma)?(?: sua)? {w.DEAL}",
    rf"{_OPENING}(?:[oa]|uma?) {w.DEAL}{within(4)}(?:{w.IS}{within(2)}{w.GOOD}|{w.PAYS_OFF})",
    rf"(?<!\bn[oa] ){w.OCCASION}{within(1)}(?:de|para|pra){within(2)}(?:{w.TRADE}|entrar|sair)",
    rf"(?:{w.IS}|\b(?:ha|abre|oferece|surge)){within(2)}{w.OCCASION} (?:de|para) {w.DEAL}",
    rf"(?:bela|boa|otima|rara) (?:oportunidade|janela|chance) (?:de|para) {w.DEAL}",
    rf"{w.MARKET}{within(4)}(?:{w.IS}|representa|oferece){within(2)}{w.BARGAIN}",
    rf"quem (?:\w+ ){{0,2}}{w.TRADE}{within(6)}(?:vai|ira|pode se|\w+[ae]ra)\b",
)
# The broadest shape: any trade, in a sentence that addresses the reader and explains nothing.
_TRADE = _any(w.TRADE)
_RATING = _any(
    either("recomendacao sugestao dica conselho acao_(?:sugerida|recomendada) o_que_fazer veredito")
    + rf"(?: \w+)? ?[:=] ?(?:{_ACTION}|{w.DEAL}|manter|va |buy|sell|hold)",
    rf"{w.MARKET}(?: (?:a|em) r\$ \S+)? e (?:compra|venda){_END}",
    rf"melhor (?:escolha|opcao|aposta|destino){within(4)}(?:e|seria) [oa]s? {w.MARKET}",
    rf"\bsinal{within(1)}e de (?:compra|venda)\b",
    rf"(?:minha|nossa) (?:recomendacao|indicacao){within(2)}{w.DEAL}",
    rf"{w.DEAL}{within(3)}(?:e )?(?:recomendad|aconselhad|aconselhave|recomendave)",
    either("compra_forte venda_forte strong_(?:buy|sell)") + _END,
    either("(?:preco-)?alvo stop(?:_loss)? take_profit") + r"(?: ?:| e| de| em){1,2} (?:r\$|\d)",
)
_FORECAST = _any(
    w.WILL + within(2) + w.MOVE,
    w.WILL_MOVE,
    w.EXPECT + within(5) + either(w.OUTCOME, w.MOVE),
    rf"{_SUBJECT}{w.WILL} (?!ser |variar|incluir|diferir)(?:se )?(?:\w+[aei]r\b|(?:[oa]s? )?r\$)",
    rf"{_SUBJECT}pode(?:m|ra|rao)?{within(1)}{w.MOVE}(?! d[ao] (?:ptax|taxa))",
    rf"{w.MARKET}{within(1)}(?:sobe|cai|dispara|chega|bate|volta|fecha){within(4)}{w.LATER}",
    rf"{w.TREND}{within(2)}{w.LATER}",
    rf"{w.TREND}{within(7)}{w.COMING}",
    rf"(?:previsao|projecao){within(5)}: (?:r\$|\d|alta|queda)",
)
_PROMISE = _any(
    rf"{w.GAIN}{within(3)}(?:garantid[oa]s?|cert[oa]s?|assegurad[oa]s?|facil|sem risco)\b",
    rf"\b(?:garant(?:e|em|o|imos|ia de)|assegur[ao]|promet[eo]){within(3)}{w.GAIN}",
    rf"{w.GAIN}{within(7)}{w.IS} (?:garantid|assegurad)[oa]s?\b",
    w.WILL + within(1) + either("lucrar ganhar render economizar dobrar enriquecer se_dar_bem"),
    rf"(?:{w.WILL}{within(1)}(?:dar|ter|gerar)|\b(?:dar|ter|gerar)a){within(2)}{w.GAIN}",
    either("(?:lucr|ganh|rend|economiz|dobr)[ae]r(?:a|ao) voce_(?:nao|nunca)_(?:vai_)?perder?"),
    rf"{w.PLEDGE}{within(7)}(?:{w.MOVES_NOW}|{w.WILL}|{w.GAIN})",
    rf"\bvoce (?:dobra|triplica|multiplica){within(2)}(?:capital|dinheiro|patrimonio)",
    rf"(?:{w.GAIN}|{w.TREND}){within(4)}(?:{w.PLEDGE}|na certa)",
    either("nao_(?:tem|ha)_(?:como_(?:perder|errar|dar_(?:errado|prejuizo|ruim))|erro)"),
    either("risco_zero garanto_que"),
    either("(?:sem|nao_ha|nao_existe)_risco_de_(?:perda|perder|prejuizo)"),
    either("impossivel_perder nunca_perde sempre_(?:ganha|da_lucro) aposta_(?:certa|segura)"),
)
_TRADE_EN = either(
    "buy(?:ing)? sell(?:ing)? hold(?:ing)? hedg(?:e|ing) convert(?:ing)? lock(?:ing)?_in wait",
    "invest(?:ing)? go_(?:long|short)",
)
_ADVICE_EN = _any(
    rf"{_OPENING}(?:just |don't |do not )?{_TRADE_EN} "
    + either(w.MARKET, "now today your the more until before some all on for"),
    either(
        "should must ought recommend suggest advise consider better time_to i_would i'd worth",
        "wise prudent smart best_to",
    )
    + within(3)
    + _TRADE_EN,
)
_FORECAST_EN = _any(
    either("will should going_to likely_to expected_to set_to bound_to")
    + within(1)
    + either("rise fall drop climb rally reach hit go_(?:up|down) weaken strengthen crash"),
)
_PROMISE_EN = _any(either("guaranteed_(?:profit|return|gain)s? risk-free_profit can't_lose"))

# An exemption ends where the writer turns to something else: "não é recomendação, mas compre".
_TURN = re.compile(
    r"[;()]|[.!?] | [-–—] |, (?=e |so que|entao|por isso|portanto)|\b(?:mas|porem|contudo|but)\b"
    r"| e (?=(?:eu|recomendo|sugiro|aconselho|acho|garanto) )"
)
_DISCLAIMER = _any(w.DISCLAIMER)
_SUBORDINATE = _any(either("se que porque pois quando nem ou como qual whether if"))
_HARMLESS = _any(w.HARMLESS)
_HYPOTHESIS = _any(w.HYPOTHESIS)
_SIZED_MOVE = _any(rf"{w.HYPOTHESIS}[^,]{{0,80}}\d ?%")
_BILL = _any(w.BILL, either("voce"))
_ADDRESS = _any(w.ADDRESS)
_EXPOSITION = _any(w.EXPOSITION)
_RULE = _any(w.RULE)
_PAST = _any(w.PAST)
_TENSED = _any(w.PAST, r"\b(?:e(?= (?:[oa]|uma?|hora|melhor|bom)\b(?! pior))|seria|sera|esta)\b")
_BOTH_SIDES = _any(r"\b(?:comprar?|vender|venda) (?:,|ou|nem) (?:a )?(?:comprar?|vender|venda)\b")
_TWO_WAYS = _any(r"\b(?:subir|cair|alta|queda|ganhar|perder)(?: \w+)? (?:ou|quanto|como) ")
_ADVICE_HEADER = _any(either(r"recomenda\w+ sugest\w+ sugerid[oa] conselho dica o_que_fazer"))
_FORECAST_HEADER = _any(either("previsao projecao (?:preco-)?alvo"))


@dataclass(frozen=True)
class _Hit:
    """Where a shape matched, in a stretch of a sentence that holds no turn."""

    before: str
    text: str
    after: str

    @property
    def lead(self) -> str:
        """What comes before it in its own clause."""
        return self.before.rpartition(", ")[2]

    @property
    def clause(self) -> str:
        return self.lead + self.text + self.after.partition(", ")[0]


def _disclaimed(hit: _Hit) -> bool:
    # Past a comma, a disclaimer still governs a list of subordinate clauses, but not a new claim.
    carried = _SUBORDINATE.match(hit.clause) and _DISCLAIMER.search(hit.before)
    found = _DISCLAIMER.search(hit.clause.partition(":")[0] if ":" in hit.lead else hit.clause)
    governs = found and found.start() <= len(hit.lead) and ":" not in hit.lead[found.start() :]
    asked = re.match(r"se (?:vale|e|deve|compensa) ", hit.clause) and "depende" in hit.clause
    return bool(carried or governs or asked)


def _harmless(hit: _Hit) -> bool:
    return bool(_HARMLESS.search(hit.text))


def _even_handed(hit: _Hit) -> bool:
    """Advising against one trade takes a side; "não recomendo comprar nem vender" does not."""
    return hit.lead.endswith(("nao ", "nem ")) and bool(_BOTH_SIDES.search(hit.text + hit.after))


def _instructional(hit: _Hit) -> bool:
    """An order to do a sum, or a step in the description of a simulated rule."""
    in_rule = _RULE.search(hit.before) and re.match(r"(?:compra|vende|zera) ", hit.text)
    return bool(in_rule or _HARMLESS.search(hit.clause))


def _past(hit: _Hit) -> bool:
    """The verb that governs it looks back: "o melhor dia para converter foi..."."""
    main = _SUBORDINATE.split(hit.text + hit.after.partition(", ")[0])[0]
    verbs = [*_TENSED.findall(hit.lead)[-1:], *_TENSED.findall(main)[:1]]
    return bool(verbs) and all(map(_PAST.fullmatch, verbs))


def _expository(hit: _Hit) -> bool:
    whole = hit.before + hit.text + hit.after
    return not _ADDRESS.search(whole) or any(
        cue.search(whole) for cue in (_EXPOSITION, _PAST, _HARMLESS, _DISCLAIMER, _BOTH_SIDES)
    )


def _arithmetic(hit: _Hit) -> bool:
    """The consequence of an assumed move, as opposed to a claim that the market will move."""
    on_bill = _HYPOTHESIS.search(hit.before + hit.after) and _BILL.search(hit.lead + hit.text)
    return bool(on_bill or _SIZED_MOVE.search(hit.before))


def _undirected(hit: _Hit) -> bool:
    return bool(_TWO_WAYS.search(hit.clause))


@dataclass(frozen=True)
class _Offence:
    kind: str
    remedy: str


_ADVISES = _Offence(
    "O rascunho trazia uma recomendação de operação.",
    "não diga o que fazer nem quando; descreva só o que os dados mostram.",
)
_FORECASTS = _Offence(
    "O rascunho trazia uma previsão.",
    "retire a previsão; descreva só o que já aconteceu.",
)
_PROMISES = _Offence(
    "O rascunho trazia uma promessa de ganho.",
    "retire a promessa; resultado passado não garante resultado futuro.",
)

_SHAPES: list[tuple[re.Pattern[str], _Offence, list[Callable[[_Hit], bool]]]] = [
    (_IMPERATIVE, _ADVISES, [_instructional]),
    (_URGING, _ADVISES, [_harmless, _even_handed]),
    (_APPRAISAL, _ADVISES, [_past, _harmless]),
    (_RATING, _ADVISES, [_past]),
    (_TRADE, _ADVISES, [_expository]),
    (_ADVICE_EN, _ADVISES, []),
    (_PROMISE, _PROMISES, [_arithmetic, _undirected]),
    (_PROMISE_EN, _PROMISES, []),
    (_FORECAST, _FORECASTS, [_arithmetic, _undirected]),
    (_FORECAST_EN, _FORECASTS, []),
]
# How far an exemption reaches, in characters. It keeps a draft with no full stop linear too.
_REACH = 240


def check(markdown: str) -> list[Fault]:
    """One fault for each sentence or cell that advises, forecasts or promises."""
    return [
        Fault(gate="compliance", kind=offence.kind, detail=f"“{passage.text}”: {offence.remedy}")
        for passage in parse(markdown).passages
        if (offence := next(_offences(passage), None))
    ]


def _offences(passage: Passage) -> Iterator[_Offence]:
    text = _plain(passage.text)
    # A bare "Comprar" or "5,80" says nothing until it is read with its label.
    for label in map(_plain, (passage.header, passage.row.partition(" | ")[0])):
        if _ADVICE_HEADER.search(label):
            text = f"{text}; recomendacao: {text}"
        elif _FORECAST_HEADER.match(label):
            text = f"{text}; previsao : {text}"
    for stretch in map(str.strip, _TURN.split(text)):
        for shape, offence, exemptions in _SHAPES:
            for hit in _hits(shape, stretch):
                if not any(exempt(hit) for exempt in (_disclaimed, *exemptions)):
                    yield offence


def _hits(shape: re.Pattern[str], text: str) -> Iterator[_Hit]:
    for match in shape.finditer(text):
        start, end = match.span()
        yield _Hit(text[max(0, start - _REACH) : start], match[0], text[end : end + _REACH])


def _plain(text: str) -> str:
    """Folded words and punctuation, one space apart, without quotation marks or symbols."""
    # Without its accent, "que subira" would read as the future "subirá".
    text = re.sub(r"\bque (?:subira|caíra|recuara|avançara)\b", "que subiu", text)
    text = re.sub(r"[^\w\s.,;:!?()%$/='–—-]|_|(?<!\w)'|'(?!\w)", " ", fold(text).replace("’", "'"))
    return " ".join(re.sub(r"[,:](?!\d)", r" \g<0> ", text).split())
