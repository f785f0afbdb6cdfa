"""A linear SVM that tells the sentences which state known pairs from other matches."""

from collections.abc import Sequence
from dataclasses import replace

from adhoc.extract.patterns.screen import Screen

LEAST_OF_A_CLASS = 20
MOST_WEIGHTS = 3000
REFUSED_SHARE = 0.9
"""Of wrong matches that it was not fitted on; this sets its threshold."""
LOWEST = -0.1
"""The decision value below which it takes nothing, however unlike the wrong matches."""


def fitted(screen: Screen, right: Sequence[set[str]], wrong: Sequence[set[str]]) -> Screen:
    """A worker's job, since scikit-learn takes a second to import."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.svm import LinearSVC

    held_out, examples = wrong[::3], [*right, *wrong[1::3], *wrong[2::3]]
    vectorizer = CountVectorizer(analyzer=list, min_df=2, dtype=float)
    matrix = vectorizer.fit_transform(examples).multiply([[len(each) ** -0.5] for each in examples])
    labels = [number < len(right) for number in range(len(examples))]
    svm = LinearSVC(C=0.1, class_weight="balanced", dual=False).fit(matrix, labels)
    weights = zip(vectorizer.get_feature_names_out(), svm.coef_[0].round(3).tolist(), strict=True)
    heaviest = sorted(weights, key=lambda each: -abs(each[1]))[:MOST_WEIGHTS]
    screen = replace(screen, weights=dict(heaviest), bias=0.0)
    margins = sorted(map(screen.margin, held_out))
    threshold = max(margins[int(REFUSED_SHARE * len(margins))], LOWEST - float(svm.intercept_[0]))
    return replace(screen, bias=-threshold)
