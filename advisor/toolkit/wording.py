"""How a tool words its findings: statements, their layout, and the phrases that they share."""

from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.domain.statement import Statement
from advisor.portuguese.currencies import currency_name, pair_name
from advisor.portuguese.printing import number


class Wording:
    def __init__(self, step_id: int) -> None:
        self._step_id = step_id
        self._gap = ""
        self.statements: dict[str, Statement] = {}
        self.draft = ""
        """The references that make the tool's own answer, laid out."""
        self.names: list[str] = []
        """Of periods, events and indicators. Commentary may repeat them, digits and all."""

    def say(self, name: str, text: str, *context: str) -> None:
        """Add a statement to the paragraph. See `Statement` for the text and its context."""
        self.draft += self._gap + self.offer(name, text, *context)
        self._gap = " "

    def item(self, name: str, text: str, *context: str) -> None:
        """Add a statement to a list."""
        self.draft += "\n" * bool(self.draft) + f"- {self.offer(name, text, *context)}"
        self.end_paragraph()

    def offer(self, name: str, text: str, *context: str) -> str:
        """A statement that only a writer may want. Returns its reference."""
        id = f"s{self._step_id}.{name}"
        # A statement that doesn't name a subject must not let the next one leave it unsaid.
        named = tuple(c for c in context if c.strip().partition(" ")[2].lower() in text.lower())
        self.statements[id] = Statement(id=id, text=text, context=named)
        return "{{" + id + "}}"

    def end_paragraph(self) -> None:
        self._gap = "\n\n" * bool(self.draft)


def cite(fact: Fact) -> str:
    """A change is printed with its sign."""
    return "{{" + fact.id + "}}"


def size(fact: Fact) -> str:
    """A change without its sign, for words that give the direction."""
    return "{{" + fact.id + ":size}}"


def by_sign(fact: Fact, up: str, down: str, level: str) -> str:
    """Of the fact as it is printed, so that 0,00% is no rise."""
    is_level = not number(fact.value, fact.decimals).strip("0,")
    return level if is_level else up if fact.value > 0 else down


def moved(fact: Fact) -> str:
    """ "caiu 0,47%"."""
    return f"{by_sign(fact, 'subiu', 'caiu', 'variou')} {size(fact)}"


def asset_moved(asset: Asset, fact: Fact) -> str:
    """ "o euro caiu 0,47% frente ao dólar"."""
    name = currency_name(asset.base)
    return f"{name} {moved(fact)}{pair_name(asset).removeprefix(name)}"


def a_move(fact: Fact) -> str:
    """ "queda de 0,47%"."""
    return f"{by_sign(fact, 'alta', 'queda', 'variação')} de {size(fact)}"


def apart(fact: Fact) -> str:
    """ "3,64% acima", before "da média": a distance is no rise or fall."""
    return by_sign(fact, f"{size(fact)} acima", f"{size(fact)} abaixo", f"a {size(fact)}")


def more_or_less(fact: Fact) -> str:
    return f"{size(fact)} {by_sign(fact, 'a mais', 'a menos', 'de diferença')}"


def outcome(change: Fact, side: str | None) -> str:
    """ "é uma perda de R$ 10,00 para quem paga": a rise is a gain on what one holds or will get."""
    if not change.value:
        return f"é de {size(change)}, sem ganho nem perda"
    payer, receiver = ("uma perda", "um ganho")[:: 1 if change.value > 0 else -1]
    # Both are told, since someone who has bought the currency now holds it.
    if side == "paying":
        return f"é {payer} de {size(change)} para quem deve a moeda, e {receiver} para quem a tem"
    text = f"é {receiver} de {size(change)} para quem tem ou recebe a moeda"
    return f"{text}, e {payer} para quem a deve"
