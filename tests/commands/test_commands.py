import json
import shutil

import pytest

from pathrule_hooks.commands.main import VERBS


@pytest.fixture
def fresh(project):
    shutil.rmtree(project.root / ".pathrule")
    return project


def test_help_lists_every_verb(bare):
    shown = bare.pathrule("--help").stdout
    assert all(f"  {verb} " in shown for verbs in VERBS.values() for verb in verbs)


def test_init_makes_a_clean_workspace_at_the_git_root_and_offers_import(fresh):
    folder = fresh.write("api/AGENTS.md", "Text.").parent
    assert "pathrule import" in fresh.pathrule("init", cwd=folder).stdout
    assert fresh.pathrule("check").stdout == "No problems.\n"
    assert "already" in fresh.pathrule("init").stdout


def test_init_refuses_to_nest_either_way(fresh):
    (fresh.root / "api/deep").mkdir(parents=True)
    fresh.pathrule("init", "api")
    for folder in ("api/deep", "."):
        assert "do not nest" in fresh.pathrule("init", folder, check=False).stderr


def test_without_a_workspace_the_error_names_the_fix(fresh):
    done = fresh.pathrule("list", check=False)
    assert (
        done.returncode == 1 and "pathrule init" in done.stderr and "Traceback" not in done.stderr
    )


def test_add_takes_the_body_from_a_pipe_and_never_overwrites(project):
    project.pathrule("add", "memory", "[b]Refunds[/b]", "--path", "api", stdin="PIPED\n")
    assert "PIPED" in project.pathrule("read", "b-refunds-b").stdout
    assert "[b]Refunds[/b]" in project.pathrule("list").stdout
    assert (
        "already exists"
        in project.pathrule("add", "memory", "[b]Refunds[/b]", "-b", "x", check=False).stderr
    )


def test_explain_says_why_and_agrees_with_the_hook(repo):
    repo.write("api/cart.py")
    repo.know("rules/here", "Text.", paths=["api"])
    repo.know("rules/below", "Text.", paths=["web"])
    repo.know("rules/waits", "Text.", status="proposed")
    repo.know("memories/match", "Text.", title="Refund approval window")
    repo.know("memories/other", "Text.")
    arguments = ("explain", "refund approval window", "--path", "api/cart.py")
    shown = json.loads(repo.pathrule(*arguments, "--json").stdout)
    assert {item["item"]: (item["sent"], item["why"]) for item in shown["items"]} == {
        "rule/here": ("whole", "a rule that covers the focus"),
        "memory/match": ("whole", "matches the prompt"),
        "memory/other": ("title", "covers the focus, but does not match the prompt"),
        "rule/below": ("not sent", "lies below the focus, and does not match the prompt"),
        "rule/waits": ("not sent", "it is proposed"),
    }
    block = repo.session().submit("refund approval window in api/cart.py")
    assert shown["budget"]["bytes"] == len(block.encode())
    assert "of 2,000 tokens (rule " in repo.pathrule(*arguments).stdout


def test_check_follows_renames_and_finds_duplicates_and_strays(project):
    text = "Refunds over one hundred euros need a second approval from finance."
    project.know("rules/a", text, paths=["api/billing/*.py", "README.md", "*.go", "!gone"])
    project.know("memories/b", f"{text} Always.")
    project.write(".pathrule/rule/typo.md", "Text.")
    project.write("README.md")
    project.write("api/billing/tax.py", "rate = 20\n")
    project.commit()
    project.git("mv", "api/billing", "api/payments")
    project.commit()
    project.git("mv", "api", "server")
    shown = project.pathrule("check").stdout
    assert "`api/billing/*.py` matches no file. It was renamed to `server/payments/*.py`" in shown
    assert "`*.go` matches no file" in shown and "near duplicate of memory/b" in shown
    assert ".pathrule/rule: it is not read" in shown and shown.endswith("0 errors, 4 warnings\n")
    assert project.pathrule("check", "--strict", check=False).returncode == 1
