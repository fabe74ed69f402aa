"""The files of a stored analysis. Each may take seconds, so a service makes them aside."""

from typing import Literal

from advisor.errors import ConflictError, NotFoundError
from advisor.executor import Executor
from advisor.reports import html, markdown
from advisor.reports.cells import as_csv
from advisor.reports.origin import all_quotes, papers_of, whole_table
from advisor.reports.workbook import workbook

Form = Literal["html", "md", "xlsx"]
Download = tuple[str, str | bytes]
"""A file's name and content."""


def report(executor: Executor, id: str, form: Form) -> Download:
    store = executor.store
    analysis = store.existing(id)
    if not (answer := analysis.answer):
        raise ConflictError("Só há relatório de uma análise que terminou com uma resposta.")
    name = f"{markdown.file_name(analysis)}.{form}"
    if form == "md":
        return name, markdown.report(analysis)
    if form == "html":
        return name, html.report(analysis, all_quotes(answer, store))
    return name, workbook(analysis, all_quotes(answer, store), papers_of(answer, store))


def table(executor: Executor, id: str, number: int) -> Download:
    analysis = executor.store.existing(id)
    answer = analysis.answer
    if not (answer and 1 <= number <= len(answer.tables)):
        raise NotFoundError("Essa resposta não tem essa tabela.")
    whole = whole_table(answer.tables[number - 1], papers_of(answer, executor.store))
    return f"{markdown.file_name(analysis)}-tabela-{number}.csv", as_csv(whole)
