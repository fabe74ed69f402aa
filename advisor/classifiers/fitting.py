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
    from sklearn.utils.parallel import Parallel, delayed

    vectorizer = TfidfVectorizer(analyzer=sorted, min_df=2).fit([seen for seen, _ in samples])
    names = [str(name) for name in vectorizer.get_feature_names_out()]
    vectorizer.idf_ *= [PIECE_WEIGHT if n[0] == PIECE else 1 for n in names]
    table = vectorizer.transform([seen for seen, _ in samples])
    counts = Counter(label for _, labels in samples for label in labels)
    labels = sorted(label for label in counts if counts[label] >= 5)
    # Processes, since threads would share liblinear's random numbers.
    models = Parallel(n_jobs=-1 if len(samples) > 20_000 else 1)(
        delayed(LinearSVC(C=closeness, random_state=0).fit)(
            table, [label in its for _, its in samples]
        )
        for label in labels
    )
    weights = [np.where(np.abs(m.coef_[0]) < SMALLEST_WEIGHT, 0, m.coef_[0]) for m in models]
    columns = [_in_steps(each * vectorizer.idf_) for each in weights]
    biases = [model.intercept_[0] / STEP for model in models]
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
