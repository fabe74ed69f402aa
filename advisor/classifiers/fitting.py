"""Fits a classifier. Only training needs scikit-learn."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from advisor.classifiers.classifier import PIECE, PIECE_WEIGHT, STEP, Classifier, keys_of

# Dropping the weights under this makes the file much smaller, and changes few answers.
SMALLEST_WEIGHT = 0.04

Sample = tuple[set[str], list[str]]
"""Features, and the labels that hold."""


def fit(samples: list[Sample], closeness: float = 1) -> Classifier:
    """A linear support vector machine for each label, over TF-IDF. `closeness` is its C."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(analyzer=sorted, min_df=2).fit([seen for seen, _ in samples])
    names = [str(name) for name in vectorizer.get_feature_names_out()]
    vectorizer.idf_ *= [PIECE_WEIGHT if n[0] == PIECE else 1 for n in names]
    table = vectorizer.transform([seen for seen, _ in samples])
    counts = Counter(label for _, labels in samples for label in labels)
    labels, columns, biases = sorted(label for label in counts if counts[label] >= 5), [], []
    for label in labels:
        model = LinearSVC(C=closeness, random_state=0).fit(
            table, [label in its for _, its in samples]
        )
        weights = np.where(np.abs(model.coef_[0]) < SMALLEST_WEIGHT, 0, model.coef_[0])
        columns.append(_in_steps(weights * vectorizer.idf_))
        biases.append(model.intercept_[0] / STEP)
    keys, rows = np.unique(keys_of(names), return_index=True)
    matrix = np.array(columns).T[rows]
    return Classifier(
        labels=np.array(labels),
        biases=_in_steps(np.array(biases)),
        keys=keys,
        values=_in_steps(vectorizer.idf_[rows]),
        starts=np.cumsum([0, *np.count_nonzero(matrix, axis=1)], dtype=np.int32),
        columns=matrix.nonzero()[1].astype(np.uint8),
        weights=matrix[matrix.nonzero()],
    )


def _in_steps(values: NDArray[np.float64]) -> NDArray[np.int16]:
    return np.round(values / STEP).astype(np.int16)
