"""Nothing is read, written or deleted through a symlink to where it does not belong."""

import pytest

RULE = {"kind": "rule", "title": "Note", "body": "PROPOSED"}


def link(repo, path, target):
    file = repo.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.symlink_to(target)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("path", "target", "cause"),
    [
        ("rules/env.md", "../../.env", "leads to a file that is not Markdown"),
        ("rules/env.md", "../../docs/hop.md", "leads to a file that is not Markdown"),
        ("rules/git.md", "../../.git/notes/a.md", "leads into git's own folder"),
        ("rules/inner.md", "../../vendor/.git/a.md", "leads into git's own folder"),
        ("corrections", "../.git/notes", "leads into git's own folder"),
        ("rules/early", "../proposed/rules", "leads to what waits for approval"),
        ("config.toml", "../.env", "leads to a file that is not TOML"),
    ],
)
def test_knowledge_is_read_only_from_markdown_outside_git(repo, path, target, cause):
    for file in (".env", ".git/notes/a.md", "vendor/.git/a.md", ".pathrule/proposed/rules/a.md"):
        repo.write(file, "SECRET=1")
    link(repo, "docs/hop.md", "../.env")
    link(repo, f".pathrule/{path}", target)
    repo.know("rules/fine", "FINE")
    answer = repo.session().send("UserPromptSubmit", prompt="secret")
    assert "FINE" in answer.context and "SECRET" not in answer.context + answer.notice
    assert f"{path}: withheld: it is a symlink that {cause}" in answer.notice


def test_a_git_folder_by_another_name_is_still_gits(project):
    project.git("init", "-q", "--separate-git-dir", "store")
    link(project, ".pathrule/rules/a.md", project.write("store/a.md", "SECRET"))
    assert "into git's own folder" in project.pathrule("check", check=False).stdout


def test_a_preference_may_link_anywhere_but_only_to_markdown(project):
    folder = project.sandbox.config / "preferences"
    folder.mkdir(parents=True)
    (folder / "fine.md").symlink_to(project.write("dotfiles/fine.md", "Text."))
    (folder / "key.md").symlink_to(project.write("dotfiles/key", "SECRET"))
    done = project.pathrule("list")
    assert "preference/fine" in done.stdout and "key.md: withheld" in done.stderr


@pytest.mark.parametrize("place", ["../outside", "docs"])
@pytest.mark.parametrize("linked", ["", "/rules", "/rules/note.md"])
def test_a_proposal_behind_a_link_is_neither_taken_nor_deleted(project, place, linked):
    folder = project.write(f"{place}/rules/note.md", "THEIRS").parent.parent.resolve()
    link(project, f".pathrule/proposed{linked}", f"{folder}{linked}")
    before = contents(folder)
    for verb in ("approve", "reject"):
        done = project.pathrule(verb, "note", check=False)
        assert done.returncode == 1 and "symlink" in done.stderr
    project.mcp("pathrule_write", **RULE)
    assert contents(folder) == before and not contents(project.root / ".pathrule/rules")


@pytest.mark.parametrize(
    ("path", "target", "kind"),
    [
        ("memories", "../.git/hooks", "memory"),
        ("memories", "rules", "memory"),
        ("proposed", ".", "rule"),
        ("proposed/rules", "../rules", "rule"),
        ("proposed/.gitignore", "../../main.py", "rule"),
        ("proposed/rules/.note.base", "../../../main.py", "rule"),
    ],
)
def test_an_agents_write_goes_through_no_such_link(project, path, target, kind):
    project.write("main.py", "KEPT")
    (project.root / ".git/hooks").mkdir(exist_ok=True)
    link(project, f".pathrule/{path}", target)
    answer = project.mcp("pathrule_write", **RULE | {"kind": kind})
    assert answer.startswith("ERROR") and "Replace the symlink" in answer
    assert project.read("main.py") == "KEPT" and not list(project.root.rglob("note.md"))


def test_a_kinds_folder_may_be_kept_elsewhere_in_the_repo(project):
    project.write("docs/decisions/old.md", "Text.")
    link(project, ".pathrule/memories", "../docs/decisions")
    project.pathrule("add", "memory", "New", "--body", "ADDED")
    assert "ADDED" in project.read("docs/decisions/new.md")
