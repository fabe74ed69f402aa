"""The `history`, `show` and `prune` commands, which use the store alone."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from advisor.portuguese.printing import number
from advisor.settings import SAO_PAULO, load_settings
from advisor.store.pruning import Pruning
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


def prune_analyses(days: int, *, dry_run: bool, as_json: bool) -> None:
    with open_store(load_settings()) as store:
        pruning = Pruning(store.engine)
        pruned = pruning.prune(datetime.now(UTC) - timedelta(days), dry_run=dry_run)
        # It would hold up the writes of running analyses.
        if not dry_run and not store.in_flight():
            pruning.compact()
    if as_json:
        print(json.dumps(pruned._asdict()))
        return
    print(
        f"{'Seriam apagados' if dry_run else 'Apagados'}: análises, {number(pruned.analyses, 0)}; "
        f"dados guardados, {number(pruned.artifacts, 0)} ({number(pruned.bytes / 1024, 0)} KB)."
    )
