"""Telling that a sentence of a prompt states a decision or a habit, which outlasts the task.

A linear model scores each sentence by its words, its place in the prompt and its shape. The shape
hides the topic, so that what was learned of one subject holds for another. With the classes in
`word_classes.txt`, "we never squash hotfixes" has the shape `WE ALWAYS USE -s`.
"""

import re
from functools import cache
from pathlib import Path

from pathrule_hooks.index.text.sentences import Sentence, all_typed_sentences
from pathrule_hooks.index.text.weights import log_odds, ngrams, word_features

WEIGHTS_FILE = Path(__file__).with_name("habit_weights.txt")
_CLASSES_FILE = Path(__file__).with_name("word_classes.txt")
# Chosen with `python -m tests.benchmarks.cross_validation`.
_THRESHOLD = 0.4
_LONGEST_PHRASE = 3
# The class of the words that a shape keeps as they are.
_GRAMMAR = "GRAMMAR"
_ENDINGS = ("ing", "ed", "ly", "mos", "ss", "s")
# A question states nothing, unless it only ends in a request: "we use X, so can you add it?"
_CLOSING_REQUEST = re.compile(r"\w (?:, )?(?:can|could|would) you ")


def states_a_habit(prompt: str) -> bool:
    """Return whether any sentence that the person wrote states a decision or a habit."""
    return any(log_odds(WEIGHTS_FILE, one) > _THRESHOLD for one in sentence_features(prompt))


def sentence_features(prompt: str) -> list[set[str]]:
    """Return the features of each sentence that the person wrote, apart from questions."""
    sentences = all_typed_sentences(prompt)
    return [
        word_features([sentence]) | _shape_features(sentence) | {_place(index, len(sentences))}
        for index, sentence in enumerate(sentences)
        if not sentence.is_question or _CLOSING_REQUEST.search(sentence.text)
    ]


def _shape_features(sentence: Sentence) -> set[str]:
    """Return the runs in a sentence's shape, its opening, its length and its phrases' classes."""
    words, classes = sentence.text.split(), _classes()
    shape = [_shape_of(word) for word in words]
    features = set(ngrams(shape, _LONGEST_PHRASE))
    features.update(classes[run] for run in ngrams(words, _LONGEST_PHRASE) if run in classes)
    features.update(f"^{' '.join(shape[1:end])}" for end in (2, 3, 4))
    features.add(f"LENGTH {min(len(words) // 4, 5)}")
    if sentence.is_aside:
        features.add("ASIDE")
    return features - {",", _GRAMMAR}


def _shape_of(word: str) -> str:
    """Return a word's class, or only its ending if it has no class."""
    if word_class := _classes().get(word):
        return word if word_class == _GRAMMAR else word_class
    return "NUMBER" if word[0].isdigit() else "-" + next(filter(word.endswith, _ENDINGS), "")


def _place(index: int, count: int) -> str:
    if count == 1:
        return "ALONE"
    return "FIRST" if index == 0 else "LAST" if index == count - 1 else "MIDDLE"


@cache
def _classes() -> dict[str, str]:
    lines = _CLASSES_FILE.read_text("utf-8").splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return {phrase.replace("_", " "): name for name, *phrases in rows for phrase in phrases}
