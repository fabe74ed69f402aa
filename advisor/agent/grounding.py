"""The grounding gate: every figure, reference and link in a draft comes from a fact.

It reads the rendered text, so a figure that code printed is checked like one that a model typed.
"""

import re

from advisor.agent.claims import Claim, find_claims
from advisor.agent.contradictions import contradiction, credits_unused_source
from advisor.agent.document import Passage, parse
from advisor.agent.matching import shows
from advisor.agent.rendering import Rendered
from advisor.language.printing import day, fact_text
from advisor.language.text import fold
from advisor.models.answer import Source
from advisor.models.fact import Fact
from advisor.models.run import Brief
from advisor.models.verdict import Fault

MAX_FAULTS = 20

_ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>)\]]*[^\s<>)\].,;:]|\b[\w-]+\.(?:com|net|org|gov|io|br)\b[\w./-]*\w"
    r"|\b[\w-]+\.(?:com|net|org|gov|io|br)\b"
)
_BROKEN_REFERENCE = re.compile(r"\{\{[^{}\n]{0,80}\}?\}?|\}\}|\{?\bs\d+\.[a-z]\w+\}?|\[\^?\d+\]")
_QUOTATION = re.compile(r"[“\"«]([^“”\"«»]+)[”\"»]")
_ATTRIBUTION = re.compile(
    r"\b(?:pergunt|voce|mencion|cit(?:ad|ou|a\b)|inform(?:ad|ou)|pedid|premissa)"
)


def check(
    rendered: Rendered, brief: Brief, sources: list[Source]
) -> tuple[dict[str, Fact], list[Fault]]:
    """The facts that the text shows, each as it is written there, and the faults."""
    document, facts = parse(rendered.markdown), brief.facts
    faults = [
        _fault("uma referência inexistente", f"{name} não é um fato. Use só os ids da lista.")
        for name in _BROKEN_REFERENCE.findall(rendered.markdown)
    ]
    allowed = {source.url for source in sources}
    visible = " ".join(passage.text for passage in document.passages)
    faults += [
        _fault("um link que não é de uma fonte", f"Retire o link {link}.")
        for link in [*document.links, *_ADDRESS.findall(f"{rendered.markdown} {visible}")]
        if link not in allowed
    ]
    if document.has_markup:
        faults.append(_fault("HTML ou imagem", "Use só Markdown, sem HTML nem imagens."))

    # Where two facts have one value, the figure is the cited one's.
    facts = sorted(facts, key=lambda fact: fact.id not in rendered.cited)
    methods = " ".join(f"{fact.label} {fact.method}" for fact in facts)
    parameters = {float(number) for number in re.findall(r"(?<![\d/])\d{1,3}(?![\d/º])", methods)}
    shown: dict[str, Fact] = {}
    for passage in document.passages:
        if credits_unused_source(fold(passage.text), [source.name for source in sources]):
            faults.append(_fault("uma fonte que não foi usada", f"“{passage.text}”: fonte errada."))
        if (
            any(c.isnumeric() and not c.isascii() for c in fold(passage.text))
            or "⁄" in passage.text
        ):
            faults.append(_fault("um número ilegível", f"“{passage.text}”: use algarismos comuns."))
        for claim in find_claims(passage, brief.request.as_of, parameters):
            offset = len(claim.text) - len(passage.text)
            start, end = claim.figure.start - offset, claim.figure.end - offset
            if _is_quoted(passage, start, brief.user_text):
                continue
            written = passage.text[start:end]
            verdicts = [(f, contradiction(claim, f)) for f in facts if shows(claim, f)]
            if fact := next((fact for fact, wrong in verdicts if not wrong), None):
                shown.setdefault(fact.id, fact.model_copy(update={"text": written}))
            else:
                faults.append(_figure_fault(passage, written, claim, verdicts, facts))
    return shown, list(dict.fromkeys(faults))[:MAX_FAULTS]


def _is_quoted(passage: Passage, position: int, user_text: str) -> bool:
    """Inside a verbatim quotation of the user that is attributed to them."""
    for quotation in _QUOTATION.finditer(passage.text):
        if quotation.start() < position < quotation.end():
            words = re.escape(fold(quotation[1]).strip(" .,?!"))
            verbatim = re.search(
                rf"(?<![\w,.]){words}(?!\w|[,.]\d)", " ".join(fold(user_text).split())
            )
            return bool(verbatim and _ATTRIBUTION.search(fold(_QUOTATION.sub("", passage.text))))
    return False


def _figure_fault(
    passage: Passage,
    written: str,
    claim: Claim,
    verdicts: list[tuple[Fact, str | None]],
    facts: list[Fact],
) -> Fault:
    where = f"Em “{passage.text}”" + (f" (coluna “{passage.header}”)" if passage.header else "")
    if verdicts:
        fact, wrong = verdicts[0]
        kind = "um número em contradição com o fato"
        return _fault(kind, f"{where}, para {written}, {wrong}. O fato é {describe(fact)}.")
    detail = f"{where}, {written} não é o valor de nenhum fato. Cite um fato ou retire o número."
    value = claim.figure.readings[0].value if claim.figure.readings else 0

    def distance(fact: Fact) -> tuple[bool, bool, float]:
        other_unit = claim.figure.unit not in (None, fact.unit)
        return other_unit, bool(contradiction(claim, fact)), abs(abs(fact.value) - value)

    if nearest := sorted(facts, key=distance)[:3]:
        detail += f" Os mais próximos: {'; '.join(map(describe, nearest))}."
    return _fault("um número que não vem dos dados", detail)


def describe(fact: Fact) -> str:
    dates = " a ".join(day(end) for end in dict.fromkeys([fact.start, fact.end]) if end)
    about = ", ".join(filter(None, [fact.label, fact.asset, dates, f"fonte {fact.source}"]))
    return f"{{{{{fact.id}}}}} = {fact_text(fact, 'worded')} ({about})"


def _fault(kind: str, detail: str) -> Fault:
    return Fault(gate="grounding", kind=f"O rascunho trazia {kind}.", detail=detail)
