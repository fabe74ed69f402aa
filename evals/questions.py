"""Runs question sets through the real workflow, offline, in a fresh home.

    python -m evals.questions [FILE ...] [--env-file FILE] [--every N] [--show] [--ptax]

Models and their keys come from the env file (`.env` by default). Keys in the environment are
cleared, so that a benchmark never spends money by accident.
"""

import argparse
import asyncio
import os
import time
import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from advisor.domain.analysis import Analysis
from advisor.domain.run import BUILTIN
from advisor.importing.books.reader import read_book
from advisor.settings import Settings
from advisor.store.books import Books
from advisor.wiring import Services, open_services
from cli.logs import start_logging
from cli.runner import open_runner
from evals.ptax import cache_ecb_as_ptax
from evals.scoring import DATA, Question, missing_figures, read_questions, score


@dataclass(frozen=True)
class Trial:
    question: Question
    analysis: Analysis
    seconds: float

    @property
    def result(self) -> str:
        return score(self.question, self.analysis.status, self.analysis.answer)

    def approved_within(self, drafts: int) -> bool:
        return any(check.can_deliver for check in self.analysis.verifications[:drafts])


async def run(services: Services, files: list[Path], every: int, show: bool) -> None:
    async with open_runner(services) as runner:
        for file in files:
            trials = []
            if (book := file.with_suffix(".csv")).exists():
                # As the only book, it needs no naming.
                Books(services.store.engine).save(read_book(book, "planilha"), replace=True)
            for question in read_questions(file)[::every]:
                thread = uuid.uuid4().hex if question.previous else None
                for message in [*question.previous, question.text]:
                    began = time.perf_counter()
                    request = services.settings.request(message, question.as_of, thread_id=thread)
                    analysis = await runner.analyse(request)
                trials.append(Trial(question, analysis, time.perf_counter() - began))
                print_trial(trials[-1], show)
            print_summary(file.name, trials, set(request.settings.models.values()))


def print_trial(trial: Trial, show: bool) -> None:
    question, analysis = trial.question, trial.analysis
    if not (show or question.must or trial.result != "right"):
        return
    said = " | ".join([*question.previous, question.text])
    print(f"\n[{question.id}] {said} -> {analysis.status}", flush=True)
    if question.must:
        print(f"  must: {question.must}")
    for draft in analysis.verifications:
        print(f"  draft: {draft.verdict} {' '.join(draft.issues)}")
    if missing := missing_figures(question, analysis.answer):
        print(f"  missing: {'; '.join(missing)}")
    if analysis.answer:
        print(
            "  "
            + " ".join([analysis.answer.markdown, *analysis.answer.limitations]).replace("\n", " ")
        )


def print_summary(name: str, trials: list[Trial], models: set[str]) -> None:
    count = len(trials)
    scored = Counter(trial.result for trial in trials if not trial.question.must)
    servable = [trial.result for trial in trials if trial.question.is_servable]
    # A run that fell back, or needed no model, says nothing about the model's drafts.
    fell_back = [
        t
        for t in trials
        if t.analysis.answer and any("(builtin)" in note for note in t.analysis.answer.limitations)
    ]
    own = [
        t
        for t in trials
        if t not in fell_back and (models == {BUILTIN} or t.analysis.usage.model_calls)
    ]
    complex_runs = [
        t.seconds for t in trials if t.analysis.plan and t.analysis.plan.complexity != "low"
    ]

    def approval(drafts: int) -> str:
        return f"{sum(t.approved_within(drafts) for t in own)} of {len(own)}" + (
            f" ({sum(t.approved_within(drafts) for t in own) / len(own):.0%})" if own else ""
        )

    rows = [
        (
            "right / wrong / declined",
            " / ".join(str(scored[k]) for k in ("right", "wrong", "declined"))
            if scored
            else "traps: read above",
            "",
        ),
        ("right, of those servable", f"{servable.count('right')} of {len(servable)}", ""),
        (
            "statuses",
            ", ".join(f"{n} {s}" for s, n in Counter(t.analysis.status for t in trials).items()),
            "",
        ),
        ("runs where builtin took over", str(len(fell_back)), ""),
        ("approved on the first draft", approval(1), "over 70%"),
        ("approved within three", approval(3), "over 95%"),
        (
            "model calls per question",
            f"{sum(t.analysis.usage.model_calls for t in trials) / count:.1f}",
            "",
        ),
        (
            "cost per question",
            f"US$ {sum(t.analysis.usage.cost_usd for t in trials) / count:.4f}",
            "",
        ),
        ("median time", f"{median(t.seconds for t in trials):.2f} s", ""),
        (
            "slowest complex question",
            f"{max(complex_runs):.2f} s" if complex_runs else "none",
            "under 60 s",
        ),
    ]
    print(f"\n{name}: {count} questions, {', '.join(sorted(models))}")
    for label, value, target in rows:
        print(f"  {label:30} {value:28} {'hosted-model target: ' + target if target else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=[DATA / "questions.jsonl"])
    parser.add_argument("--env-file", default=".env")
    parser.add_argument("--every", type=int, default=1, help="run only every Nth question")
    parser.add_argument("--show", action="store_true", help="print every answer")
    parser.add_argument("--ptax", action="store_true", help="let the ECB's rates stand for it")
    options = parser.parse_args()
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "E2B_")):
            del os.environ[name]
    with TemporaryDirectory() as home:
        start_logging(Path(home, "advisor.log"))
        settings = Settings(
            _env_file=options.env_file,
            advisor_home=Path(home),
            live_data=False,
            database_url=None,
            temporal_address=None,
        )
        with open_services(settings) as services:
            if options.ptax:
                cache_ecb_as_ptax(services.store)
            asyncio.run(run(services, options.files, options.every, options.show))


if __name__ == "__main__":
    main()
