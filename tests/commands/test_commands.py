import json
import shutil

import pytest


@pytest.fixture
def fresh(project):
    shutil.rmtree(project.root / ".pathrule")
    return project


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
        "rule/here": ("whole", "a rule for these paths"),
        "memory/match": ("whole", "matches the prompt"),
        "memory/other": ("title", "applies here, but does not match the prompt"),
        "rule/below": ("not sent", "applies only in a sub-folder, and does not match the prompt"),
        "rule/waits": ("not sent", "it is proposed"),
    }
    block = repo.session().submit("refund approval window in api/cart.py")
    assert shown["budget"]["bytes"] == len(block.encode())
    assert "2,000 of everything else" in " ".join(repo.pathrule(*arguments).stdout.split())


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


def test_init_says_what_it_found_and_what_each_client_would_miss(fresh):
    fresh.sandbox.install()
    for path in ("AGENTS.md", "api/AGENTS.md", ".cursorrules", "docs/adr/0001-a.md"):
        fresh.write(path, f"Only in {path}.")
    shown = fresh.pathrule("init").stdout
    assert "3 instruction files and 1 note" in shown
    claude, codex = shown.split("Without Pathrule")[1:]
    assert "in 1 file:" in claude and "api/AGENTS.md" not in claude
    assert "in 2 files:" in codex and "api/AGENTS.md" in codex and ".cursorrules" in codex
    assert 'notes = ["docs/adr"]' in fresh.read(".pathrule/config.toml")


def test_init_local_leaves_no_trace_and_still_delivers(fresh):
    fresh.sandbox.install()
    fresh.write(".cursorrules", "RULE")
    fresh.commit()
    fresh.write(".git/info/exclude", "# no line break")
    for _ in range(2):
        fresh.pathrule("init", "--local")
    fresh.pathrule("add", "rule", "Mine", "-b", "MINE")
    block = fresh.session().start()
    assert "RULE" in block and "MINE" in block and fresh.git("status", "--porcelain") == ""
    assert fresh.read(".git/info/exclude") == "# no line break\n/.pathrule/\n"


def test_init_sources_adds_to_an_existing_config_once(project):
    project.configure("# mine\r\n[budget]\r\nprompt_tokens = 900")
    folder = project.write("api/AGENTS.md", "Text.").parent
    assert "--sources" in project.pathrule("init").stdout
    for _ in range(2):
        assert "1 instruction file" in project.pathrule("init", "--sources", cwd=folder).stdout
    config = project.read(".pathrule/config.toml")
    assert config.startswith("# mine\r\n[budget]\r\nprompt_tokens = 900\r\n\r\n[sources]\r\n")
    assert config.count("[sources]") == 1


def test_session_shows_what_was_loaded_added_and_held_back(repo):
    repo.read_in_place().write("AGENTS.md", "Run the linter before each commit.")
    repo.write(".cursorrules", "Something else.")
    session = repo.session("codex")
    session.start()
    session.prompt("ok")
    rows = [" ".join(row.split()) for row in repo.pathrule("session").stdout.splitlines()]
    shown = json.loads(repo.pathrule("session", "--json").stdout)
    assert shown["tokens_loaded_by_client"] == shown["tokens_held_back"] > 0
    for what, item in (
        ("client loaded", "AGENTS.md"),
        ("added in full", ".cursorrules"),
        ("already there", "AGENTS.md"),
    ):
        assert sum(what in row and row.endswith(item) for row in rows) == 1


@pytest.mark.parametrize("number", ["9" * 5000, "9" * 30, "0x" + "f" * 5000])
def test_a_huge_budget_is_reported_and_the_default_used(repo, number):
    repo.know("rules/a", "RULE")
    repo.configure(f"[budget]\nprompt_tokens = {number}")
    answer = repo.session().send("SessionStart", source="startup")
    assert "RULE" in answer.context and "config.toml" in answer.notice


def test_explain_takes_a_path_alone(project):
    project.know("rules/frozen", "No.", paths=["db"], constraints=[{"freeze_path": "db/*.sql"}])
    project.know("memories/other", "Walnuts.")
    shown = project.pathrule("explain", "--path", "db/1.sql").stdout
    assert "freeze_path: db/*.sql" in shown and "applies here, but nothing calls for it" in shown


def test_init_says_when_the_folder_is_not_in_a_repo(bare):
    for name in ("plain", "repo"):
        (bare.folder / name).mkdir()
    bare.run("git", "init", "-q", cwd=bare.folder / "repo")
    assert "not in a git repo" in bare.pathrule("init", cwd=bare.folder / "plain").stdout
    assert "not in a git repo" not in bare.pathrule("init", cwd=bare.folder / "repo").stdout
