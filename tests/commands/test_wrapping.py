"""Prose fits the terminal with its words, paths and commands whole. A pipe gets whole lines."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from pathrule_hooks.commands.wrapping import wrap
from tests.terminal import on_a_terminal

TITLE = "Refunds go back to the card that was charged, whatever the customer asks for"
BODY = "Unquestionably, " * 12 + "a refund takes five well-known working days. " * 4


@pytest.fixture
def shop(project):
    project.know("memories/refunds-go-to-the-same-card", BODY, title=TITLE)
    project.read_in_place('notes = ["../decisions-of-another-team"]')
    return project


def lines_on(columns, repo, command):
    shown = on_a_terminal(repo, *command.split(), columns=columns, env={"NO_COLOR": "1"})
    return shown.splitlines()


@pytest.mark.parametrize(
    "command",
    ["search days", "doctor", "check", "status", "read no-such-item-at-all", "add nokind Title"],
)
def test_a_terminal_gets_the_words_of_a_pipe_within_its_width(shop, command):
    lines = lines_on(60, shop, command)
    piped = shop.pathrule(*command.split(), check=False)
    assert max(map(len, (piped.stdout + piped.stderr).splitlines())) > 60
    assert all(len(line) <= 60 or " " not in line for line in lines), "\n".join(lines)
    assert " ".join(lines).split() == (piped.stdout + piped.stderr).split()


def test_a_pipe_gets_one_line_for_each_problem_and_hit(shop):
    narrow = {"check": False, "env": {"COLUMNS": "40"}}
    assert len(shop.pathrule("check", **narrow).stdout.splitlines()) == 2
    assert len(shop.pathrule("search", "days", **narrow).stdout.splitlines()) == 2


def test_an_items_own_text_and_json_are_never_wrapped(shop):
    assert BODY.strip() in map(str.strip, lines_on(40, shop, "read refunds-go-to-the-same-card"))
    assert json.loads("\n".join(lines_on(40, shop, "search days --json")))[0]["title"] == TITLE


def test_an_excerpt_is_cut_between_words(shop):
    (hit,) = json.loads(shop.pathrule("search", "days", "--json").stdout)
    assert hit["text"][0] == hit["text"][-1] == "…"
    assert set(hit["text"].strip("…").split()) <= set(BODY.split())


@pytest.mark.parametrize(
    "whole",
    [
        "rule/money-is-whole-cents",
        "`pathrule install --client claude-code --client codex --offline`.",
        "packages/design system/AGENTS.md:3:",
        "/work/My Big Shop/.pathrule",
        "pathrule approve money-is-whole-cents",
    ],
)
def test_a_name_a_path_or_a_command_is_never_split(whole, tmp_path, monkeypatch):
    (tmp_path / "My Big Shop").mkdir()
    monkeypatch.chdir(tmp_path / "My Big Shop")
    for width in range(10, 80):
        assert any(whole in line for line in wrap(f"  Now look at {whole}", width, hanging=2))


def test_later_lines_hang_unless_a_name_needs_the_room():
    assert wrap("  one two three a/long/path", 12, hanging=2) == [
        "  one two",
        "    three",
        " a/long/path",
    ]


@given(st.lists(st.text("ab-界", min_size=1, max_size=15)), st.integers(30, 80), st.integers(0, 14))
def test_any_prose_fits_and_keeps_its_words(words, width, hanging):
    lines = wrap(" ".join(words), width, hanging)
    assert all(cell_len(line) <= width for line in lines) and " ".join(lines).split() == words
