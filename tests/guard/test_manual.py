"""Every example in docs/guard.md gets the verdict that its table promises."""

import json
import re

from tests.sandbox import CHECKOUT

IS_DENIED = {"Denied": True, "Denied in doubt": True, "Left alone": False, "Not seen": False}


def examples(heading):
    page = (CHECKOUT / "docs/guard.md").read_text()
    table = page.split(f"| {heading} | Example |\n|---|---|\n")[1].partition("\n\n")[0]
    for row in table.split("\n"):
        text = re.fullmatch(r"\|.* \| `([^`]+)` \|", row)[1].replace("\\|", "|").replace("⏎", "\n")
        call = re.fullmatch(r"(\w+) (\{.*\})", text)
        yield (call[1], json.loads(call[2])) if call else ("Bash", {"command": text})


def test_the_guard_sees_what_its_manual_says(guarded, answer_to):
    guarded.write("scripts/reset.sh", "db reset\n")
    guarded.write("node_modules/x/a.py", "float(y)\n")
    for heading, is_denied in IS_DENIED.items():
        for tool, given in examples(heading):
            answer = answer_to(tool, given)
            assert bool(answer.denial) == is_denied and not answer.notice, given
