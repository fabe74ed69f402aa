"""The `history` and `show` commands, which read the store alone."""

import json
from pathlib import Path

from advisor.settings import SAO_PAULO, load_settings
from advisor.store.records import open_store
from cli.printing import one_line, present


def list_analyses(limit: int, search: str, *, as_json: bool) -> None:
    with open_store(load_settings()) as store:
        found = store.newest(limit, search=search)
    if as_json:
        fields = {"id", "created_at", "status", "question", "as_of", "thread_id", "schedule_id"}
        print(json.dumps([analysis.model_dump(mode="json", include=fields) for analysis in found]))
        return
    for analysis in found:
        assert analysis.created_at
        when = f"{analysis.created_at.astimezone(SAO_PAULO):%d/%m/%Y %H:%M}"
        status = analysis.status if analysis.has_ended else "running"
        print(f"{analysis.id}  {when}  {status:9}  {one_line(analysis.question)[:80]}")
    if not found:
        print("Nenhuma análise encontrada.")


def show_analysis(id: str, *, as_json: bool, out: Path | None) -> None:
    with open_store(load_settings()) as store:
        present(store.existing(id), store, as_json=as_json, out=out)
