"""Warnings on a series that was read as written, but may not be what its owner thinks."""

import re

import numpy as np
import pandas as pd
from babel.numbers import is_currency

from advisor.analytics.series import Series, at
from advisor.domain.asset import Asset
from advisor.importing.daily_closes import typical_step
from advisor.importing.layout import Layout
from advisor.importing.numbers import Mark, read_number
from advisor.market.checks import Frequency, holes, jumps
from advisor.market.reference import far_from_reference
from advisor.portuguese.printing import day
from advisor.settings import today

LATE_CLOSE = (
    "O arquivo parece vir do Yahoo Finance, cujo fechamento diário de câmbio costuma refletir o "
    "dia anterior. Para o que houve em uma data, prefira a PTAX ou o BCE."
)


def warnings_about(
    closes: Series, asset: Asset, frequency: Frequency, from_yahoo: bool
) -> list[str]:
    forex = is_currency(asset.base) and is_currency(asset.quote)
    found = far_from_reference(closes, asset, frequency)
    if frequency == "daily" and (step := typical_step(closes)) >= 6:
        found.append(
            f"Os dados não são diários: há uma cotação a cada {step:.0f} dias, e medidas por "
            "pregão, como volatilidade e médias móveis, sairão erradas."
        )
    elif frequency == "daily":
        found += _a_day_early(closes) + _filled_weekends(closes, forex)
        found += [LATE_CLOSE] * (from_yahoo and forex)
    if (last := at(closes, -1).day) > today():
        found.append(f"Há datas no futuro, até {day(last)}.")
    return found + holes(closes, frequency) + jumps(closes)


def is_from_yahoo(layout: Layout, mark: Mark) -> bool:
    """By its headings, or by its fault: bars that close where they opened."""
    table = layout.table
    if re.search("adj close|stock splits|= x", table.heading):
        return True
    opening = next((n for n in table.numbers if table.name(n) in ("open", "abertura")), None)
    if opening in (None, layout.close) or len(table.dated) < 5:
        return False
    cells = [(row.cell(opening), row.cell(layout.close)) for row in table.dated]
    bars = np.array([[read_number(cell, mark) for cell in bar] for bar in cells], dtype=float)
    within, between = pd.Series(bars[:, 1] - bars[:, 0]), pd.Series(bars[:, 1]).diff()
    return bool(5 * within.abs().median() < between.abs().median())


def _a_day_early(closes: Series) -> list[str]:
    weekdays = pd.DatetimeIndex(closes.index).day_of_week
    sundays, fridays = int((weekdays == 6).sum()), int((weekdays == 4).sum())
    if sundays < 2 or fridays * 10 > sundays:
        return []
    return [
        "Há cotações aos domingos e faltam as das sextas: as datas parecem estar um dia "
        "adiantadas. Exporte o arquivo com a hora de cada barra."
    ]


def _filled_weekends(closes: Series, forex: bool) -> list[str]:
    # Only Saturdays tell: brokers have true bars on Sunday night.
    saturday = pd.DatetimeIndex(closes.index).day_of_week == 5
    count = int(saturday.sum())
    copied = int((closes == closes.shift())[saturday].sum())
    if count and (copied >= max(2 - forex, 0.8 * count) or (forex and count * 10 > len(closes))):
        return [
            "Os fins de semana parecem preenchidos, pois não há pregão aos sábados. Eles foram "
            "mantidos, o que desloca as médias, "
            "altera a contagem de pregões e reduz a volatilidade."
        ]
    return []
