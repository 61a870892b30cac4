"""The guard expects a commit to have the files and the message that git really gives it."""

import pytest

from pathrule_hooks.clients.calls import shell_call
from pathrule_hooks.guard.commits import commits_in
from pathrule_hooks.guard.repository import Repository
from pathrule_hooks.shell.publishing import messages_in
from tests.guard.agent import furnish

TRACKED = ["shop/a.go", "shop/pkg/b c.go", "shop/[id]/page.ts", "shop/staged.md", "outside.go"]
NEW = ["shop/new.go", "shop/docs/new.md"]


@pytest.mark.parametrize(
    "text",
    [
        "git commit -m x",
        "git commit -am x",
        "git commit -m x -i pkg",
        "git add -A && git commit -m x",
        "git add -u && git commit -m x",
        "git add -u pkg a.go; git stage new.go; git commit -m x",
        "git add .. && git commit -m x",
        "git add '*.go' && git commit -m x",
        "git add [an]*.go d?cs && git commit -m x",
        "cd '[id]' && git add *.ts && git commit -m x",
    ],
)
def test_a_commit_takes_what_git_does(repo, text):
    for path in TRACKED:
        repo.write(path, "1\n")
    furnish(repo)
    for path in TRACKED + NEW:
        repo.write(path, "2\n")
    repo.git("add", "shop/staged.md")
    root = str(repo.root / "shop")
    status = Repository(root).status
    (commit,) = commits_in(shell_call(text, root).script, root).values()
    repo.sandbox.run("sh", "-c", text, cwd=root)
    listed = repo.git("-C", root, "show", "--format=", "--name-only", "--relative")
    assert commit.taken(status.changed, status) == set(listed.splitlines())
    assert commit.left_out(status.changed, status) == Repository(root).status.changed


@pytest.mark.parametrize(
    "options",
    [
        "--trailer Co-authored-by=Bot",
        "--trailer=Refs:7 --trailer 'See = a=b: c'",
        "--trailer Reviewed",
        "-m 'Why.' -m 'Refs: 7' --trailer Fixes=8",
        "-m 'Note: this is prose,\nin two lines.' --trailer Fixes=8",
        "--trailer Refs=7 -s",
        "--signoff",
    ],
)
def test_trailers_are_read_as_git_writes_them(repo, options):
    text = f"git commit --allow-empty -m 'fix: Round' {options}"
    (message,) = messages_in(shell_call(text, str(repo.root)).script, lambda _: "")
    furnish(repo).sandbox.run("sh", "-c", text, cwd=repo.root)
    written = repo.git("log", "-1", "--format=%B").rstrip()
    assert message.text == written.replace("Test <test@example.invalid>", "…")
