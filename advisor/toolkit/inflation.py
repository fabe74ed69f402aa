"""The IPCA, as far as it was published on the reference date."""

from datetime import date, timedelta

from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market.checks import holes
from advisor.market.prices import Prices
from advisor.toolkit.workbench import Workbench

# A month's IPCA is out by the 12th of the next, and SGS doesn't record the day.
IPCA_DELAY = timedelta(days=12)


def last_published(as_of: date) -> date:
    """The last day of the latest month whose IPCA is out."""
    return (as_of - IPCA_DELAY + timedelta(days=1)).replace(day=1) - timedelta(days=1)


def monthly_ipca(bench: Workbench, since: date, until: date) -> Prices:
    """Each month's percentage, dated its first day."""
    published = last_published(bench.as_of)
    if since > published:
        raise NoDataError(f"O IPCA de {since:%m/%Y} ainda não tinha sido divulgado.")
    [prices] = bench.load([Asset("IPCA.month")], since, min(until, published), only="sgs")
    bench.gaps += holes(prices.closes, "monthly")
    return prices
