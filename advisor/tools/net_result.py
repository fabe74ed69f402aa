from typing import Self

from pydantic import Field, model_validator

from advisor.errors import NoDataError
from advisor.portuguese.printing import printed
from advisor.toolkit.arguments import Arguments
from advisor.toolkit.money_facts import derived
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import by_sign, outcome, size
from advisor.toolkit.workbench import Workbench


class NetResultArguments(Arguments):
    receiving: list[str] = Field([], max_length=20, description="Fatos como s1.total.")
    paying: list[str] = Field([], max_length=20)
    either: list[str] = Field([], max_length=20, description="Se o lado não é conhecido.")

    @model_validator(mode="after")
    def _has_items(self) -> Self:
        sided = len(self.receiving) + len(self.paying)
        if sided + len(self.either) < 2 or (sided and self.either):
            raise ValueError("dê ao menos dois fatos, todos com lado ou todos sem")
        return self


def net_result(arguments: NetResultArguments, bench: Workbench) -> None:
    signed = [(id, 1) for id in (*arguments.receiving, *arguments.either)]
    is_a_position = bool(arguments.receiving and arguments.paying)
    signed += [(id, -1 if is_a_position else 1) for id in arguments.paying]
    terms = [(bench.input(id.strip("{} ")), sign) for id, sign in signed]
    facts = [fact for fact, _ in terms]
    is_a_variation = all(f.is_money and f.kind == "change" and not f.generated for f in facts)
    if not is_a_variation or len({fact.unit for fact in facts}) > 1:
        raise NoDataError("O resultado líquido só soma variações cambiais em uma mesma moeda.")
    value = sum(sign * printed(fact) for fact, sign in terms)
    method = " ".join(f"{'+' if sign > 0 else '−'} ({fact.text})" for fact, sign in terms)
    net = derived(
        bench, "net", "Resultado líquido", value, method.lstrip("+ "), *facts, kind="change"
    )
    bench.reading = f"resultado líquido de {len(terms)} valores"
    result = f"é {by_sign(net, 'um ganho', 'uma perda', 'um resultado')} de {size(net)}"
    if not is_a_position:
        result = outcome(net, "paying" if arguments.paying else None)
    bench.text.say("net", f"Somados os {len(terms)} valores, a variação cambial {result}.")


TOOL = Tool(
    name="net_result",
    title="Resultado líquido",
    description="Soma as variações cambiais de valores a receber e a pagar, de outras etapas.",
    arguments=NetResultArguments,
    run=net_result,
    sample={"receiving": ["s1.total"], "paying": ["s2.total"]},
    stands_alone=False,
    position=93,
)
