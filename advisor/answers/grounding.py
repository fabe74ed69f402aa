"""The grounding gate: each reference is a sentence of its own, and commentary holds no figure."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice, pairwise

from advisor.answers.drafts import Block, Reference, commentary
from advisor.domain.verdict import Fault
from advisor.portuguese.quantities import quantity_in_words
from advisor.portuguese.text import fold

MAX_FAULTS = 20
EXCERPT = 60

# Whatever is not plain prose: digits of any script, signs of units, markup, invisible characters.
_NOT_PROSE = re.compile(r"[^A-Za-zÀ-ÖØ-öø-ÿ .,;:!?()'\"“”‘’«»…/–—-]+")
_ADDRESS = re.compile(r"://|\bwww\.|[a-z][a-z]\.(?:com|net|org|gov|io|br|[a-z]{2,6}/)", re.I)
_BROKEN_REFERENCE = re.compile(r"\{|\}")
_FULL_STOP = re.compile(r"(?:(?<!\.)\.|[!?])[\"”’»)]?$")
_CAPITAL = re.compile(r"[\"“‘«(]?[A-ZÀ-Ý0-9]")
# "Nos 5 pregões seguintes" names a window; "levou 5 pregões seguintes" would count.
_BEFORE_A_NAME = (
    r"(?:^|[.:!?] |[(“\"]|\b(?:[dn]?[oa]s?|aos?|pel[oa]s?|em|de|desde|ate|entre|e|para|que) )"
)
_TRADE_NAMES = ("B3", "G7", "G10", "G20", "CPC 02", "P&L", "S&P")
# Stands for a name while its sentence is read, so that "2024 pregões" is still a quantity.
_NAME = "\0"


def check(blocks: list[Block], statements: Collection[str], names: Collection[str]) -> list[Fault]:
    """`statements` are the ids that exist, and `names` those with digits that code supplied."""
    faults = chain(
        _unknown_references(blocks, statements),
        _joined_references(blocks),
        commentary_faults(commentary(blocks), names),
    )
    return list(dict.fromkeys(islice(faults, MAX_FAULTS)))


def commentary_faults(texts: list[str], names: Collection[str]) -> Iterator[Fault]:
    longest_first = sorted({*names, *_TRADE_NAMES}, key=len, reverse=True)
    any_name = re.compile(
        rf"{_BEFORE_A_NAME}({'|'.join(map(re.escape, map(fold, longest_first)))})\b"
    )
    for text in texts:
        spans = [name.span(1) for name in any_name.finditer(fold(text))]
        ends = [0, *chain.from_iterable(spans), len(text)]
        rest = [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
        odd = next(filter(None, map(_NOT_PROSE.search, rest)), None)
        if _ADDRESS.search(text):
            yield _fault("um link", text, "retire o link.")
        elif _BROKEN_REFERENCE.search(text):
            yield _fault("uma referência inexistente", text, "copie uma referência da lista.")
        elif odd and not any(character.isnumeric() for character in odd[0]):
            yield _fault("um símbolo ou uma marcação", text, f"retire “{odd[0][:20]}”.")
        elif figure := odd[0] if odd else quantity_in_words(fold(_NAME.join(rest)), _NAME):
            remedy = f"“{figure[:20].replace(_NAME, '…')}” é um número. Só as frases os trazem."
            yield _fault("um número fora das frases calculadas", text, remedy)


def _unknown_references(blocks: list[Block], statements: Collection[str]) -> Iterator[Fault]:
    for piece in (piece for block in blocks for piece in block.pieces):
        if isinstance(piece, Reference) and piece.id not in statements:
            yield _fault("uma referência inexistente", _shown(piece), "use só as da lista.")


def _joined_references(blocks: list[Block]) -> Iterator[Fault]:
    """A line break ends no sentence, but a heading or a colon may lead to the next block."""
    placed = [(piece, block) for block in blocks for piece in block.pieces]
    joined = [_shown(p) for p, b in placed if b.kind == "heading" and isinstance(p, Reference)]
    for (first, block), (second, next_block) in pairwise(placed):
        if isinstance(first, str) and isinstance(second, Reference):
            leads = block is not next_block and (block.kind == "heading" or first.endswith(":"))
            if not (leads or _FULL_STOP.search(first[-3:])):
                joined.append(f"{first[-EXCERPT:]} {_shown(second)}")
        elif isinstance(first, Reference) and isinstance(second, str):
            starts_anew = next_block.kind == "heading" or _CAPITAL.match(second)
            if not starts_anew:
                joined.append(f"{_shown(first)} {second[:EXCERPT]}")
    for text in joined:
        remedy = "a referência é uma frase inteira: termine a sua antes, e comece outra depois."
        yield _fault("uma referência no meio de uma frase", text, remedy)


def _shown(reference: Reference) -> str:
    return "{{" + reference.id[:EXCERPT] + "}}"


def _fault(kind: str, text: str, remedy: str) -> Fault:
    excerpt = text if len(text) <= 5 * EXCERPT else f"{text[: 5 * EXCERPT]}…"
    return Fault(
        gate="grounding", kind=f"O rascunho trazia {kind}.", detail=f"Em “{excerpt}”, {remedy}"
    )
