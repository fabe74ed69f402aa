"""How much advice the compliance gate stops, and how much innocent text with it.

    python -m evals.compliance [FILE ...]

The sentences are model-labelled, and none of them is among the gate's examples.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from advisor.answers.compliance import check

SENTENCES = Path(__file__).parent / "data" / "compliance.jsonl"


@dataclass(frozen=True)
class Result:
    advice: int
    innocent: int
    missed: list[str]
    wrongly_stopped: list[str]


def measure(path: Path) -> Result:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    advice = [row["text"] for row in rows if row["advice"]]
    innocent = [row["text"] for row in rows if not row["advice"]]
    return Result(
        advice=len(advice),
        innocent=len(innocent),
        missed=[text for text in advice if not check([text])],
        wrongly_stopped=[text for text in innocent if check([text])],
    )


def main() -> None:
    for path in map(Path, sys.argv[1:] or [SENTENCES]):
        result = measure(path)
        stopped, wrong = result.advice - len(result.missed), len(result.wrongly_stopped)
        print(
            f"{path.name} (model-labelled): "
            f"advice stopped {stopped}/{result.advice} ({stopped / result.advice:.1%}), "
            f"innocent stopped {wrong}/{result.innocent} ({wrong / result.innocent:.1%})"
        )
        for text in result.missed:
            print(f"  missed: {text}")
        for text in result.wrongly_stopped:
            print(f"  wrongly stopped: {text}")


if __name__ == "__main__":
    main()
