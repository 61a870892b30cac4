"""What `pathrule report` writes, and where."""

import json
import os

import pytest

from tests.commands.test_hostile_text import on_a_terminal
from tests.reports.shop import REFUNDS, data_in, fill, write_report
from tests.sandbox import Repo, long_text


def folders_in(data):
    return {folder["path"]: folder for folder in data["folders"]}


def rules_by_folder(data):
    return {
        path: {data["rules"][at]["name"] for at in folder["rules"]} - {"CLAUDE.md"}
        for path, folder in folders_in(data).items()
    }


def client_at(data, title):
    return [client["title"] for client in data["clients"]].index(title)


def arrivals(steps):
    return [(each["name"], each["form"]) for step in steps for each in step["arrivals"]]


def test_a_folder_has_the_rules_that_cover_a_file_in_it(project):
    fill(project).know("rules/web", "No jQuery.", title="Web", paths=["web", "!web/vendor"])
    project.write("web/vendor/old.js")
    project.write(".gitignore", "build/\n")
    project.write("build/out.js")
    rules = rules_by_folder(data_in(write_report(project)))
    assert rules[""] == rules["web/vendor"] == {"AGENTS.md"}
    assert rules["api"] == {"AGENTS.md", "api/CLAUDE.md"}
    assert rules["api/db"] == {"AGENTS.md", "api/CLAUDE.md", "SQL"}
    assert rules["web"] == rules["web/src"] == {"AGENTS.md", "Web"}
    assert "build" not in rules


def test_each_client_misses_what_it_does_not_load(project):
    data = data_in(write_report(fill(project)))
    claude, codex = client_at(data, "Claude Code"), client_at(data, "Codex")
    missed = {r["name"]: (r["missed"][claude], r["missed"][codex]) for r in data["rules"]}
    assert missed["AGENTS.md"] == (0, 0)
    assert missed["api/CLAUDE.md"] == (0, 100)
    assert missed["SQL"] == (100, 100)
    folders = folders_in(data)
    assert folders["api"]["missed"][claude] == 0 < folders["api"]["missed"][codex]
    assert folders["api/db"]["missed"][claude] == data["clients"][claude]["tokens"] > 0


def test_text_that_two_files_share_is_missed_once(project):
    text = long_text("shared", 10)
    project.read_in_place().write("GEMINI.md", text)
    alone = data_in(write_report(project))
    project.write(".github/copilot-instructions.md", text)
    both = data_in(write_report(project))
    codex = client_at(both, "Codex")
    assert both["clients"][codex]["rules"] == 2
    assert both["clients"][codex]["tokens"] == alone["clients"][codex]["tokens"] > 0
    assert both["folders"][0]["missed"][codex] == alone["clients"][codex]["tokens"]


def test_a_rule_that_a_client_has_half_of_is_missed_in_part(project):
    project.read_in_place().write("AGENTS.md", "# Guide" + long_text("same", 10))
    project.write("GEMINI.md", "# Guide" + long_text("same", 20))
    data = data_in(write_report(project))
    assert data["rules"][0]["name"] == "GEMINI.md"
    assert 45 <= data["rules"][0]["missed"][client_at(data, "Codex")] <= 55


def test_a_timeline_has_what_arrived_in_order(repo):
    session = fill(repo).session("codex")
    session.start()
    session.prompt(REFUNDS)
    session.shell("cat api/db/0001.sql")
    session.compact()
    file = write_report(repo)
    (steps,) = data_in(file)["sessions"]
    seen = arrivals(steps)
    expected = [
        ("AGENTS.md", "client loaded"),
        (REFUNDS, "added in full"),
        ("SQL", "added in full"),
    ]
    assert sorted(expected, key=seen.index) == expected
    assert [step["loss"] for step in steps if step["loss"]] == [
        "the conversation was compacted or cleared"
    ]
    total = json.loads(repo.pathrule("session", "--json").stdout)["tokens"]
    assert f"added <b>{total:,} tokens</b>" in file.read_text()


def test_what_a_client_misses_of_instruction_files_is_what_status_says(repo):
    (fill(repo).root / ".pathrule/rules/sql.md").unlink()  # status counts no rule of our own
    repo.write("GEMINI.md", "Keep every function short.\n")
    data = data_in(write_report(repo))
    status = json.loads(repo.pathrule("status", "--json").stdout)
    missed = {client["title"]: client["tokens"] for client in status["workspace"]["missed"]}
    assert missed["Codex"] > missed["Claude Code"] > 0
    assert missed.items() <= {each["title"]: each["tokens"] for each in data["clients"]}.items()


