"""What has a price, and an amount of it."""

from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema


class Asset(str):
    """A pair such as "USD/BRL", or an instrument such as "IBOV", which has no `quote`."""

    @property
    def base(self) -> str:
        return self.partition("/")[0]

    @property
    def quote(self) -> str:
        return self.partition("/")[2]

    @property
    def inverse(self) -> "Asset":
        return Asset(f"{self.quote}/{self.base}")

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> Any:
        return core_schema.no_info_after_validator_function(cls, handler(str))


class Money(NamedTuple):
    value: Decimal
    currency: str

    def exchanged(self, pair: Asset, rate: Decimal) -> "Money":
        """In the pair's other currency."""
        if self.currency not in (pair.base, pair.quote):
            raise ValueError(f"{pair} cannot convert {self.currency}")
        if self.currency == pair.base:
            return Money(self.value * rate, pair.quote)
        return Money(self.value / rate, pair.base)
