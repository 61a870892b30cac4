"""What `--help` shows to someone who has not read the docs."""

import click
import pytest

from pathrule_hooks.commands.main import VERBS, _load
from pathrule_hooks.kinds import KINDS

ALL_VERBS = [verb for verbs in VERBS.values() for verb in verbs]
# Those of version 0.1.0.
RELEASED = """init install doctor engine uninstall add edit import enrich library learn review
    approve reject search list read check stats archive context explain session compile mcp hook"""


def test_help_leads_with_the_first_weeks_verbs_and_lists_every_released_one(bare):
    shown = bare.pathrule("--help").stdout
    lines = shown.partition("Start here:\n")[2].splitlines()
    verbs = [line.split()[0] for line in lines if line[2:3].strip() and line[0] == " "]
    assert verbs == ALL_VERBS and set(RELEASED.split()) <= set(verbs)
    assert verbs[:2] == ["install", "init"] and len(VERBS["Start here"]) <= 7
    assert max(map(len, shown.splitlines())) <= 80 and "...\n" not in "\n".join(lines)


@pytest.mark.parametrize("verb", ALL_VERBS)
def test_a_verbs_help_fits_80_columns_and_explains_each_option(bare, verb):
    lines = bare.pathrule(verb, "--help").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert not [line for line in lines if line.count("`") % 2], "a command is split"
    command = _load(verb)
    for each in (command, *getattr(command, "commands", {}).values()):
        assert all(option.help for option in each.params if isinstance(option, click.Option))


def test_add_says_only_where_it_wrote(project):
    done = project.pathrule("add", "memory", "Refund window", "--body", "Five days.")
    assert (done.stdout, done.stderr) == ("Wrote .pathrule/memories/refund-window.md\n", "")


def test_add_explains_every_kind(bare):
    shown = bare.pathrule("add", "--help").stdout
    assert all(f"\n    {kind} " in shown for kind in KINDS)


def test_a_mistyped_verb_gets_a_suggestion(bare):
    done = bare.pathrule("reveiw", check=False)
    assert done.returncode == 2 and "Did you mean `pathrule review`?" in done.stderr


def test_a_slip_between_two_verbs_gets_both(bare):
    assert "`pathrule status`" in bare.pathrule("stauts", check=False).stderr


def test_an_empty_list_of_one_kind_does_not_deny_the_other_items(project):
    project.know("rules/a", "Text.", status="proposed")
    assert "There is no skill yet" in project.pathrule("list", "--kind", "skill").stdout
    assert "No skill is waiting" in project.pathrule("list", "--kind", "skill", "--waiting").stdout


def test_session_says_how_to_get_a_first_one_and_names_an_unknown_id(project):
    assert "Start an agent" in project.pathrule("session", check=False).stderr
    unknown = project.pathrule("session", "nope", check=False).stderr
    assert "no session has an id that starts with `nope`" in unknown


@pytest.mark.parametrize("topic", ["", "add", "library add", "engine"])
def test_help_is_a_command_too(bare, topic):
    words = topic.split()
    assert bare.pathrule("help", *words).stdout == bare.pathrule(*words, "--help").stdout


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("help reveiw", "review"),
        ("hlep", "help"),
        ("rules", "list rules"),
        ("memory add", "add memory"),
        ("show a", "read"),
        ("rm a", "archive"),
        ("Status", "status"),
        ("version", "--version"),
    ],
)
def test_another_word_for_a_command_gets_the_right_one(bare, typed, meant):
    done = bare.pathrule(*typed.split(), check=False)
    assert done.returncode == 2 and f"`pathrule {meant}`" in done.stderr


@pytest.mark.parametrize("words", ["rules", "Rule", "--kind rules", "rules --kind rule"])
def test_list_takes_a_kind_as_people_type_it(project, words):
    project.know("rules/a", "Text.")
    project.pathrule("add", "memories", "B", "--body", "Text.")
    shown = project.pathrule("list", *words.split()).stdout
    assert "rule/a" in shown and "memory/b" not in shown


def test_list_refuses_an_unknown_kind_and_two_kinds(project):
    assert "`pathrule list rules`" in project.pathrule("list", "rulez", check=False).stderr
    assert project.pathrule("list", "rules", "--kind", "skill", check=False).returncode == 2


@pytest.mark.parametrize("words", [(), ("Use cents",)])
def test_add_without_a_kind_shows_where_it_goes(project, words):
    done = project.pathrule("add", *words, check=False)
    assert done.returncode == 2 and '`pathrule add rule "TITLE"`' in done.stderr
