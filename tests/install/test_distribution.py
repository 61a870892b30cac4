"""Installing as a user does, outside the checkout."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.sandbox import CHECKOUT, Repo, Sandbox

_NEEDED_BY_PIP = re.compile(r"PIP_|UV_|SSL_|REQUESTS_CA|CURL_CA|(?i:(https?|no)_proxy)")


@pytest.fixture
def user(tmp_path):
    sandbox = Sandbox(tmp_path, 'Ana María\'s (work) $HOME "a" `b` \\c')
    sandbox.env |= {name: value for name, value in os.environ.items() if _NEEDED_BY_PIP.match(name)}
    sandbox.env["PATH"] = f"{Path(sys.base_prefix, 'bin')}:{os.defpath}"
    for folder in (".claude", ".codex", ".config/opencode"):
        (sandbox.home / folder).mkdir(parents=True)
    return sandbox


@pytest.fixture
def source(user):
    copy = Repo(user, user.folder / "source")
    for name in ("pathrule_hooks", "hooks"):
        shutil.copytree(
            CHECKOUT / name, copy.root / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", "install.sh"):
        shutil.copy(CHECKOUT / name, copy.root)
    copy.git("init", "-q")
    copy.commit()
    return copy.root


def assert_hooks_work(user, source):
    shutil.rmtree(source)
    assert (user.home / ".config/opencode/plugins/pathrule.js").exists()
    repo = user.repo()
    repo.know("memories/a", "MEMORY", title="Refund approval window")
    for client in ("claude-code", "codex"):
        assert "MEMORY" in repo.session(client).prompt("refund approval window")


def test_install_script_sets_up_shows_a_delivery_and_upgrades(user, source):
    assert user.run(source / "install.sh", "--offline").stdout.endswith("</pathrule-skills>\n")
    link = user.home / ".local/bin/pathrule"
    assert "0.1" in user.run(link, "--version").stdout
    registered = user.hook_files["codex"].read_bytes()
    (source / "pathrule_hooks/__init__.py").write_text('__version__ = "0.99"\n')
    link.unlink()
    link.write_text("another tool")
    assert "left alone" in user.run(source / "install.sh", "--offline").stdout
    assert (
        link.read_text() == "another tool" and user.hook_files["codex"].read_bytes() == registered
    )
    assert "0.99" in user.run(user.launchers.parent / "venv/bin/pathrule", "--version").stdout
    assert_hooks_work(user, source)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pathrule_install_works_from_a_package(user, source, origin):
    requirement = f"git+file://{source}"
    if origin == "wheel":
        user.run(sys.executable, "-m", "build", "--outdir", user.folder / "dist", source)
        (requirement,) = (user.folder / "dist").glob("*.whl")
    programs = user.folder / "environment/bin"
    user.run(sys.executable, "-m", "venv", programs.parent)
    user.run(programs / "pip", "install", "--quiet", "--no-compile", requirement)
    user.run(programs / "pathrule", "install", "--offline")
    assert_hooks_work(user, source)
