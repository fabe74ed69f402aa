"""Parameters that a call can do without, and what one model's server has refused of them."""

import json
import math
from collections.abc import Iterator
from itertools import combinations
from time import monotonic
from typing import Any, Literal

Option = Literal["schema", "temperature", "effort"]
Options = dict[Option, Any]


class Refusals:
    """By value: a server that refuses one schema or temperature may take another."""

    def __init__(self, pause: float) -> None:
        self._pause = pause
        self._until: dict[tuple[Option, str], float] = {}

    def add(self, name: Option, value: object, *, lasting: bool) -> None:
        if not self.has(name, value):
            self._until[name, json.dumps(value)] = (
                math.inf if lasting else monotonic() + self._pause
            )

    def has(self, name: Option, value: object) -> bool:
        return monotonic() < self._until.get((name, json.dumps(value)), -math.inf)

    def offers(self, wanted: Options) -> Iterator[Options]:
        """Ever less of `wanted`, giving up its last first, and skipping what is refused by then."""
        for size in range(len(wanted), -1, -1):
            for offer in combinations(wanted.items(), size):
                if not any(self.has(name, value) for name, value in offer):
                    yield dict(offer)
