"""How well corrections are recognised, and at what cost.

    python -m tests.benchmarks.corrections [PROMPTS.jsonl]

The labelled prompts are model-written and model-labelled. With a file of rows that have a `prompt`,
it also prints those that it fires on, to be read.
"""

import json
import sys
import timeit
from pathlib import Path

from pathrule_hooks.index.text import corrections, habits, weights
from pathrule_hooks.task.tasks import lesson_in

LABELLED = Path(__file__).parent.parent / "index/corrections.jsonl"
ORDINARY = "The cart total is off by a cent when a coupon applies. Can you find out why and fix it?"


def rows_of(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def verdicts(half, label):
    rows = [r for r in rows_of(LABELLED) if (r["half"], r["is_correction"]) == (half, label)]
    return [corrections.is_correction(row["prompt"]) for row in rows]


def microseconds(prompt, is_loaded):
    """Return the time to look for a correction and a habit. Only the engine has them loaded."""

    def once():
        if not is_loaded:
            weights._weights_in.cache_clear()
            habits._classes.cache_clear()
        lesson_in(prompt)

    return sorted(timeit.repeat(once, number=1, repeat=201))[100] * 1e6


def main():
    for half in ("tuning", "held out"):
        for label, name in ((True, "corrections"), (False, "look-alikes")):
            fired = verdicts(half, label)
            print(f"{half}: fires on {sum(fired)} of {len(fired)} {name}")
    for name, prompt in (("an ordinary prompt", ORDINARY), ("1 MB", f"{ORDINARY}\n" * 12_000)):
        loaded, fresh = microseconds(prompt, True), microseconds(prompt, False)
        print(f"{name}: {loaded:.0f} µs, or {fresh:.0f} µs with loading the weights")
    for file in sys.argv[1:]:
        prompts = [row["prompt"] for row in rows_of(file)]
        fired = [prompt for prompt in prompts if corrections.is_correction(prompt)]
        print(f"{file}: fires on {len(fired)} of {len(prompts)}", *map(repr, fired), sep="\n  ")


if __name__ == "__main__":
    main()
