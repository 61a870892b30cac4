"""Learn the weights for corrections and for habits from the tuning prompts.

    python -m tests.index.train DATA

Model-written prompts alone make both fire on too many ordinary requests. So the real prompts in
`DATA` that have no set form of a correction count as teaching nothing. Each case has an
importance, which `tests.benchmarks.cross_validation` helps to choose.
"""

import random
import re
import sys
from pathlib import Path

from pathrule_hooks.index.text import corrections, habits
from pathrule_hooks.index.text.correction_forms import has_correction_form
from pathrule_hooks.index.text.sentences import typed_sentences
from pathrule_hooks.index.text.weights import word_features
from tests.benchmarks.corrections import LABELLED, rows_of
from tests.benchmarks.habits import TUNING, real_sessions
from tests.index.regression import Example, fit, write_weights


def tuning_prompts(data):
    """Return the labelled corrections, the labelled habits, and two sets of real sessions."""
    everyday = [[row["prompt"]] for row in rows_of(data / "relevance/everyday/prompts.jsonl")]
    corrected = [row for row in rows_of(LABELLED) if row["half"] == "tuning"]
    return corrected, rows_of(TUNING), real_sessions(data), everyday


def train(corrected, lasting, *real):
    """Write both files of weights."""
    prompts = [prompt for sessions in real for session in sessions for prompt in session]
    ordinary = [prompt for prompt in prompts if not has_correction_form(typed_sentences(prompt))]
    write_weights(corrections.WEIGHTS_FILE, correction_weights(corrected, lasting, ordinary))
    write_weights(habits.WEIGHTS_FILE, habit_weights(corrected, lasting, ordinary))


def correction_weights(corrected, lasting, ordinary):
    cases = [(row["prompt"], row["is_correction"], 1) for row in corrected]
    cases += [(row["prompt"], False, 1) for row in lasting if not row["is_lasting"]]
    cases += [(prompt, False, 0.3) for prompt in ordinary]
    examples = [Example([word_features(typed_sentences(text))], *rest) for text, *rest in cases]
    return fit(examples, lambda feature: 0.3)


def habit_weights(corrected, lasting, ordinary):
    cases = [(row["prompt"], row["is_lasting"], 1) for row in lasting]
    cases += [(prompt, True, 1) for prompt in statements_inside_tasks(lasting)]
    # Only some corrections state a habit, so they count for little.
    cases += [(row["prompt"], True, 0.1) for row in corrected if row["is_correction"]]
    cases += [(row["prompt"], False, 0.5) for row in corrected if not row["is_correction"]]
    cases += [(prompt, False, 1) for prompt in ordinary]
    examples = [Example(habits.sentence_features(text), *rest) for text, *rest in cases]
    # Classes, which are in capitals, hold for other authors better than words do.
    return fit(examples, lambda feature: 0.06 if feature.isupper() else 0.25)


def statements_inside_tasks(lasting):
    """Yield each lone statement before or within a task, since most other statements end one."""
    chance = random.Random(1)
    split = [(re.split(r"(?<=[.?!]) ", row["prompt"]), row["is_lasting"]) for row in lasting]
    tasks = [sentences for sentences, label in split if not label and len(sentences) > 2]
    for sentences, label in split:
        if label and len(sentences) == 1:
            task = chance.choice(tasks)
            place = chance.choice([0, chance.randint(1, len(task) - 1)])
            yield " ".join([*task[:place], sentences[0].rstrip(".") + ".", *task[place:]])


if __name__ == "__main__":
    train(*tuning_prompts(Path(sys.argv[1])))