def test_it_says_when_a_file_arrived_twice(repo):
    session = fill(repo).session()
    session.start()
    session.shell("cat api/cart.py | head")
    assert "arrived twice, since" not in write_report(repo).read_text()
    session.after("Read", {"file_path": f"{repo.root}/api/cart.py"})
    file = write_report(repo)
    (twice,) = [item for item in data_in(file)["items"] if item["repeated"]]
    assert twice["name"] == "api/CLAUDE.md"
    assert f"{twice['size']} tokens arrived twice" in file.read_text()


def test_items_have_the_figures_of_stats(repo):
    fill(repo).session().prompt(REFUNDS)
    repo.pathrule("read", "refunds")
    (row,) = [item for item in data_in(write_report(repo))["items"] if item["name"] == REFUNDS]
    stats = json.loads(repo.pathrule("stats", "--json").stdout)["items"]
    (expected,) = [item for item in stats if item["title"] == REFUNDS]
    assert (row["sent"], row["size"], row["tokens"]) == (2, expected["size"], expected["tokens"])


def test_sessions_are_the_latest_of_this_repo_and_its_worktrees(repo):
    fill(repo).commit()
    for _ in range(11):
        repo.session().start()
    worktree = Repo(repo.sandbox, repo.sandbox.folder / "branch")
    repo.git("worktree", "add", "-q", worktree.root)
    worktree.session("codex").start()
    other = repo.sandbox.repo("other")
    other.know("rules/own", "Text.")
    other.session().start()
    file = write_report(repo)
    assert len(data_in(file)["sessions"]) == 12
    assert "<h3>Codex" in file.read_text()
    assert len(data_in(write_report(other))["sessions"]) == 1
    repo.session().start()
    assert len(data_in(write_report(repo))["sessions"]) == 12


def test_the_page_has_no_prompt_command_or_personal_name(repo):
    home = repo.sandbox.home
    (home / ".claude/CLAUDE.md").write_text("Call me quokka.\n")
    repo.pathrule("add", "preference", "Wombat style", "--body", "Be brief.")
    repo.pathrule("add", "rule", "Wombat rule", "--personal", "--body", "Be kind.")
    session = fill(repo).session()
    assert "Wombat" in session.start()
    session.prompt(f"{REFUNDS} zanzibar")
    session.shell("cat api/db/0001.sql # zanzibar")
    file = write_report(repo)
    for private in ("zanzibar", "quokka", "wombat", str(repo.sandbox.folder).lower()):
        assert private not in file.read_text().lower()
    names = {name for name, _ in arrivals(data_in(file)["sessions"][0])}
    assert {"A file outside the repo", "A personal or removed item"} <= names


def test_it_writes_in_the_current_folder_by_default(project):
    done = fill(project).pathrule("report", cwd=project.root / "api")
    assert done.stdout == "Wrote pathrule-report.html.\n"
    assert "web/src" in folders_in(data_in(project.root / "api/pathrule-report.html"))


@pytest.mark.parametrize("output", ["api", "AGENTS.md/page.html", "pipe"])
def test_an_output_that_cannot_be_written_is_named(project, output):
    os.mkfifo(fill(project).root / "pipe")
    done = project.pathrule("report", "--output", output, check=False)
    assert done.returncode
    assert output in done.stderr
    assert "--output" in done.stderr
    assert (project.root / "pipe").is_fifo()


def test_outside_a_workspace_it_says_how_to_start_one(bare):
    done = bare.pathrule("report", check=False)
    assert done.returncode == 1
    assert "pathrule init" in done.stderr


@pytest.mark.processes
def test_the_page_opens_only_from_a_terminal(project):
    opened, program = project.sandbox.folder / "opened", project.sandbox.folder / "browser"
    program.write_text(f'#!/bin/sh\necho "$1" >{opened}\n')
    program.chmod(0o755)
    project.sandbox.env["BROWSER"] = str(program)
    project.pathrule("report")
    assert not opened.exists()
    on_a_terminal(project, "report")
    assert opened.read_text().strip() == (project.root / "pathrule-report.html").as_uri()
