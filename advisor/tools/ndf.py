from typing import Annotated

from pydantic import Field

from advisor.portuguese.printing import (
    printed,
)
from advisor.toolkit.arguments import STATED, Arguments, Day, Pair
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    derived,
    stated,
    stated_rate,
)
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import by_sign, cite, size
from advisor.toolkit.workbench import Workbench

StatedRate = Annotated[float, Field(gt=0, le=1e9), STATED]


class NdfArguments(Arguments):
    asset: Pair
    notional: StatedAmount = Field(description="Na primeira moeda do par.")
    contract_rate: StatedRate
    fixing: StatedRate | None = Field(None, description="Vazio: a cotação de day.")
    day: Day | None = Field(None, description="Vazio: a data de referência.")


def ndf(arguments: NdfArguments, bench: Workbench) -> None:
    pair = arguments.asset
    fixing, which = chosen_rate(
        bench, pair, RateChoice(day=arguments.day, stated_rate=arguments.fixing)
    )
    bench.reading = f"ajuste de um NDF de {pair} pela {which}"
    notional = stated(bench, "amount", "Nocional", arguments.notional, pair.base)
    agreed = stated_rate(bench, "contract_rate", "Taxa contratada", arguments.contract_rate, pair)
    value = printed(notional) * (printed(fixing) - printed(agreed))
    method = f"{notional.text} × ({fixing.text} − {agreed.text})"
    result = derived(
        bench, "settlement", "Ajuste, para o comprador", value, method, fixing, kind="change"
    )
    flow = by_sign(
        result, "o comprador recebe do vendedor", "o comprador paga ao vendedor", "o ajuste é de"
    )
    bench.text.say(
        "settlement",
        f"Em um NDF de {cite(notional)} contratado a {cite(agreed)} e liquidado pela {which} "
        f"({cite(fixing)}), {flow} {size(result)}.",
    )
    bench.limitations.append(
        "O contrato diz qual taxa liquida o NDF; em geral é a PTAX do dia útil anterior ao "
        "vencimento. O ajuste não inclui tributos."
    )


TOOL = Tool(
    name="ndf",
    title="Ajuste de NDF",
    description="O ajuste de um NDF: o nocional vezes a diferença entre a cotação e a taxa "
    "contratada.",
    arguments=NdfArguments,
    run=ndf,
    sample={"asset": "USD/BRL", "notional": 1000, "contract_rate": 5},
    position=107,
)
