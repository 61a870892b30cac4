"""The real embedding model, downloaded once for this checkout."""

import shutil
import tempfile
from importlib.util import find_spec

import pytest
from filelock import FileLock

from pathrule_hooks.index.semantic.model_files import NAME
from tests.index.vocabulary import install_vocabulary
from tests.sandbox import CHECKOUT, Sandbox, pip_variables

needs_runtime = pytest.mark.skipif(not find_spec("onnxruntime"), reason="onnxruntime has no wheel")


def downloaded_model():
    """Return the model's folder. `pathrule install` fetches it, as it does for a user."""
    folder = CHECKOUT / ".model" / NAME
    with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory() as scratch:
        if not folder.exists():
            user = online_user(scratch)
            said = user.pathrule("install", "--client", "codex").stdout
            assert "Downloaded the model" in said, said
            shutil.move(user.cache / NAME, folder)
    return folder


def online_user(folder):
    """A sandbox that can reach the model hub, and asks for nothing else."""
    user = Sandbox(folder)
    user.env |= pip_variables()
    install_vocabulary(user.cache / "o200k_base.vocabulary")
    return user
