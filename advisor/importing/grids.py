"""B3's layout of a year: a row for each day of the month, and a column for each month."""

import re
from dataclasses import replace

from advisor.errors import BadInputError
from advisor.importing.cells import Row, Sheet
from advisor.importing.dates import MONTHS
from advisor.importing.layout import plain


def unfolded(sheet: Sheet) -> Sheet:
    """Such a grid as a row for each date, and any other sheet as it is."""
    for position, header in enumerate(sheet.head[:10]):
        months = {n: MONTHS.get(plain(cell)) for n, cell in enumerate(header.cells) if n and cell}
        if len(months) > 1 and all(months.values()) and plain(header.cell(0)) in ("dia", "day"):
            title = " ".join(cell for row in sheet.head[:position] for cell in row.cells)
            break
    else:
        return sheet
    days = [row for row in sheet.head[position:] if row.cell(0).isdecimal()]
    years = set(re.findall(r"\b(?:19|20)\d\d\b", f"{sheet.name} {title}"))
    if len(years) != 1 or len(days) > 31:
        raise BadInputError(
            "O arquivo é uma grade de dias por meses. Para que eu a leia, deixe um só ano, e "
            "escreva-o em um título acima dela."
        )
    rows = [
        Row(row.line, [f"{min(years)}-{month}-{row.cell(0)}", row.cell(n)])
        for n, month in months.items()
        for row in days
        if row.cell(n)
    ]
    return replace(sheet, head=[Row(header.line, ["Data", "Fechamento"]), *rows], separator=None)
