"""How the detectors of corrections and habits do on tuning prompts that they were not trained on.

    python -m tests.benchmarks.cross_validation DATA

Each fifth of the prompts is judged by weights learned from the rest. A real session stays in one
fifth. It prints the real prompts that draw the request to save, to be read.
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from pathrule_hooks.index.text import corrections, habits
from tests.benchmarks.habits import labelled
from tests.index.train import statements_inside_tasks, train, tuning_prompts

FOLDS = 5


def groups_of(corrected, lasting, sessions, everyday):
    return {
        "corrections": [row["prompt"] for row in corrected if row["is_correction"]],
        "look-alikes of corrections": [r["prompt"] for r in corrected if not r["is_correction"]],
        "lasting": labelled(lasting, True),
        "lasting, moved into a task": list(statements_inside_tasks(lasting)),
        "look-alikes of lasting": labelled(lasting, False),
        "everyday": [prompt for session in everyday for prompt in session],
        "real": [prompt for session in sessions for prompt in session],
    }


def verdicts(sets):
    """Return each group's prompts, with whether each is taken for a correction and for a habit."""
    found = defaultdict(list)
    for fold in range(FOLDS):
        with TemporaryDirectory() as folder:
            corrections.WEIGHTS_FILE = Path(folder, "corrections")
            habits.WEIGHTS_FILE = Path(folder, "habits")
            train(*([row for i, row in enumerate(rows) if i % FOLDS != fold] for rows in sets))
            for name, prompts in groups_of(*(rows[fold::FOLDS] for rows in sets)).items():
                found[name] += [
                    (prompt, corrections.is_correction(prompt), habits.states_a_habit(prompt))
                    for prompt in prompts
                ]
    return found


def main():
    found = verdicts(tuning_prompts(Path(sys.argv[1])))
    for name, rows in found.items():
        _, corrected, stated = zip(*rows, strict=True)
        either = sum(map(max, corrected, stated))
        print(f"{name}: {either} of {len(rows)} ({either / len(rows):.2f}),", end=" ")
        print(f"{sum(corrected)} as a correction, {sum(stated)} as a habit")
    for prompt, is_correction, is_habit in found["real"]:
        if is_correction or is_habit:
            print("  correction" if is_correction else "  habit", repr(prompt))


if __name__ == "__main__":
    main()
