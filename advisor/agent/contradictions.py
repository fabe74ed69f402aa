"""What a claim's own words may say against a fact. What is ambiguous is left to the verifier.

Each check returns what is wrong, in words for the writer, or None.
"""

from advisor.agent.claims import Claim
from advisor.agent.date_checks import wrong_date
from advisor.agent.label_checks import (
    wrong_end,
    wrong_measure,
    wrong_name,
    wrong_source,
    wrong_statistic,
    wrong_window,
)
from advisor.agent.movement_checks import (
    supposition_as_fact,
    wrong_arrival,
    wrong_leader,
    wrong_movement,
)
from advisor.models.fact import USER, Fact


def contradiction(claim: Claim, fact: Fact, facts: list[Fact]) -> str | None:
    if fact.source == USER:
        return wrong_movement(claim, fact) or supposition_as_fact(claim, fact)
    return (
        wrong_movement(claim, fact)
        or wrong_measure(claim, fact)
        or wrong_statistic(claim, fact, facts)
        or wrong_name(claim, fact)
        or wrong_window(claim, fact)
        or wrong_date(claim, fact)
        or wrong_source(claim, fact)
        or wrong_arrival(claim, fact, facts)
        or wrong_leader(claim, fact, facts)
        or wrong_end(claim, fact, facts)
    )
