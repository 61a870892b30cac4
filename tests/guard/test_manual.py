"""Every example in docs/guard.md gets the verdict that its table promises."""

import json
import re

import pytest

from tests.guard.agent import Agent, furnish, strict, with_remote
from tests.sandbox import CHECKOUT

IS_DENIED = {"Denied": True, "Denied in doubt": True, "Left alone": False, "Not seen": False}


def rows(heading):
    page = (CHECKOUT / "docs/guard.md").read_text()
    table = page.split(f"| {heading} | Example |\n|---|---|\n")[1].partition("\n\n")[0]
    for row in table.split("\n"):
        yield re.fullmatch(r"\|.* \| `(.+)` \|", row)[1].replace("\\|", "|").replace("⏎", "\n")


def examples(heading):
    for text in rows(heading):
        call = re.fullmatch(r"(\w+) (\{.*\})", text)
        yield (call[1], json.loads(call[2])) if call else ("Bash", {"command": text})


def test_the_guard_sees_what_its_manual_says(guarded, answer_to):
    guarded.write("scripts/reset.sh", "db reset\n")
    guarded.write("node_modules/x/a.py", "float(y)\n")
    for heading, is_denied in IS_DENIED.items():
        for tool, given in examples(heading):
            answer = answer_to(tool, given)
            assert bool(answer.denial) == is_denied and not answer.notice, given


# The tables whose examples are steps, of which the last is judged.
STEPS_ARE_DENIED = {
    **dict.fromkeys(("Still due", "Due in doubt", "Frozen", "Message denied"), True),
    **dict.fromkeys(("Not due", "Missed", "Not frozen", "Message allowed"), False),
}


@pytest.mark.parametrize(
    ("example", "is_denied"),
    [
        (example, denied)
        for heading, denied in STEPS_ARE_DENIED.items()
        for example in rows(heading)
    ],
)
def test_steps_end_as_the_manual_says(repo, example, is_denied):
    strict(repo, "lint", ["*.go"], require_command="lint")
    strict(repo, "changelog", ["api"], require_change="CHANGELOG.md")
    strict(repo, "frozen", [], freeze_path="db")
    strict(repo, "finished", [], forbid_message="WIP")
    agent, (*earlier, last) = Agent(furnish(repo)), example.split("` → `")
    for step in earlier:
        agent.do(step)
    answer = agent.ask(last)
    assert bool(answer.denial) == is_denied and not answer.notice


@pytest.mark.parametrize(
    ("example", "is_denied"),
    [
        (example, denied)
        for heading, denied in {"Push denied": True, "Push allowed": False}.items()
        for example in rows(heading)
    ],
)
def test_a_change_before_a_push_is_judged_as_the_manual_says(repo, example, is_denied):
    strict(repo, "changelog", ["api"], require_change="CHANGELOG.md", before="push")
    agent, (*earlier, last) = Agent(with_remote(furnish(repo))), example.split("` → `")
    agent.do(*earlier)
    answer = agent.ask(last)
    assert bool(answer.denial) == is_denied and not answer.notice


def test_a_push_is_what_the_manual_says(repo):
    strict(repo, "lint", [], require_command="lint", before="push")
    agent = Agent(furnish(repo))
    agent.do("edit a.go", "git commit -am x")
    for heading, is_denied in {"A push": True, "No push": False}.items():
        for example in rows(heading):
            answer = agent.ask(example)
            assert bool(answer.denial) == is_denied and not answer.notice, example
