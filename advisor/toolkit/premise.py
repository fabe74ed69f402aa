"""Checks what a question takes for granted against the measured change."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from advisor.domain.fact import Fact
from advisor.portuguese.printing import number
from advisor.toolkit.arguments import STATED, Arguments

YesOrNo = Annotated[bool, Field(description="Se a pergunta é de sim ou não.")]


class WithPremise(Arguments):
    assumed_direction: Literal["none", "rise", "fall"] = Field(
        "none", description="O sentido que a pergunta dá como certo, se der."
    )
    assumed_percent: Annotated[float | None, STATED] = Field(
        None, ge=0, le=1e6, description="A variação, sem sinal, que a pergunta pede para confirmar."
    )
    assumed_bound: Literal["exactly", "at_least", "at_most"] = Field(
        "exactly", description="Se essa variação é exata, um mínimo (“mais de”) ou um máximo."
    )
    yes_or_no: YesOrNo = False


def yes_or_no(holds: bool) -> str:
    return "Sim. " if holds else "Não. "


def verdict_on(premise: WithPremise, measured: Fact) -> str:
    """A sentence to open the answer with, or nothing."""
    direction = "rise" if measured.value > 0 else "fall" if measured.value < 0 else "none"
    if premise.assumed_direction not in ("none", direction):
        return (
            "Não. "
            if premise.yes_or_no
            else "Os dados mostram o contrário do que a pergunta supõe. "
        )
    if not premise.assumed_percent:
        return "Sim. " * (premise.yes_or_no and premise.assumed_direction != "none")
    places = max(-int(Decimal(str(premise.assumed_percent)).normalize().as_tuple().exponent), 0)
    agrees = number(measured.value, places) == number(premise.assumed_percent, places)
    if premise.assumed_bound != "exactly":
        is_over = abs(measured.value) >= premise.assumed_percent
        agrees = is_over == (premise.assumed_bound == "at_least")
    opening = yes_or_no(agrees) * premise.yes_or_no
    return f"{opening}Os dados {'' if agrees else 'não '}confirmam o número citado na pergunta. "
