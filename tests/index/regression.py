"""Logistic regression, for the files that `index.text.weights` reads."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from pathrule_hooks.index.text.weights import BIAS, scale_for

STEPS, RATE, MOMENTUM = 200, 0.5, 0.9
# Smaller weights are left out, to keep the file quick to load.
LEAST_WEIGHT = 0.25


class Example(NamedTuple):
    # Sets of features. A true label says that some part is positive, and not which.
    parts: list[set[str]]
    label: bool
    importance: float = 1.0


def fit(examples, penalty):
    """Return the weight of each feature that matters, under the L2 `penalty(feature)`."""
    examples = [example for example in examples if example.parts]
    seen = Counter(feature for example in examples for feature in set().union(*example.parts))
    weights = _descend(examples, [name for name in seen if seen[name] > 1], penalty)
    # A second fit lets the features that are kept make up for the others.
    return _descend(examples, [n for n in weights if abs(weights[n]) >= LEAST_WEIGHT], penalty)


def write_weights(file, weights):
    lines = [f"{name}\t{weights[name]:+.1f}\n" for name in sorted(weights)]
    file.write_text("".join(["# feature, weight\n", *lines]), "utf-8")


def _descend(examples, features, penalty):
    """Return weights by AdaGrad with momentum. An example's odds are the sum of its parts' odds."""
    names = [BIAS, *sorted(set(features) - {BIAS})]
    column_of = {name: column for column, name in enumerate(names)}
    parts = [part for example in examples for part in example.parts]
    owners = np.repeat(range(len(examples)), [len(example.parts) for example in examples])
    cells = [(row, 0, 1.0) for row in range(len(parts))] + [
        (row, column_of[name], scale_for(part))
        for row, part in enumerate(parts)
        for name in sorted(part & column_of.keys())
    ]
    rows, columns, values = map(np.array, zip(*cells, strict=True))
    _, labels, importances = zip(*examples, strict=True)
    labels, importances = np.array(labels), np.array(importances)
    penalties = np.array([0, *map(penalty, names[1:])])
    weights, velocity, squares = np.zeros((3, len(names)))
    for _ in range(STEPS):
        odds = np.exp(np.bincount(rows, values * weights[columns]))
        totals = np.bincount(owners, odds)
        errors = (importances * (totals / (1 + totals) - labels) / totals)[owners] * odds
        gradient = np.bincount(columns, values * errors[rows])
        gradient += penalties * weights
        squares += gradient**2
        velocity = MOMENTUM * velocity + (1 - MOMENTUM) * gradient
        weights -= RATE * velocity / np.sqrt(squares + 1e-9)
    return dict(zip(names, weights.tolist(), strict=True))
