"""What a newer export does to the series of the same name."""

import dataclasses

import numpy as np
from pydantic import BaseModel

from advisor.errors import BadInputError
from advisor.store.imports import ImportedSeries, Imports, ImportSummary, Side


class Comparison(BaseModel):
    """Counts of days."""

    stored: ImportSummary
    new_days: int
    changed_days: int
    """Both have them, with other values. The file's stand, whether it replaces or is appended."""
    lost_days: int
    """Only the stored series has them, so replacing loses them."""
    lost_sides: list[Side]
    obstacle: str | None
    """Why the file cannot be appended."""


def compare(stored: ImportedSeries, new: ImportedSeries) -> Comparison:
    old, fresh = stored.closes.align(new.closes, join="inner")
    return Comparison(
        stored=stored.summary,
        new_days=len(new.closes) - len(old),
        changed_days=int((~np.isclose(old, fresh, rtol=1e-9, atol=0)).sum()),
        lost_days=len(stored.closes) - len(old),
        lost_sides=sorted(stored.ptax.keys() - new.ptax.keys()),
        obstacle=_obstacle(stored, new),
    )


def appended(stored: ImportedSeries, new: ImportedSeries) -> ImportedSeries:
    comparison = compare(stored, new)
    if comparison.obstacle:
        raise BadInputError(comparison.obstacle)
    changed = comparison.changed_days
    note = [f"O último arquivo acrescentado mudou o valor de dias já guardados: {changed}."]
    return dataclasses.replace(
        stored,
        closes=new.closes.combine_first(stored.closes),
        ptax={side: new.ptax[side].combine_first(rates) for side, rates in stored.ptax.items()},
        warnings=list(dict.fromkeys(stored.warnings + new.warnings + note * bool(changed))),
    )


def _obstacle(stored: ImportedSeries, new: ImportedSeries) -> str | None:
    def kind(series: ImportedSeries) -> str:
        role = f", como PTAX de {' e '.join(sorted(series.ptax))}" * bool(series.ptax)
        return f"{series.asset}, {'mensal' if series.frequency == 'monthly' else 'por dia'}{role}"

    if kind(stored) == kind(new):
        return None
    return (
        f"Não dá para acrescentar: a série guardada é de {kind(stored)}; o arquivo, de {kind(new)}."
    )


def save(imports: Imports, new: ImportedSeries, *, replace: bool, append: bool) -> ImportedSeries:
    """Gives the series as it now stands."""
    if replace and append:
        raise BadInputError("Escolha --append ou --replace, e não os dois.")
    if append and imports.get(new.name):
        return imports.update(new.name, lambda stored: appended(stored, new))
    imports.save(new, replace)
    return new
