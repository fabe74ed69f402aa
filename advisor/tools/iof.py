from pydantic import Field

from advisor.answers.refusals import refusal
from advisor.calendars.iof import OPERATIONS
from advisor.errors import NoDataError
from advisor.portuguese.printing import (
    day,
)
from advisor.toolkit.arguments import Arguments, Day
from advisor.toolkit.costs import (
    Operation,
    iof_rate,
)
from advisor.toolkit.money_facts import StatedAmount, percent_of, stated
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench


class IofArguments(Arguments):
    operations: list[Operation] = Field([], max_length=len(OPERATIONS), description="Vazio: todas.")
    amount: StatedAmount | None = Field(None, description="Um valor em reais, para dar o IOF dele.")
    day: Day | None = Field(None, description="Vazio: a data de referência.")


def iof(arguments: IofArguments, bench: Workbench) -> None:
    when = bench.past_day(arguments.day)
    bench.reading, opening = f"alíquota do IOF em {day(when)}", f"Em {day(when)}, "
    names = list(dict.fromkeys(arguments.operations or OPERATIONS))
    for name in names:
        try:
            rate = iof_rate(bench, name, when, name)
        except NoDataError as error:
            bench.gaps.append(str(error))
            continue
        text = f"{opening}o IOF sobre {OPERATIONS[name].name} era de {cite(rate)}"
        if arguments.amount:
            amount = stated(bench, "amount", "Valor da operação", arguments.amount, "BRL")
            cost = percent_of(bench, f"{name}_cost", "Valor do IOF", amount, rate)
            text += f", o que dá {cite(cost)} em {cite(amount)}"
        (bench.text.item if len(names) > 2 else bench.text.say)(name, f"{text}.", opening)


def plan(outline: Outline) -> None:
    query = outline.query
    in_reais = [amount for amount in query.amounts if amount.currency == "BRL"]
    is_of_reais = (
        in_reais and "iof" in query.named("cost") and not (query.subjects or query.against)
    )
    if not (query.asks("iof") or is_of_reais):
        return
    if query.asks("other_operation"):
        outline.gaps.append(refusal("iof"))
        return
    operations = [name for name in OPERATIONS if query.asks(name)]
    # Most money that comes in pays for a service, which is an export.
    operations += ["export_receipt"] * (operations == ["inflow"])
    if not (query.amounts and query.asks("convert")):
        outline.take("iof")
    for amount, spans in [(each.value, each.periods) for each in in_reais] or ((None, []),):
        for when in outline.days(spans or query.periods, and_today=False):
            outline.call("iof", operations=operations, amount=amount, day=min(when, outline.today))


TOOL = Tool(
    name="iof",
    action="DATA_FETCH",
    title="IOF",
    description="A alíquota do IOF sobre câmbio, por operação e data.",
    arguments=IofArguments,
    run=iof,
    sample={},
    position=86,
    serves={"iof": Offer("As alíquotas do IOF", "Qual é a alíquota do IOF?")},
    helps_with=("convert",),
    plan=plan,
)
