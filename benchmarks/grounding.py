"""How many false drafts the grounding gate stops, and how many true ones with them.

The drafts are model-labelled. The gate was developed on every file, so these rates guard against
regressions; they overstate what it does on unseen text.

A data file has groups: lines that start with `? ` are questions, and each line under them is a
shape, filled from the real facts of every question of the group. In a shape:

    <after>                 the fact `s1.after`, typed without its sign
    <after:signed>          the same in another of the `FORMS`
    <after?subiu/caiu>      the first word if the fact is positive, else the second
    «true¦false¦kind»       the good draft has `true`; each such mark also makes one bad draft
    ⏎                       a line break
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from babel.dates import format_date

from advisor.agent.composition import compose
from advisor.models.fact import Fact
from advisor.models.run import Brief
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from benchmarks.direct import research

FILES = sorted((Path(__file__).parent / "data").glob("grounding*.txt"))
AS_OF = date(2025, 3, 14)

_SLOT = re.compile(r"<(?P<fact>\w+)(?::(?P<form>\w+)|\?(?P<up>[^/>]*)/(?P<down>[^>]*))?>")
_CHOICE = re.compile(r"«(?P<true>[^¦]*)¦(?P<false>[^¦]*)¦(?P<kind>[^»]*)»")
_NAMES = {"USD": "dólar", "EUR": "euro", "JPY": "iene", "CHF": "franco suíço", "BRL": "real"}
_SYMBOLS = {"BRL": "R$", "USD": "US$"}


# The benchmark prints numbers by itself, so that a fault in the product's printing cannot hide.
def _number(value: float, decimals: int) -> str:
    return f"{abs(value):,.{decimals}f}".translate(str.maketrans(",.", ".,"))


def _typed(fact: Fact, *, fewer: int = 0, shift: float = 0) -> str:
    number = _number(abs(fact.value) + shift, fact.decimals - fewer)
    if fact.is_money:
        return f"{_SYMBOLS[fact.unit]} {number}"
    return f"{number}%" if fact.unit == "%" else f"{number} {fact.unit}".strip()


def _day(day: date | None, pattern: str = "dd/MM/yyyy", shift: int = 0) -> str:
    assert day
    return format_date(day + timedelta(shift), pattern, locale="pt_BR")


FORMS: dict[str, Callable[[Fact], str]] = {
    "typed": _typed,
    "short": lambda fact: _typed(fact, fewer=fact.decimals // 2),
    "english": lambda fact: _typed(fact).translate(str.maketrans(",.", ".,")),
    "bare": lambda fact: _number(fact.value, fact.decimals),
    "signed": lambda fact: ("-" if fact.value < 0 else "+") + _typed(fact),
    "flipped": lambda fact: ("+" if fact.value < 0 else "−") + _typed(fact),
    "off": lambda fact: _typed(fact, shift=3 * 10**-fact.decimals),
    "name": lambda fact: _NAMES[str(fact.asset)[:3]],
    "pair": lambda fact: str(fact.asset),
    "start": lambda fact: _day(fact.start),
    "end": lambda fact: _day(fact.end),
    "long": lambda fact: _day(fact.end, "d 'de' MMMM 'de' yyyy"),
    "day": lambda fact: _day(fact.end, "d 'de' MMMM"),
    "dm": lambda fact: _day(fact.end, "dd/MM"),
    "iso": lambda fact: _day(fact.end, "yyyy-MM-dd"),
    "month": lambda fact: _day(fact.end, "MMMM"),
    "year": lambda fact: _day(fact.end, "yyyy"),
    "wrong_end": lambda fact: _day(fact.end, shift=-17),
    "wrong_day": lambda fact: _day(fact.end, "d 'de' MMMM", shift=-17),
    "wrong_month": lambda fact: _day(fact.end, "MMMM", shift=-100),
    "wrong_year": lambda fact: _day(fact.end, "yyyy", shift=-1100),
    "period": lambda fact: fact.label.rpartition(" em ")[2],
}


@dataclass(frozen=True)
class Draft:
    shape: str
    text: str
    brief: Brief
    lie: str | None = None
    """The kind of its one fault."""

    def faults(self) -> list[str]:
        _, faults = compose(self.text, self.brief)
        return [fault.detail for fault in faults if fault.gate == "grounding"]


@dataclass(frozen=True)
class Result:
    good: list[Draft]
    bad: list[Draft]
    refused: list[Draft]
    missed: list[Draft]


def fill(shape: str, brief: Brief) -> str:
    facts = {fact.id: fact for fact in brief.facts}

    def slot(match: re.Match[str]) -> str:
        fact = facts[f"s1.{match['fact']}"]
        if match["up"] is not None:
            return match["up"] if fact.value > 0 else match["down"]
        return FORMS[match["form"] or "typed"](fact)

    return _SLOT.sub(slot, shape.replace("<QUESTION>", brief.request.question)).replace("⏎", "\n")


def variants(line: str) -> Iterator[tuple[str, str | None]]:
    """The true shape, then each false one with the kind of its fault."""
    yield _CHOICE.sub(r"\g<true>", line), None
    for choice in _CHOICE.finditer(line):
        altered = line[: choice.start()] + choice["false"] + line[choice.end() :]
        yield _CHOICE.sub(r"\g<true>", altered), choice["kind"]


def drafts(path: Path, store: Store) -> Iterator[Draft]:
    for group in path.read_text(encoding="utf-8").split("\n\n"):
        lines = group.splitlines()
        briefs = [research(line[2:], AS_OF, store) for line in lines if line.startswith("? ")]
        shapes = [pair for line in lines if not line.startswith("? ") for pair in variants(line)]
        for brief in briefs:
            yield from (Draft(shape, fill(shape, brief), brief, lie) for shape, lie in shapes)


def measure(path: Path, store: Store) -> Result:
    every = list(drafts(path, store))
    good = [draft for draft in every if not draft.lie]
    bad = [draft for draft in every if draft.lie]
    return Result(
        good=good,
        bad=bad,
        refused=[draft for draft in good if draft.faults()],
        missed=[draft for draft in bad if not draft.faults()],
    )


def report(name: str, result: Result) -> None:
    good, bad = len(result.good), len(result.bad)
    stopped, refused = bad - len(result.missed), len(result.refused)
    print(
        f"{name} (model-labelled): "
        f"bad stopped {stopped}/{bad} ({stopped / bad:.1%}, {len(_by_shape(result.bad))} shapes), "
        f"good refused {refused}/{good} ({refused / good:.1%}, "
        f"{len(_by_shape(result.good))} shapes)"
    )
    missed = Counter(draft.lie for draft in result.missed)
    kinds = Counter(draft.lie for draft in result.bad).most_common()
    print("  stopped:", ", ".join(f"{kind} {n - missed[kind]}/{n}" for kind, n in kinds))
    for draft in _by_shape(result.missed):
        print(f"  missed ({draft.lie}): {draft.text!r}")
    for draft in _by_shape(result.refused):
        print(f"  refused: {draft.faults()[0]}")


def _by_shape(found: list[Draft]) -> list[Draft]:
    return list({draft.shape: draft for draft in found}.values())


def main() -> None:
    with TemporaryDirectory() as home:
        engine = open_database(Settings(advisor_home=Path(home), database_url=None))
        for path in FILES:
            report(path.name, measure(path, Store(engine)))
        engine.dispose()


if __name__ == "__main__":
    main()
