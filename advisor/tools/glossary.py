from typing import Annotated

from pydantic import AfterValidator, Field

from advisor.answers.refusals import refusal
from advisor.portuguese.glossary import TERMS, find_terms
from advisor.portuguese.printing import listed
from advisor.toolkit.arguments import Arguments
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.workbench import Workbench


def _known_term(term: str) -> str:
    if term in TERMS:
        return term
    if not (found := find_terms(term)):
        raise ValueError(f"o glossário só tem: {', '.join(TERMS)}")
    return found[0]


class GlossaryArguments(Arguments):
    terms: list[Annotated[str, AfterValidator(_known_term)]] = Field(
        min_length=1, max_length=6, description="Os termos, pelo nome: PTAX, spread, NDF."
    )


def glossary(arguments: GlossaryArguments, bench: Workbench) -> None:
    terms = {key: TERMS[key] for key in arguments.terms}
    bench.reading = f"significado de {listed(term.name for term in terms.values())}"
    for key, term in terms.items():
        bench.text.say(key, term.text)
        bench.text.end_paragraph()


def plan(outline: Outline) -> None:
    if terms := outline.query.named("term"):
        outline.call("glossary", terms=terms[:4])
    else:
        outline.gaps.append(refusal("unknown_term"))
        outline.offers.append("help")


TOOL = Tool(
    name="glossary",
    action="DATA_FETCH",
    title="Glossário",
    description="O que significa um termo de câmbio ou de mercado.",
    arguments=GlossaryArguments,
    run=glossary,
    sample={"terms": ["ptax", "spread"]},
    position=20,
    serves={"explain": Offer("O que é {term}", "O que é {term}?")},
    plan=plan,
)
