"""Recognising a decision or a habit inside a task. The labelled prompts are model-labelled."""

import pytest

from pathrule_hooks.index.text.habits import WEIGHTS_FILE, states_a_habit
from pathrule_hooks.task.tasks import lesson_in
from tests.benchmarks.corrections import rows_of
from tests.benchmarks.habits import HELD_OUT, TUNING, labelled

HABIT = "We always stream exports."


def test_the_weights_fit_the_tuning_prompts():
    """It fails if the features or the classes change and the weights are not learned again."""
    noticed, mistaken = (
        [states_a_habit(prompt) for prompt in labelled(rows_of(TUNING), label)]
        for label in (True, False)
    )
    assert sum(noticed) / len(noticed) >= 0.95 and sum(mistaken) / len(mistaken) <= 0.02


def test_most_held_out_habits_draw_the_request_and_few_look_alikes_do():
    noticed, mistaken = (
        [bool(lesson_in(prompt)) for prompt in labelled(rows_of(HELD_OUT), label)]
        for label in (True, False)
    )
    assert sum(noticed) / len(noticed) >= 0.85 and sum(mistaken) / len(mistaken) <= 0.1


def test_no_word_is_in_two_classes():
    lines = WEIGHTS_FILE.with_name("word_classes.txt").read_text().splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()[1:]]
    assert len(words) == len(set(words)) > 0


@pytest.mark.parametrize(
    "task",
    [
        "[PAY-212] Add the export.",
        "Debug the export.",
        "Error handling is next.",
        "Add a column. Fill it in. " * 100,
    ],
)
def test_a_typed_line_is_not_taken_for_a_paste(task):
    assert states_a_habit(f"{task} {HABIT}") and states_a_habit(f"{task} {HABIT}\n")
    assert not states_a_habit(task)


@pytest.mark.parametrize("opening", ["DEBUG", "debug", "Error:", "TypeError", "[INFO]"])
def test_a_line_of_a_log_states_nothing(opening):
    assert not states_a_habit(f"{opening} export done. {HABIT}")


def test_a_sentence_in_the_middle_of_many_counts():
    steps = "Add a column. Fill it in. " * 10
    assert states_a_habit(f"{steps}{HABIT} {steps}") and not states_a_habit(steps)


@pytest.mark.parametrize(
    "frame", ["```\n{}\n```", "> {}", 'Add a banner that says "{}"', "Is it true that {}?"]
)
def test_what_is_quoted_or_asked_is_not_stated(frame):
    assert states_a_habit(HABIT) and not states_a_habit(frame.format(HABIT.rstrip(".")))


@pytest.mark.parametrize(
    ("prompt", "is_lasting"),
    [
        ("Add the export. By the way, we always stream exports.", True),
        ("Add the job. We decided to drop MySQL support.", True),
        ("Add the cron. All times in config are UTC.", True),
        ("Add the route. We never log bodies so that tokens stay out of the logs.", True),
        ("We always stream exports, so can you do that here?", True),
        ("Do we always need to run the migrations?", False),
        ("Orders are never marked as paid. Look at the webhook.", False),
        ("Add a test that tokens always expire.", False),
        ("Find all places where we always pass true.", False),
        ("I concede defeat. let's go back", False),
    ],
)
def test_a_statement_counts_and_a_fault_or_a_tasks_subject_does_not(prompt, is_lasting):
    assert states_a_habit(prompt) == is_lasting
