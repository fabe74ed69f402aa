"""A series from a user's file, against the ECB's reference rate."""

import math
from datetime import date

import numpy as np
import pandas as pd

from advisor.analytics.series import Series, at
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market import ecb_history
from advisor.market.checks import Frequency, jumps
from advisor.portuguese.printing import day, number, rate_decimals

# How far from the ECB's rate a single value, and the typical one, may lie. Sources fix at
# different hours, and a monthly value may be the month's average or its last.
_TOLERANCES = {"daily": (1.06, 1.03), "monthly": (1.3, 1.06)}
# No spread on a rate is wider.
WIDEST_SPREAD = 1.2
# From the nearest rate that is known, on days that the ECB's history does not reach.
WIDEST_DRIFT = 3
# Earlier values are in other Brazilian currencies.
_COMPARABLE_FROM = date(1994, 7, 1)


def ratios_to_reference(closes: Series, asset: Asset, frequency: Frequency = "daily") -> Series:
    """Each close over the ECB's rate of its date, or else of the nearest one."""
    return _ratios(closes, reference_rates(asset, frequency), frequency)


def far_from_reference(closes: Series, asset: Asset, frequency: Frequency) -> list[str]:
    return _doubts(closes, asset, frequency, _TOLERANCES[frequency][1])


def grave_doubts(closes: Series, asset: Asset, frequency: Frequency, file: str) -> list[str]:
    """Those under which no figure computed from these closes should pass for an answer."""
    found = _doubts(closes, asset, frequency, WIDEST_SPREAD) or jumps(closes)
    return [f"Não confio nas cotações do arquivo “{file}”. {doubt}" for doubt in found]


def reference_rates(asset: Asset, frequency: Frequency = "daily") -> Series:
    try:
        rates = ecb_history.cross_rate(ecb_history.bundled_history(), asset)
    except NoDataError:
        return pd.Series(index=pd.DatetimeIndex([]), dtype=float)
    return rates.resample("MS").mean().dropna() if frequency == "monthly" else rates


def _nearest(rates: Series, closes: Series, frequency: Frequency) -> "np.ndarray":
    days = pd.DatetimeIndex(closes.index)
    days = days.to_period("M").to_timestamp() if frequency == "monthly" else days
    return rates.reindex(days, method="nearest").to_numpy()


def _ratios(closes: Series, rates: Series, frequency: Frequency) -> Series:
    closes = closes[closes.index >= pd.Timestamp(_COMPARABLE_FROM)]
    return (closes / _nearest(rates, closes, frequency)) if len(rates) else closes.iloc[:0]


def _is_covered(closes: Series, rates: Series) -> "np.ndarray":
    return np.asarray((closes.index >= rates.index[0]) & (closes.index <= rates.index[-1]))


def _doubts(closes: Series, asset: Asset, frequency: Frequency, typical: float) -> list[str]:
    rates = reference_rates(asset, frequency)
    if (ratios := _ratios(closes, rates, frequency)).empty:
        return []
    found = _wrong_level(closes, ratios, _is_covered(ratios, rates), asset, typical)
    return found or _stray_values(closes, ratios, rates, asset, frequency)


def _wrong_level(
    closes: Series, ratios: Series, is_covered: "np.ndarray", asset: Asset, typical: float
) -> list[str]:
    ratios, allowed = (ratios[is_covered], typical) if is_covered.any() else (ratios, WIDEST_DRIFT)
    if np.median(np.maximum(ratios, 1 / ratios)) <= allowed:
        return []
    ratio = float(ratios.median())
    rates = closes[ratios.index] / ratios
    power = round(math.log10(ratio))
    if 1 / 1.06 < (closes[ratios.index] * rates).median() < 1.06:
        cause = f"o par parece invertido ({asset.inverse})"
    elif power == 3 and 0.7 < ratio / 1000 < 1.5:
        cause = "são cerca de mil vezes maiores, como os de um contrato futuro, cotado por mil"
    elif power and 0.85 < ratio / 10.0**power < 1.15:
        times = f"{10 ** abs(power)} vezes {'maiores' if power > 0 else 'menores'}"
        cause = f"são cerca de {times}, como quando uma planilha desloca a vírgula"
    elif ratio > WIDEST_DRIFT:
        cause = "podem ser de outro ativo, ou valores de faturas em vez de cotações"
    else:
        cause = "pode ser outro ativo, um contrato futuro ou uma taxa com spread"
    return [f"Os valores estão longe da taxa de referência do BCE para {asset}: {cause}."]


def _stray_values(
    closes: Series, ratios: Series, rates: Series, asset: Asset, frequency: Frequency
) -> list[str]:
    """Outside the ECB's rates of the days around them, since on a wild day the hour matters."""
    closes, is_covered = closes[ratios.index], _is_covered(ratios, rates)
    # The file's own spread, where it has enough values to show one.
    spread = ratios[is_covered].median() if is_covered.sum() > 2 else 1
    # A value that also stands out from its neighbours needs to be less far.
    step = closes / closes.rolling(5, center=True, min_periods=3).median()
    single = _TOLERANCES[frequency][0]
    allowed = np.where(np.maximum(step, 1 / step) > single, single, max(single, WIDEST_SPREAD))
    allowed = np.where(is_covered, allowed, WIDEST_DRIFT)
    around = rates.rolling(5, center=True, min_periods=1)
    low, high = (_nearest(edge, closes, frequency) for edge in (around.min(), around.max()))
    far = closes[
        (closes > high * max(spread, 1) * allowed) | (closes < low * min(spread, 1) / allowed)
    ]
    if far.empty:
        return []
    first, rate = at(far, 0), at(far / ratios[far.index], 0).value
    values = " contra ".join(number(each, rate_decimals(each)) for each in (first.value, rate))
    more = f" e em mais {len(far) - 1} das datas" if len(far) > 1 else ""
    return [
        f"O valor está longe da taxa de referência do BCE para {asset} em {day(first.day)} "
        f"({values}){more}. Confira o arquivo."
    ]
