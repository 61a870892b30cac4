"""Scoring text with a linear model: a file that gives each feature a learned weight.

`python -m tests.index.train` learns the weights from labelled prompts.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pathrule_hooks.index.text.sentences import Sentence

# The feature that every text has, whatever its length.
BIAS = "*"
_LETTERS_KEPT = 6
_FEW_FEATURES = 12


def word_features(sentences: list[Sentence]) -> set[str]:
    """Return the opening word, every word and pair of words, and `?` if there is a question."""
    features = {f"^{first.text.split()[1][:_LETTERS_KEPT]}" for first in sentences[:1]}
    for sentence in sentences:
        features.update(ngrams([word[:_LETTERS_KEPT] for word in sentence.text.split()], 2))
        if sentence.is_question:
            features.add("?")
    return features - {",", BIAS}


def ngrams(words: Sequence[str], longest: int) -> list[str]:
    """Return every run of up to `longest` words."""
    return [
        " ".join(words[start : start + length])
        for length in range(1, longest + 1)
        for start in range(len(words) - length + 1)
    ]


def scale_for(features: set[str]) -> float:
    """Return the factor that keeps a long text from scoring high by its length alone."""
    return math.sqrt(_FEW_FEATURES / max(len(features), _FEW_FEATURES))


def log_odds(file: Path, features: set[str]) -> float:
    """Return the score that the weights in this file give to these features."""
    weights = _weights_in(file)
    total = math.fsum(weights.get(feature, 0.0) for feature in features)
    return weights[BIAS] + scale_for(features) * total


@cache
def _weights_in(file: Path) -> dict[str, float]:
    _header, *lines = file.read_text("utf-8").splitlines()
    return {feature: float(weight) for feature, weight in (line.split("\t") for line in lines)}
