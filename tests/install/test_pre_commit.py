"""The shipped `.pre-commit-hooks.yaml`, under the real pre-commit."""

import os
import shutil
import sys

from tests.sandbox import CHECKOUT, Repo, pip_variables


def test_commits_are_held_to_the_rules_by_a_copy_that_pre_commit_installs(project):
    sandbox = project.sandbox
    sandbox.env |= pip_variables() | {"PATH": os.defpath}
    source = Repo(sandbox, sandbox.folder / "source")
    for name in ("pathrule_hooks", "hooks"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / name, source.root / name, ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, source.root)
    source.git("init", "-q")
    source.commit()
    manual = (CHECKOUT / "docs/teams.md").read_text().split("```yaml\n")[1].partition("```")[0]
    revision = source.git("rev-parse", "HEAD").strip()
    config = manual.replace("GIT_URL", str(source.root)).replace("COMMIT_OR_TAG", revision)
    project.write(".pre-commit-config.yaml", config)
    constraints = [{"forbid_text": r"float\("}, {"forbid_path": "vendor"}]
    project.know("rules/money", "No.", enforcement="strict", constraints=constraints)
    project.write("vendor/kept.txt", "kept\n")
    project.commit()
    sandbox.run(sys.executable, "-m", "pre_commit", "install", cwd=project.root)

    def refusal():
        project.git("add", "-A")
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        done = sandbox.run("git", *identity, "commit", "-m", "A", cwd=project.root, check=False)
        project.git("reset", "-q", "--hard")
        return done.stderr if done.returncode else ""

    project.write("cart.py", "total = 0\ntax = float(x)\n")
    assert "cart.py:2" in refusal()
    (project.root / "vendor/kept.txt").unlink()
    assert "vendor/kept.txt" in refusal()
    project.write(".pathrule/memories/broken.md", "---\npaths: [a\n---\nText.\n")
    assert "hook id: pathrule-check" in refusal()
    project.write("cart.py", "total = 0\n")
    assert refusal() == "" and project.read("cart.py") == "total = 0\n"
