"""The IOF on each kind of exchange operation, by date."""

import tomllib
from dataclasses import dataclass
from datetime import date
from importlib.resources import files

_TABLE = tomllib.loads(files(__package__).joinpath("iof.toml").read_text("utf-8"))
CHECKED_UNTIL: date = _TABLE["checked_until"]
SUSPENDED: list[date] = _TABLE["suspended"]
_DECREE_OF_2025 = date(2025, 5, 23)


@dataclass(frozen=True)
class Operation:
    name: str
    is_outflow: bool
    rates: list[tuple[date, float]]
    caveat: str = ""

    def rate_on(self, day: date) -> float | None:
        """None before the table starts."""
        is_suspended = SUSPENDED[0] <= day <= SUSPENDED[1]
        in_force = [
            percent
            for start, percent in self.rates
            if start <= day and not (is_suspended and start == _DECREE_OF_2025)
        ]
        return in_force[-1] if in_force else None


OPERATIONS = {key: Operation(**entry) for key, entry in _TABLE["operations"].items()}
