"""Groups a question's tokens into requests: measures × assets × periods."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from advisor.builtin.scanner import Token

ASSET_KINDS = ("pair", "currency")
EVENT_KINDS = ("event", "named_event")
TIME_KINDS = ("span", "latest", *EVENT_KINDS)
# Words such as "quanto" and "compare" ask for something only where nothing else does.
WEAK_MEASURES = ("quote", "overview", "impact")


@dataclass
class Clause:
    tokens: list[Token] = field(default_factory=list)
    measures: list[Token] = field(default_factory=list)

    def of(self, *kinds: str) -> list[Token]:
        return [token for token in self.tokens if token.kind in kinds]

    def take(self, *kinds: str) -> list[Token]:
        """The tokens of these kinds, now counted as understood."""
        return use(self.of(*kinds))

    def asks(self, *names: str) -> list[Token]:
        """The measures of these names, now counted as understood."""
        return use([token for token in self.measures if token.value in names])

    def unread(self, *names: str) -> list[Token]:
        """The measures of these names that no rule has taken."""
        return [token for token in self.measures if token.value in names and not token.used]

    @property
    def days(self) -> list[Token]:
        return [token for token in self.of("span") if token.value.grain == "day"]

    @property
    def stretches(self) -> list[Token]:
        return [token for token in self.of("span") if token.value.grain != "day"]

    @property
    def has_period(self) -> bool:
        # A length that an indicator took is its own, not a period.
        lengths = [token for token in self.of("length") if not token.used]
        return bool(self.stretches or self.of("latest") or lengths or self.says("all_time"))

    def says(self, name: str) -> bool:
        return any(token.value == name for token in self.of("remark", "modifier", "measure"))

    def figures(self, has_unit: Callable[[str | None], bool]) -> list[Token]:
        return [t for t in self.of("figure") if not t.used and has_unit(t.value.unit)]

    def absorb(self, other: "Clause") -> None:
        self.tokens += [token for token in other.tokens if token not in self.tokens]
        self.measures += other.measures


def use(tokens: list[Token]) -> list[Token]:
    for token in tokens:
        token.used = True
    return tokens


def value_of(figure: Token) -> float:
    """A rate or percentage: "5.785" is no five thousand."""
    return float(min(reading.value for reading in figure.value.readings))


def amount_of(figure: Token) -> float:
    """Money has no third decimal, so "1,200" and "1.200" are both over a thousand."""
    readings = figure.value.readings
    return float(next((r.value for r in readings if r.step >= 0.01), readings[0].value))


def split_clauses(tokens: list[Token]) -> list[Clause]:
    """One clause for each group of measures that has assets or periods of its own."""
    clauses = [Clause()]
    for chunk in _chunks(tokens):
        if _starts_a_request(chunk, clauses[-1]):
            clauses.append(Clause())
        clauses[-1].absorb(chunk)
    for kinds in ((*ASSET_KINDS, "official_rate"), TIME_KINDS):
        _share(clauses, kinds)
    clauses = _merged(
        clauses, lambda c: frozenset(c.of(*ASSET_KINDS, "official_rate", *TIME_KINDS))
    )
    # "Quanto o dólar subiu e quanto o real caiu" is one comparison.
    return _merged(
        clauses,
        lambda c: (frozenset(c.of(*TIME_KINDS, "figure")), frozenset(t.value for t in c.measures)),
    )


def _starts_a_request(chunk: Clause, current: Clause) -> bool:
    if not (chunk.measures and current.measures and current.of(*ASSET_KINDS, *TIME_KINDS)):
        return False
    if current.says("backtest") and not chunk.of(*TIME_KINDS):
        return False
    has_subject = any(
        t.kind == "pair" or not t.value.is_counterpart for t in chunk.of(*ASSET_KINDS)
    )
    is_strong = chunk.measures[0].value not in WEAK_MEASURES
    return is_strong or has_subject or bool(chunk.of(*TIME_KINDS))


def _chunks(tokens: list[Token]) -> list[Clause]:
    chunks = [Clause()]
    opens_sentence = True
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.kind != "break":
            chunks[-1].tokens.append(token)
        elif token.text not in "?.;" and _are_listed(before, after):
            continue
        # What opens a sentence belongs to what follows: "Em 2023, quanto subiu?".
        elif not (opens_sentence and token.text == "," and not chunks[-1].of("measure")):
            chunks.append(Clause())
            opens_sentence = token.text in ("?", ".", "!", "")
    for chunk in chunks:
        measures = chunk.of("measure")
        chunk.measures = [t for t in measures if t.value not in WEAK_MEASURES] or measures
        use([token for token in measures if token.value in WEAK_MEASURES])
    return [chunk for chunk in chunks if chunk.tokens]


def _are_listed(before: Token | None, after: Token | None) -> bool:
    """Two items of one list: "dólar e euro", "em 2023 e em 2024"."""
    kinds = {token.kind if token else None for token in (before, after)}
    return kinds <= set(ASSET_KINDS) or kinds == {"span"}


def _share(clauses: list[Clause], kinds: tuple[str, ...]) -> None:
    """A clause that names no asset, or no period, means its neighbour's."""
    own = [clause.of(*kinds) for clause in clauses]
    for index, clause in enumerate(clauses):
        if not own[index]:
            neighbours = [*reversed(own[:index]), *own[index + 1 :]]
            clause.tokens += next(filter(None, neighbours), [])


def _merged(clauses: list[Clause], key: Callable[[Clause], Hashable]) -> list[Clause]:
    merged: dict[Hashable, Clause] = {}
    for clause in clauses:
        twin = merged.setdefault(key(clause), clause)
        if twin is not clause:
            twin.absorb(clause)
    return list(merged.values())
