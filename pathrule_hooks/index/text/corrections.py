"""Telling that a prompt corrects the agent or states a lasting preference.

Each word and pair of words has a weight in `correction_weights.txt`.
"""

from pathlib import Path

from pathrule_hooks.index.text.correction_forms import has_correction_form
from pathrule_hooks.index.text.sentences import Sentence, typed_sentences
from pathrule_hooks.index.text.weights import log_odds, word_features

WEIGHTS_FILE = Path(__file__).with_name("correction_weights.txt")
# How far below even odds a short prompt may score, if it has a set form of a correction.
_FORM_ALLOWANCE = 2.0
# A prompt with this many features, about forty words, is judged one sentence at a time.
_MANY_FEATURES = 74
_QUESTION_WORDS = ("why", "which", "what", "how")


def is_correction(prompt: str) -> bool:
    sentences = typed_sentences(prompt)
    if not sentences:
        return False
    features = word_features(sentences)
    if len(features) < _MANY_FEATURES:
        score = log_odds(WEIGHTS_FILE, features)
        if score > 0 and not _asks_about_the_code(sentences):
            return True
        return score > -_FORM_ALLOWANCE and has_correction_form(sentences)
    # In a long request words alone mislead, so one sentence needs both the words and a form.
    # Only the prompt's own features count, since a later sentence's first word opens no prompt.
    return any(
        log_odds(WEIGHTS_FILE, word_features([one]) & features) > 0 and has_correction_form([one])
        for one in sentences
    )


def _asks_about_the_code(sentences: list[Sentence]) -> bool:
    said = "".join(sentence.text for sentence in sentences)
    return " you" not in said and any(f" , {word} " in said for word in _QUESTION_WORDS)
