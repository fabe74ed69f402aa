"""An analysis as HTML: the fragments of the web page, and the report that stands alone."""

import base64
from datetime import datetime
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from advisor.analytics.series import Series
from advisor.domain.analysis import Analysis
from advisor.domain.answer import Chart
from advisor.domain.fact import Fact
from advisor.domain.thread import Turn
from advisor.portuguese.printing import day, fact_dates, number, rate_decimals, sentence
from advisor.reports.markdown import COMMENTARY, NOTICE, circumstances, headline, unsaid_limitations
from advisor.reports.origin import Quotes, quotes_behind
from advisor.reports.prose import to_html
from advisor.settings import SAO_PAULO
from advisor.store.records import Store

Options = dict[str, str]
"""What a question was asked with, so that it can be asked again."""

FIGURE_BUTTON = Markup('<button type="button" class="figure" data-fact="{}">{}</button>')
FIGURE_LINK = Markup('<a class="figure" href="#{}">{}</a>')


def answer_fragment(analysis: Analysis, run_url: str | None, options: Options | None = None) -> str:
    """Each figure is a button, for the page to open its origin."""
    values = {"analysis": analysis, "run_url": run_url, "options": options or {}}
    return _render("answer.html", mark=FIGURE_BUTTON.format, **values)


def reply_fragment(turn: Turn, reply: str | None, options: Options) -> str:
    """A free chat's."""
    return _render("reply.html", turn=turn, reply=reply, options=options)


def today_fragment(card: str, store: Store, **values: Any) -> str:
    """It is stored nowhere, so it carries the origins of its figures."""
    behind = partial(quotes_behind, store=store)
    return _render(f"today_{card}.html", mark=FIGURE_BUTTON.format, behind=behind, **values)


def origin_fragment(fact: Fact, quotes: list[Quotes]) -> str:
    return _render("origin.html", fact=fact, quotes=quotes)


def report(analysis: Analysis, quotes: list[Quotes]) -> str:
    """One file with no script, in which each figure links to its row in the table of facts."""
    return _render("report.html", analysis=analysis, quotes=quotes, mark=FIGURE_LINK.format)


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("advisor.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"NOTICE": NOTICE, "prose": to_html}
    templates.globals["COMMENTARY"] = COMMENTARY
    templates.filters |= {
        "day": day,
        "dates": fact_dates,
        "moment": _moment,
        "number": number,
        "rate": lambda value: number(value, rate_decimals(value) + 2 * (value < 1000)),
        "exact": lambda value: f"{value:.12g}".replace(".", ",").replace("-", "−"),
        "image": _image,
        "sparkline": _sparkline,
        "headline": headline,
        "circumstances": circumstances,
        "sentence": sentence,
        "unsaid": unsaid_limitations,
    }
    return templates


def _moment(value: datetime) -> str:
    return f"{value.astimezone(SAO_PAULO):%d/%m/%Y %H:%M}"


def _sparkline(closes: Series) -> str:
    """The points of a line in a square of side 100."""
    heights = (closes.max() - closes) / ((closes.max() - closes.min()) or 1) * 100
    step = 100 / max(len(closes) - 1, 1)
    return " ".join(f"{n * step:.1f},{y:.1f}" for n, y in enumerate(heights))


def _image(chart: Chart) -> str:
    """As an image, an SVG can neither run a script nor fetch anything."""
    if not chart.spec:
        return f"data:image/png;base64,{chart.png}"
    import vl_convert

    svg = vl_convert.vegalite_to_svg(chart.spec).encode()
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
