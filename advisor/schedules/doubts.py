"""What would keep a schedule from doing what its owner expects."""

from advisor.domain.run import BUILTIN, Brief, Request
from advisor.errors import BadInputError
from advisor.market.market import Market
from advisor.roles.builtin_planner import plan_query
from advisor.roles.model_plan import refused_by_code
from advisor.store.books import Books
from advisor.store.records import Store
from advisor.understanding.conversation import with_query
from advisor.understanding.requests import ON_A_BOOK


def doubts(request: Request, store: Store, market: Market) -> list[str]:
    """Found by planning the question, with no model and no quotes."""
    brief = Brief(request=with_query(request, store))
    if brief.query.asks("alert", "proposal", "other_alert"):
        gaps = ["Escreva só o que quer receber, como “Qual a cotação do dólar?”."]
    elif request.settings.models["planner"] == BUILTIN:
        gaps = plan_query(brief).gaps
    else:
        gaps = refused_by_code(brief)
    found = [f"Esta pergunta não terá resposta completa. {' '.join(gaps)}"] * bool(gaps)
    try:
        if request.source:
            market.check_source(request.source)
        if request.book or brief.query.asks(*ON_A_BOOK):
            Books(store.engine).check(request.book)
    except BadInputError as error:
        found.append(str(error))
    return found
