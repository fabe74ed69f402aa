from typing import Annotated

from pydantic import AfterValidator, Field

from advisor.language.glossary import TERMS, find_terms
from advisor.language.printing import listed
from advisor.tools.arguments import Arguments
from advisor.tools.workbench import Tool, Workbench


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


TOOL = Tool(
    name="glossary",
    action="DATA_FETCH",
    title="Glossário",
    description="O que significa um termo de câmbio ou de mercado.",
    arguments=GlossaryArguments,
    run=glossary,
)
