"""How often a prompt draws the request to save a decision or a habit.

    python -m tests.benchmarks.habits [DATA]

The labelled prompts are model-written and model-labelled. With `DATA`, it also counts the prompts
of `pathrulebench/`. The real prompts of `sessions/` are tuning data: see `cross_validation`.
"""

import sys
from pathlib import Path

from pathrule_hooks.index.text.habits import states_a_habit
from pathrule_hooks.task.tasks import lesson_in
from tests.benchmarks.corrections import rows_of

TUNING = Path(__file__).parent.parent / "index/lasting_tuning.jsonl"
HELD_OUT = TUNING.with_name("lasting_held_out.jsonl")
NOT_RECORDED = "(a long prompt)"


def labelled(rows, label):
    return [row["prompt"] for row in rows if row["is_lasting"] == label]


def real_sessions(data):
    """Return the prompts that people typed in each session."""
    return [
        [e["prompt"] for e in session["events"] if e.get("prompt", NOT_RECORDED) != NOT_RECORDED]
        for session in rows_of(data / "sessions/sessions.jsonl")
    ]


def report(name, prompts):
    fired = sum(bool(lesson_in(prompt)) for prompt in prompts)
    print(f"{name}: {fired} of {len(prompts)}, {sum(map(states_a_habit, prompts))} as a habit")


def main():
    for name, file in (("tuning", TUNING), ("held out", HELD_OUT)):
        report(f"{name}, lasting", labelled(rows_of(file), True))
        report(f"{name}, look-alikes", labelled(rows_of(file), False))
    for data in map(Path, sys.argv[1:]):
        turns = rows_of(data / "pathrulebench/sessions.jsonl")
        for label, name in ((True, "lasting"), (False, "others")):
            prompts = [turn["prompt"] for turn in turns if bool(turn.get("lasting")) == label]
            report(f"pathrulebench, {name}", prompts)


if __name__ == "__main__":
    main()
