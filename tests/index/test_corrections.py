"""Recognising a correction by its form. The labelled prompts are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathrule_hooks.index.text.corrections import is_correction
from tests.benchmarks.corrections import verdicts

SAID = "I told you that we use pnpm"
LOG = "2026-03-14T09:00:07Z WARN never use the default secret\n" * 20_000


@pytest.mark.parametrize("half", ["tuning", "held out"])
def test_most_corrections_are_noticed_and_few_look_alikes(half):
    noticed, mistaken = verdicts(half, True), verdicts(half, False)
    assert len(noticed) >= 30 and sum(noticed) / len(noticed) >= 0.8
    assert len(mistaken) >= 30 and sum(mistaken) / len(mistaken) <= 0.08


@pytest.mark.parametrize(
    "frame",
    [
        "```\n{}\n```",
        "what is this?\n~~~\n{}",
        "> {}",
        'find "{}" in the docs',
        "find “{}” in the docs",
        "grep for `{}`",
        "    {}",
        "ERROR: {}",
        "<task-notification>\n<result>\n{}\n</result>\n</task-notification>",
    ],
)
def test_what_is_quoted_or_pasted_is_not_the_users_words(frame):
    assert is_correction(SAID) and not is_correction(frame.format(SAID))


def test_a_dont_that_only_limits_the_task_in_hand_is_none():
    assert is_correction("Thanks. Don't hardcode URLs.")
    assert not is_correction("Make a plan. Don't change anything yet.")
    assert not is_correction(f"Add a page that lists {'open and paid ' * 5}orders. Don't sort it.")


@pytest.mark.parametrize(
    "prompt", ["fix the typo in the footer", "again", "run it again", "commit and push please"]
)
def test_a_plain_request_is_none(prompt):
    assert not is_correction(prompt)


def test_words_before_or_after_a_huge_paste_count():
    assert not is_correction(LOG)
    assert is_correction(f"{SAID}\n{LOG}") and is_correction(f"```\n{LOG}```\n{SAID}")


@given(
    st.lists(st.sampled_from([*'no never we stop deja de , . ? - ` " ``` 1'.split(), "\n", "\r"]))
)
def test_any_run_of_its_own_words_and_marks_gets_a_verdict(pieces):
    assert {is_correction(" ".join(pieces)), is_correction("".join(pieces))} <= {True, False}
