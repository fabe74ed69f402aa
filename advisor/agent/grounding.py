"""The grounding gate: every figure, reference and link in a draft comes from a fact.

It reads the rendered text, so a figure that code printed is checked like one that a model typed.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from advisor.agent.claims import Claim, find_claims
from advisor.agent.contradictions import contradiction
from advisor.agent.document import Document, Passage, parse
from advisor.agent.label_checks import credits_unused_source
from advisor.agent.matching import shows
from advisor.agent.movement_checks import currencies_named, off_topic, wrong_path
from advisor.agent.rendering import CITED_ARTICLE, Rendered
from advisor.language.printing import fact_dates, fact_text
from advisor.language.text import fold
from advisor.models.answer import Mention, Source
from advisor.models.fact import Fact
from advisor.models.run import Brief
from advisor.models.verdict import Fault

CONTEXT = 24
MAX_FAULTS = 20
MAX_SENTENCE = 1000
"""In characters. Each figure is read against its whole sentence, so this bounds the time."""

_ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>)\]]*[^\s<>)\].,;:]"
    r"|(?<![\w-])[\w-]+\.(?:com|net|org|gov|io|br)\b(?:[\w./-]*\w)?"
)
_BROKEN_REFERENCE = re.compile(r"\{\{[^{}\n]{0,80}\}?\}?|\}\}|\{?\bs\d+\.[a-z]\w+\}?|\[\^?\d+\]")
_PARAMETER = re.compile(r"(?<![\d/])\d{1,3}(?![\d/º])")
_WORD = re.compile(r"\w+")
_CITED = fold(CITED_ARTICLE)
_QUOTATION = re.compile(r"[“\"«]([^“”\"«»]+)[”\"»]")
_ATTRIBUTION = re.compile(
    r"\b(?:pergunt|voce|mencion|cit(?:ad|ou|a\b)|inform(?:ad|ou)|pedid|premissa)"
)


def check(
    rendered: Rendered, brief: Brief, sources: list[Source]
) -> tuple[list[Mention], list[Fault]]:
    """Where the text shows each fact, and the faults."""
    document = parse(rendered.own_words)
    reader = _Reader(rendered, brief, sources)
    faults = chain(
        _markup_faults(rendered.own_words, document, sources),
        chain.from_iterable(map(reader.faults, document.passages)),
    )
    return reader.mentions, list(dict.fromkeys(islice(faults, MAX_FAULTS)))


def describe(fact: Fact) -> str:
    about = ", ".join(
        filter(None, [fact.label, fact.asset, fact_dates(fact), f"fonte {fact.source}"])
    )
    return f"{{{{{fact.id}}}}} = {fact_text(fact, 'worded')} ({about})"


def _markup_faults(markdown: str, document: Document, sources: list[Source]) -> Iterator[Fault]:
    for name in dict.fromkeys(_BROKEN_REFERENCE.findall(markdown)):
        yield _fault("uma referência inexistente", f"{name} não é um fato. Use só os ids da lista.")
    visible = " ".join(passage.text for passage in document.passages)
    allowed = {source.url for source in sources}
    for link in dict.fromkeys([*document.links, *_ADDRESS.findall(f"{markdown} {visible}")]):
        if link not in allowed:
            yield _fault("um link que não é de uma fonte", f"Retire o link {link}.")
    if document.has_markup:
        yield _fault("HTML ou imagem", "Use só Markdown simples, sem HTML nem imagens.")


class _Reader:
    """Reads passages against the facts, and keeps those that it finds shown."""

    def __init__(self, rendered: Rendered, brief: Brief, sources: list[Source]) -> None:
        self.unmet = list(rendered.order)
        self.facts = sorted(brief.facts, key=lambda fact: fact.id not in rendered.cited)
        methods = " ".join(f"{fact.label} {fact.method}" for fact in self.facts)
        self.parameters = set(map(float, _PARAMETER.findall(methods)))
        self.parameters |= {fact.window for fact in self.facts if fact.window}
        labels = [_WORD.findall(fold(fact.label)) for fact in self.facts if fact.generated]
        self.label_pairs = {pair for label in labels for pair in pairwise(label)}
        self.today = brief.request.as_of
        self.user_text = " ".join(fold(brief.user_text).split())
        self.articles = rendered.articles
        self.sources = [source.name for source in sources if source.kind == "prices"]
        self.topic: set[str] = set()
        self.mentions: list[Mention] = []

    def faults(self, passage: Passage) -> Iterator[Fault]:
        if len(passage.row + passage.header + passage.text) > MAX_SENTENCE:
            detail = f"“{passage.text[:80]}…” passa de {MAX_SENTENCE} caracteres. Divida o trecho."
            yield _fault("uma frase longa demais", detail)
            return
        text = fold(passage.text)
        if passage.is_heading:
            self.topic.clear()
        self.topic |= currencies_named(f"{fold(passage.row)} | {text}")
        if credits_unused_source(text, self.sources):
            detail = f"Em “{passage.text}”, a fonte é outra: {', '.join(self.sources)}."
            yield _fault("uma fonte que não foi usada", detail)
        if any(map(_is_odd_numeral, passage.text)):
            yield _fault("um número ilegível", f"“{passage.text}”: use algarismos comuns.")
        yield from self._figure_faults(passage)

    def _figure_faults(self, passage: Passage) -> Iterator[Fault]:
        previous: tuple[Claim, Fact] | None = None
        for claim in find_claims(passage, self.today, self.parameters):
            offset = len(claim.text) - len(passage.text)
            start, end = claim.figure.start - offset, claim.figure.end - offset
            if self._is_quoted(passage.text, start) or self._is_of_a_label(claim):
                continue
            written = passage.text[start:end]
            verdicts = [
                (fact, self._wrong(claim, fact, previous))
                for fact in self.facts
                if shows(claim, fact)
            ]
            fact = self._meant([fact for fact, wrong in verdicts if not wrong])
            previous = (claim, fact) if fact else None
            if fact:
                before = passage.text[:start].rpartition(CITED_ARTICLE)[2][-CONTEXT:]
                after = passage.text[end:].partition(CITED_ARTICLE)[0][:CONTEXT]
                self.mentions.append(
                    Mention(fact_id=fact.id, before=before, text=written, after=after)
                )
            else:
                yield self._figure_fault(passage, written, claim, verdicts)

    def _meant(self, fitting: list[Fact]) -> Fact | None:
        """Where two facts have one value, the figure is that of the next reference to either."""
        by_id = {fact.id: fact for fact in fitting}
        if id := next((id for id in self.unmet if id in by_id), None):
            self.unmet.remove(id)
            return by_id[id]
        return next(iter(fitting), None)

    def _wrong(self, claim: Claim, fact: Fact, previous: tuple[Claim, Fact] | None) -> str | None:
        wrong = contradiction(claim, fact, self.facts) or off_topic(fact, self.topic)
        return wrong or (wrong_path(*previous, claim, fact) if previous else None)

    def _is_of_a_label(self, claim: Claim) -> bool:
        """A whole number beside the word that it has in code's label: "percentil 95"."""
        number = claim.text[claim.figure.start : claim.figure.end]
        if not (self.label_pairs and number.isdigit()):
            return False
        before = _WORD.findall(claim.text[: claim.figure.start])[-1:]
        after = _WORD.findall(claim.text[claim.figure.end :])[:1]
        pairs = [(word, number) for word in before if len(word) > 3]
        pairs += [(number, word) for word in after if len(word) > 3]
        return not self.label_pairs.isdisjoint(pairs)

    def _is_quoted(self, text: str, position: int) -> bool:
        """Inside a verbatim, attributed quotation of the user or of a cited article."""
        around = fold(_QUOTATION.sub("", text))
        originals = [self.user_text] * bool(_ATTRIBUTION.search(around.replace(_CITED, "")))
        originals += [
            " ".join(fold(f"{article.title} {article.summary or ''}").split())
            for article in self.articles
            if _CITED in around or fold(article.source) in around
        ]
        for quotation in _QUOTATION.finditer(text):
            if quotation.start() < position < quotation.end():
                quoted = re.escape(fold(quotation[1]).strip(" .,?!"))
                verbatim = re.compile(rf"(?<![\w,.]){quoted}(?!\w|[,.]\d)")
                return any(map(verbatim.search, originals))
        return False

    def _figure_fault(
        self, passage: Passage, written: str, claim: Claim, verdicts: list[tuple[Fact, str | None]]
    ) -> Fault:
        where = f"Em “{passage.text}”"
        if passage.header:
            where += f" (coluna “{passage.header}”, linha “{passage.row}”)"
        if verdicts:
            fact, wrong = verdicts[0]
            detail = f"{where}, para {written}, {wrong}. O fato é {describe(fact)}."
            return _fault("um número em contradição com o fato", detail)
        detail = f"{where}, {written} não é o valor de nenhum fato. Cite um ou retire o número."
        if nearest := self._nearest(claim):
            detail += f" Os mais próximos: {'; '.join(map(describe, nearest))}."
        return _fault("um número que não vem dos dados", detail)

    def _nearest(self, claim: Claim) -> list[Fact]:
        """The facts that the writer most likely meant."""
        value = claim.figure.readings[0].value if claim.figure.readings else 0

        def distance(fact: Fact) -> tuple[bool, bool, float]:
            other_unit = claim.figure.unit not in (None, fact.unit)
            is_contradicted = bool(contradiction(claim, fact, self.facts))
            return other_unit, is_contradicted, abs(abs(fact.value) - value)

        return sorted(self.facts, key=distance)[:3]


def _is_odd_numeral(character: str) -> bool:
    """Such as "½" or "٣", which the reader of figures would skip or misread."""
    return character == "⁄" or (character.isnumeric() and not character.isascii())


def _fault(kind: str, detail: str) -> Fault:
    return Fault(gate="grounding", kind=f"O rascunho trazia {kind}.", detail=detail)
