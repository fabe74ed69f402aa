"""Release 0.1.0 had no statements, and its drafts cited bare facts."""

import base64
import json

from advisor.answers.composition import compose
from advisor.domain.run import Closing
from tests.support.released_home import RELEASED, unpacked


def closing_of(name):
    history = json.loads(unpacked(RELEASED / "0.1.0" / "histories.tar.xz")[name])
    calls = (event.get("activityTaskScheduledEventAttributes") for event in history["events"])
    *_, last = filter(None, calls)
    return Closing.model_validate_json(base64.b64decode(last["input"]["payloads"][0]["data"]))


def test_a_draft_approved_before_the_upgrade_gives_way_to_its_results_own_words():
    brief = closing_of("approved.json").brief
    assert not any(step.result.statements for step in brief.results)
    answer, faults = compose(brief.draft, brief)
    assert faults and not answer.commentary and "{{" not in answer.markdown
    assert answer.facts and all(fact.text in answer.markdown for fact in answer.facts)
