"""The compliance gate: no advice to buy, sell, hold or time, no forecast and no promise."""

from advisor.agent.document import parse
from advisor.language.text import fold, words
from advisor.models.verdict import Fault

_ADVICE = words(r"compre|recomendo (?:comprar|vender)|venda (?:seus?|agora)|vai (?:subir|cair)")


def check(markdown: str) -> list[Fault]:
    return [
        Fault(
            gate="compliance",
            kind="O rascunho trazia recomendação, previsão ou promessa.",
            detail=f"“{passage.text}”: retire a recomendação; descreva só o que aconteceu.",
        )
        for passage in parse(markdown).passages
        if _ADVICE.search(fold(passage.text))
    ]
