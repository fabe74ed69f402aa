"""Whether a column's heading, or a row's label, names the asset that is being imported."""

import re
from functools import lru_cache
from typing import Literal

from babel.numbers import is_currency

from advisor.domain.asset import Asset
from advisor.portuguese.currencies import PAIR, SYMBOLS, find_currencies, price_unit
from advisor.portuguese.text import fold

Fit = Literal["asset", "unit", "other", "none"]
"""`unit`: it names only the currency that the asset is priced in."""

_SIGN = re.compile(r"\b[a-z]{1,3}\$|[€£¥]")
# As in "venda_dolar" and "cotacaoEuro".
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_INDEX = re.compile(r"(?:u\.?s\.? )?dollar index")
# Yahoo's name for the dollar's price in a currency.
_PER_DOLLAR = re.compile(r"\b([a-z]{3})=x\b")


@lru_cache(maxsize=4096)
def fit(label: str, asset: Asset) -> Fit:
    text = _PER_DOLLAR.sub(r"usd\1", fold(_JOINT.sub(" ", label[:300])))
    if not (asset.quote or is_currency(price_unit(asset))):
        # An index is in points, whatever sign an exporter gives it.
        text = _INDEX.sub(" ", _SIGN.sub(" ", text))
    if pair := PAIR.search(text):
        named = [pair["base"].upper(), pair["quote"].upper()]
    else:
        named = [mention.code for mention in find_currencies(_SIGN.sub(" ", text))]
        named += [SYMBOLS[sign] for sign in _SIGN.findall(text) if sign in SYMBOLS]
    if re.fullmatch("[A-Z]{3}", label) and (is_currency(label) or label == asset.base):
        named = named or [label]
    if set(named) - {asset.base, price_unit(asset)}:
        return "other"
    return "asset" if asset.base in named else "unit" if named else "none"
