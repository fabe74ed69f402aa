"""Groups a question's tokens into requests: measures × assets × periods."""

from dataclasses import dataclass, field

from advisor.builtin.scanner import Token

_ASSET_KINDS = ("pair", "currency")
_TIME_KINDS = ("span", "last_quotes", "event", "named_event")
# Words such as "quanto" and "compare" ask for something only where nothing else does.
_WEAK_MEASURES = ("quote", "overview", "impact")


@dataclass
class Clause:
    tokens: list[Token] = field(default_factory=list)
    measures: list[Token] = field(default_factory=list)

    def of(self, *kinds: str) -> list[Token]:
        return [token for token in self.tokens if token.kind in kinds]

    def take(self, *kinds: str) -> list[Token]:
        """The tokens of these kinds, now counted as understood."""
        found = self.of(*kinds)
        for token in found:
            token.used = True
        return found

    def asks(self, *names: str) -> list[Token]:
        found = [token for token in self.measures if token.value in names]
        for token in found:
            token.used = True
        return found


def split_clauses(tokens: list[Token]) -> list[Clause]:
    """One clause for each group of measures that has assets or periods of its own."""
    clauses = [Clause()]
    pending = Clause()
    for chunk in _chunks(tokens):
        current = clauses[-1]
        if chunk.measures and current.measures and current.of(*_ASSET_KINDS, *_TIME_KINDS):
            clauses.append(current := Clause())
        elif not chunk.measures and current.measures and chunk.of("span") and _opens(chunk, tokens):
            pending = chunk
            continue
        current.tokens += pending.tokens + chunk.tokens
        current.measures += chunk.measures
        pending = Clause()
    clauses[-1].tokens += pending.tokens
    for kinds in (_ASSET_KINDS, _TIME_KINDS):
        _share(clauses, kinds)
    return _merged(clauses)


def _opens(chunk: Clause, tokens: list[Token]) -> bool:
    """A date that opens a sentence belongs to what follows: "...? Em 2023, quanto subiu?"."""
    first, last = tokens.index(chunk.tokens[0]), tokens.index(chunk.tokens[-1])
    following = tokens[last + 1 : last + 3]
    return tokens[first - 1].text in "?." and len(following) == 2 and following[0].text == ","


def _chunks(tokens: list[Token]) -> list[Clause]:
    chunks = [Clause()]
    for token in tokens:
        if token.kind == "break":
            chunks.append(Clause())
        else:
            chunks[-1].tokens.append(token)
    for chunk in chunks:
        measures = chunk.of("measure")
        chunk.measures = [t for t in measures if t.value not in _WEAK_MEASURES] or measures
        for token in measures:
            token.used = token.value in _WEAK_MEASURES
    return [chunk for chunk in chunks if chunk.tokens]


def _share(clauses: list[Clause], kinds: tuple[str, ...]) -> None:
    """A clause that names no asset, or no period, means its neighbour's."""
    own = [clause.of(*kinds) for clause in clauses]
    for index, clause in enumerate(clauses):
        if not own[index]:
            neighbours = [*reversed(own[:index]), *own[index + 1 :]]
            clause.tokens += next(filter(None, neighbours), [])


def _merged(clauses: list[Clause]) -> list[Clause]:
    merged: dict[frozenset[Token], Clause] = {}
    for clause in clauses:
        twin = merged.setdefault(frozenset(clause.of(*_ASSET_KINDS, *_TIME_KINDS)), clause)
        if twin is not clause:
            twin.tokens += [token for token in clause.tokens if token not in twin.tokens]
            twin.measures += clause.measures
    return list(merged.values())
