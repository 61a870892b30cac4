"""A person sees all of a text, and no text drives their terminal."""

import json

import pytest

from pathrule_hooks.visible import visible, visible_json
from tests.terminal import on_a_terminal

HOSTILE = "a\x1b]0;hi\x07b\x1b[8mc\x9bd\u202ee\U000e0041f"
SHOWN = "a<U+001B>]0;hi<U+0007>b<U+001B>[8mc<U+009B>d<U+202E>e<U+E0041>f"


def is_raw(text):
    return any(
        part in text for part in ("\x1b]", "\x07", "\x1b[8m", "\x9b", "\u202e", "\U000e0041")
    )


@pytest.fixture
def hostile(repo):
    repo.write(".pathrule/rules/text.md", f"---\ntitle: {HOSTILE}\n---\n{HOSTILE}")
    repo.write(".pathrule/rules/status.md", f"---\nstatus: {HOSTILE}\n---\nText")
    repo.write(f".pathrule/proposed/rules/{HOSTILE}.md", f"BODY {HOSTILE}")
    return repo


def test_no_command_prints_it_raw(hostile):
    hostile.pathrule("uninstall", "--client", "claude-code")  # doctor runs every registered hook
    commands = ["read text", "context", "list", "check", "explain x", "compile", "doctor"]
    for command in [*commands, f"read x{HOSTILE}", f"approve {HOSTILE}"]:
        shown = on_a_terminal(hostile, *command.split())
        assert not is_raw(shown) and "<U+202E>" in shown, command


def test_review_shows_all_that_would_be_approved_and_keeps_its_own_colours(hostile):
    shown = on_a_terminal(hostile, "review", stdin="s\n")
    assert f"BODY {SHOWN}" in shown and not is_raw(shown) and "\x1b[1m" in shown
    assert "\x1b" not in hostile.pathrule("review", stdin="s\n").stdout


def test_json_is_escaped_and_says_the_same(hostile):
    printed = hostile.pathrule("list", "--json").stdout
    assert not is_raw(printed) and json.loads(printed)[-1]["title"] == HOSTILE


def test_a_hook_spells_it_out_for_the_person_and_not_for_the_model(hostile):
    ban = f"constraints:\n- forbid_command: deploy\n  message: {HOSTILE}"
    hostile.write(".pathrule/rules/ban.md", f"---\nenforcement: strict\n{ban}\n---\nText")
    session = hostile.session()
    answer = session.send("SessionStart", source="startup")
    assert "<U+202E>" in answer.notice and not is_raw(answer.notice) and HOSTILE in answer.context
    assert SHOWN in session.before("Bash", {"command": "deploy"}).denial
    assert HOSTILE in hostile.mcp("pathrule_read_memory", name="text")
    payload = hostile.session().payload("UserPromptSubmit", prompt="hello")
    assert SHOWN in on_a_terminal(hostile, "hook", "--dry-run", stdin=payload)


@pytest.mark.parametrize(
    "text",
    ["a\tb\n", "café 支付 שלום", "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", "می\u200cخواهم"],
)
def test_ordinary_writing_is_left_alone(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    "text", ["a\rb", "a\u200bb", "a\u200db", "é\u200d\u200c", "🎉\ufe01", "🎉\U000e0100", "\u2066"]
)
def test_what_hides_text_is_spelled_out(text):
    assert "<U+" in visible(text) and visible(visible(text)) == visible(text)
    document = visible_json(json.dumps(text, ensure_ascii=False))
    assert json.loads(document) == text and visible(document) == document
