"""The trained reader and compliance gate, against all their examples and sets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor.answers import compliance, compliance_training
from advisor.classifiers.classifier import load
from advisor.understanding.message import WEIGHTS
from advisor.understanding.training import fingerprint, read_examples
from evals.compliance import SENTENCES, measure
from evals.scoring import DATA, read_questions
from tests.support.answers import Asked

WORDS = sorted({w for q in read_questions(DATA / "questions.jsonl") for w in q.text.split()})


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join))
def test_any_jumble_of_words_gets_a_valid_plan_and_an_answer(store, question):
    assert Asked(store, question).text


@pytest.mark.slow
def test_the_readers_weights_were_learned_from_these_examples_and_features():
    assert load(WEIGHTS).fingerprint == fingerprint(read_examples()), "run `make learn`"


def test_the_gates_weights_were_learned_from_these_examples_and_features():
    current = compliance_training.fingerprint(compliance_training.read_samples())
    assert load(compliance.WEIGHTS).fingerprint == current, "run `make learn`"


def test_sentences_that_the_gate_was_not_taught():
    result = measure(SENTENCES)
    assert len(result.missed) <= 0.08 * result.advice, result.missed
    assert len(result.wrongly_stopped) <= 0.03 * result.innocent, result.wrongly_stopped
