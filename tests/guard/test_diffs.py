"""`check --staged` and `--diff` under git's hooks, settings and merges."""

import pytest

from tests.sandbox import Repo

MONEY = {"enforcement": "strict", "paths": ["api"], "constraints": [{"forbid_text": r"float\("}]}
IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")


def check(repo, *arguments, **options):
    return repo.pathrule("check", *arguments, check=False, **options)


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_pre_commit_hook_may_change_folder(project, is_linked):
    project.write("app/api/a.py", "x = 1\n")
    Repo(project.sandbox, project.root / "app").know("rules/money", "Text.", **MONEY)
    project.commit()
    hook = "#!/bin/sh\ncd app && exec pathrule check --staged\n"
    project.write(".git/hooks/pre-commit", hook).chmod(0o755)
    tree = Repo(project.sandbox, project.root.parent / "tree") if is_linked else project
    if is_linked:
        project.git("worktree", "add", "-q", tree.root)
    tree.write("app/api/a.py", "x = float(y)\n")
    for stage, how in ((False, ["-a"]), (False, ["app/api/a.py"]), (True, [])):
        if stage:
            tree.git("add", "-A")
        commit = ("git", *IDENTITY, "commit", "-m", "Change", *how)
        done = tree.sandbox.run(*commit, cwd=tree.root, check=False)
        assert done.returncode and "api/a.py:1: " in done.stderr


def test_another_repos_hook_does_not_hide_what_is_staged(project):
    project.know("rules/money", "Text.", **MONEY)
    project.write("api/a.py", "float(y)")
    project.git("add", "-A")
    other = project.sandbox.repo("other").root / ".git"
    env = {"GIT_DIR": str(other), "GIT_INDEX_FILE": str(other / "index")}
    assert "api/a.py:1: " in check(project, "--staged", env=env).stdout


def test_signatures_in_the_log_do_not_hide_a_rename(project):
    key = project.sandbox.home / "key"
    project.sandbox.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    settings = {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true"}
    for name, value in (settings | {"log.showSignature": "true"}).items():
        project.git("config", name, value)
    project.know("rules/a", "Text.", paths=["old"])
    project.write("old/a.py", "x = 1\n")
    project.commit()
    project.git("mv", "old", "new")
    project.commit()
    assert "renamed to `new`" in project.pathrule("check").stdout


@pytest.mark.parametrize("setting", ["diff.ignoreSubmodules", "submodule.lib.ignore"])
def test_no_setting_hides_a_submodules_new_commit(project, setting):
    constraints = [{"forbid_path": "vendor/lib"}, {"forbid_text": "x"}]
    project.know("rules/a", "Text.", enforcement="strict", constraints=constraints)
    project.write(".gitmodules", '[submodule "lib"]\npath = vendor/lib\nurl = ./lib\n')
    library = project.sandbox.repo("shop/vendor/lib")
    library.commit()
    project.commit()
    library.commit()
    project.git("add", "vendor/lib")
    project.git("config", setting, "all")
    for how in (["--staged"], ["--diff", "HEAD"]):
        checked = check(project, *how)
        assert checked.returncode == 1 and "vendor/lib:1: " in checked.stdout


def test_in_a_merge_only_what_neither_parent_had_counts(project):
    rule = MONEY | {"constraints": [*MONEY["constraints"], {"forbid_path": "api/gen"}]}
    project.know("rules/money", "Text.", **rule)
    middle = "pass\n" * 10
    project.write("api/a.py", middle)
    project.commit()
    project.git("branch", "feature")
    project.write("api/a.py", f"a = float(theirs)\n{middle}")
    project.write("api/gen/b.py", "float(y)\n")
    project.commit()
    project.git("switch", "-q", "feature")
    project.write("api/a.py", f"{middle}b = 1\n")
    project.commit()
    project.git("merge", "--no-commit", "main")
    assert check(project, "--staged").stdout == check(project, "--diff", "main").stdout
    assert check(project, "--staged").stdout == "No problems.\n"
    project.write("api/a.py", project.read("api/a.py") + "c = float(new)\n")
    project.git("add", "-A")
    checked = check(project, "--staged").stdout
    assert "api/a.py:13: " in checked and "1 error," in checked


@pytest.mark.parametrize(
    "command", [("check", "--staged"), ("check", "--diff", "HEAD"), ("import",)]
)
def test_a_repo_that_git_refuses_stops_the_command(project, command):
    project.write("CLAUDE.md", "Text.")
    project.commit()
    done = project.pathrule(*command, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, check=False)
    assert done.returncode and "safe.directory" in done.stderr
    assert not list(project.root.glob(".pathrule/rules/*"))


def test_a_file_that_git_cannot_read_stops_the_check(project):
    project.know("rules/money", "Text.", **MONEY)
    project.write("api/a.py", "float(y)")
    project.git("add", "-A")
    blob = project.git("rev-parse", ":api/a.py").strip()
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert check(project, "--staged").returncode


def test_a_forbidden_file_cannot_leave_by_way_of_the_knowledge_folder(project):
    project.know("rules/a", "Text.", enforcement="strict", constraints=[{"forbid_path": "dist"}])
    project.write("dist/a.js", "x = 1\n")
    project.commit()
    project.git("mv", "dist/a.js", ".pathrule/a.js")
    assert "dist/a.js:1: " in check(project, "--staged").stdout


@pytest.mark.parametrize("how", ["advisory", "deleted", "hidden from git"])
def test_a_rule_that_is_laxer_than_what_is_staged_fails_the_check(project, how):
    file = project.know("rules/money", "Text.", **MONEY)
    project.know("rules/other", "Text.")
    project.commit()
    project.know("rules/other", "Other text.")
    assert check(project, "--staged").stdout == "No problems.\n"
    project.write("api/a.py", "float(y)")
    project.git("add", "api")
    if how == "hidden from git":
        project.git("update-index", "--assume-unchanged", file)
    project.know("rules/money", "Text.", **MONEY | {"enforcement": "advisory"})
    if how == "deleted":
        file.unlink()
    checked = check(project, "--staged")
    assert checked.returncode == 1 and "error: .pathrule/rules/money.md: " in checked.stdout


@pytest.mark.parametrize(("start", "fails"), [(b"# \0\n", True), (b"\x89PNG\0\n", False)])
def test_a_nul_does_not_make_text_binary(project, start, fails):
    project.know("rules/money", "Text.", **MONEY)
    project.write("api/a.py").write_bytes(start + b"float(y)\n")
    project.git("add", "-A")
    assert ("api/a.py:2: " in check(project, "--staged").stdout) == fails


@pytest.mark.parametrize("place", ["rule/z.md", "z.md", "rules/z.txt", "memories/z.md"])
def test_a_strict_rule_in_the_wrong_place_fails_the_check(project, place):
    text = project.know("rules/money", "Text.", **MONEY).read_text()
    project.write(".pathrule/rules/money.md.orig", text)
    project.write(f".pathrule/{place}", f"A rule looks like this:\n\n```\n{text}\n```\n")
    assert check(project, "--staged").stdout == "No problems.\n"
    project.write(f".pathrule/{place}", text)
    checked = check(project, "--staged")
    assert checked.returncode == 1 and f"error: .pathrule/{place}: " in checked.stdout
