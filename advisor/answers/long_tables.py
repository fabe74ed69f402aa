"""A long table waits in the store while its run goes on, so that every message stays small."""

from advisor.domain.answer import Answer, Table
from advisor.domain.plan import StepResult
from advisor.store.records import Store, artifact_id

# Of each end. A model sees fewer.
CARRIED_ROWS = 60


def shelve(result: StepResult, store: Store) -> StepResult:
    for table in result.result.tables if result.result else []:
        rest = table.rows[CARRIED_ROWS:-CARRIED_ROWS]
        if rest and not any(cell.fact_id for row in rest for cell in row):
            store.keep([content := table.model_dump_json().encode()])
            table.whole = artifact_id(content)
            del table.rows[CARRIED_ROWS:-CARRIED_ROWS]
    return result


def restore(answer: Answer, store: Store) -> None:
    answer.tables = [
        Table.model_validate_json(store.artifact(table.whole)) if table.whole else table
        for table in answer.tables
    ]
