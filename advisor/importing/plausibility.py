"""Warnings on a series that was read as written, but may not be what its owner thinks."""

import math

import numpy as np
import pandas as pd
from babel.numbers import is_currency

from advisor.analytics.series import Series, at
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.importing.daily_closes import typical_step
from advisor.market import ecb_history
from advisor.market.checks import Frequency, holes, jumps
from advisor.portuguese.printing import day
from advisor.settings import today

# How far from the ECB's rate a single value, and the typical one, may lie. Sources fix at
# different hours, and a monthly value may be the month's average or its last.
_TOLERANCES = {"daily": (1.15, 1.03), "monthly": (1.3, 1.06)}

LATE_CLOSE = (
    "O arquivo parece vir do Yahoo Finance, cujo fechamento diário de câmbio costuma refletir o "
    "dia anterior. Para o que houve em uma data, prefira a PTAX ou o BCE."
)


def warnings_about(
    closes: Series, asset: Asset, frequency: Frequency, from_yahoo: bool
) -> list[str]:
    forex = is_currency(asset.base) and is_currency(asset.quote)
    found = _far_from_reference(closes, asset, frequency)
    if frequency == "daily" and (step := typical_step(closes)) >= 6:
        found.append(
            f"Os dados não são diários: há uma cotação a cada {step:.0f} dias, e medidas por "
            "pregão, como volatilidade e médias móveis, sairão erradas."
        )
    elif frequency == "daily":
        found += _filled_weekends(closes, forex) + [LATE_CLOSE] * (from_yahoo and forex)
    if (last := at(closes, -1).day) > today():
        found.append(f"Há datas no futuro, até {day(last)}.")
    return found + holes(closes, frequency) + jumps(closes)


def ratios_to_reference(closes: Series, asset: Asset, frequency: Frequency = "daily") -> Series:
    """Each close over the ECB's rate, on the dates for which there is one."""
    try:
        rates = ecb_history.cross_rate(ecb_history.bundled_history(), asset)
    except NoDataError:
        return closes.iloc[:0]
    days = pd.DatetimeIndex(closes.index)
    if frequency == "monthly":
        rates, days = rates.resample("MS").mean(), days.to_period("M").to_timestamp()
    return (closes / rates.reindex(days).to_numpy()).dropna()


def _far_from_reference(closes: Series, asset: Asset, frequency: Frequency) -> list[str]:
    ratios = ratios_to_reference(closes, asset, frequency)
    if ratios.empty:
        return []
    single, typical = _TOLERANCES[frequency]
    distances = np.maximum(ratios, 1 / ratios)
    if np.median(distances) <= typical:
        far = ratios[distances > single]
        if far.empty:
            return []
        more = f" e em mais {len(far) - 1} das datas" if len(far) > 1 else ""
        return [
            f"O valor está longe da taxa de referência do BCE para {asset} em "
            f"{day(at(far, 0).day)}{more}. Confira o arquivo."
        ]
    ratio = float(ratios.median())
    rates = closes[ratios.index] / ratios
    power = round(math.log10(ratio))
    if 1 / typical < (closes[ratios.index] * rates).median() < typical:
        cause = f"o par parece invertido ({asset.inverse})"
    elif power == 3 and 0.7 < ratio / 1000 < 1.5:
        cause = "são cerca de mil vezes maiores, como os de um contrato futuro, cotado por mil"
    elif power and 0.85 < ratio / 10.0**power < 1.15:
        times = f"{10 ** abs(power)} vezes {'maiores' if power > 0 else 'menores'}"
        cause = f"são cerca de {times}, como quando uma planilha desloca a vírgula"
    else:
        cause = "pode ser outro ativo, um contrato futuro ou uma taxa com spread"
    return [f"Os valores estão longe da taxa de referência do BCE para {asset}: {cause}."]


def _filled_weekends(closes: Series, forex: bool) -> list[str]:
    # Only Saturdays tell: brokers have true bars on Sunday night.
    saturday = pd.DatetimeIndex(closes.index).day_of_week == 5
    count = int(saturday.sum())
    copied = int((closes == closes.shift())[saturday].sum())
    if count and (copied >= max(2, 0.8 * count) or (forex and count * 10 > len(closes))):
        return [
            "Os fins de semana parecem preenchidos, pois não há pregão aos sábados. Eles foram "
            "mantidos, o que altera a contagem de pregões e reduz a volatilidade."
        ]
    return []
