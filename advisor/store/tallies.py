"""Running totals, kept with each analysis so that every process reports the same figures."""

from collections import Counter, defaultdict

import sqlalchemy as sa

from advisor.domain.analysis import Analysis, Usage
from advisor.store.schema import tallies
from advisor.store.tables import add_to_totals

DURATION_BOUNDS = (0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, float("inf"))

Amounts = dict[tuple[str, str], float]


def of_ending(analysis: Analysis) -> Amounts:
    checks, usage, seconds = analysis.verifications, analysis.usage, analysis.seconds or 0
    failed = Counter(gate for check in checks for gate, passed in check.gates if not passed)
    bound = next(bound for bound in DURATION_BOUNDS if seconds <= bound)
    return {
        ("runs", analysis.status): 1,
        ("reviewed", ""): bool(checks),
        ("approved_first", ""): any(check.can_deliver for check in checks[:1]),
        ("approved_within_three", ""): any(check.can_deliver for check in checks[:3]),
        ("durations", str(bound)): 1,
        ("seconds", ""): seconds,
        **of_usage(usage),
        **{("gate_failures", gate): count for gate, count in failed.items()},
    }


def of_usage(usage: Usage) -> Amounts:
    return {
        ("model_calls", ""): usage.model_calls,
        ("tokens", "input"): usage.input_tokens,
        ("tokens", "output"): usage.output_tokens,
        ("cost_usd", ""): usage.cost_usd,
    }


def add(connection: sa.Connection, amounts: Amounts) -> None:
    # In one order, so that two writers cannot deadlock.
    rows = [
        {"name": name, "label": label, "total": float(amount)}
        for (name, label), amount in sorted(amounts.items())
        if amount
    ]
    add_to_totals(connection, tallies, rows)


def read(engine: sa.Engine) -> dict[str, dict[str, float]]:
    """By name, then label; 0 for what never happened."""
    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    with engine.connect() as connection:
        for name, label, total in connection.execute(tallies.select()):
            totals[name][label] = total
    return totals
