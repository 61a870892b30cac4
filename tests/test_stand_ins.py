"""Hooks use private interfaces of CPython for speed, and must work without each of them."""

import pytest

from tests.sandbox import Answer

CHANGED_JSON = """
import _json
def refuse(*_): raise TypeError("other arguments")
import json
_json.make_scanner = _json.make_encoder = refuse
"""
# The public modules load first, since they need the private ones themselves.
BREAKAGES = {
    "no _json": "sys.modules['_json'] = None",
    "a changed _json": CHANGED_JSON,
    "the real os": "import os",
    "no _frozen_importlib": "import importlib.machinery; sys.modules['_frozen_importlib'] = None",
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_hook_delivers_once_without_a_private_interface(repo, breakage):
    repo.know("rules/a", "RULE é")
    repo.pathrule("context")
    script = repo.sandbox.launchers / "session_start.py"
    script.write_text(f"import sys\n{BREAKAGES[breakage]}\n{script.read_text()}")
    session = repo.session()
    assert "RULE é" in session.start()
    assert session.send("SessionStart", source="resume") == Answer()


def test_words_match_by_their_stems_without_the_c_stemmer(repo):
    repo.know("memories/a", "MEMORY", title="Las facturas rechazadas por el banco")
    repo.pathrule("context")
    script = repo.sandbox.launchers / "user_prompt_submit.py"
    script.write_text(f"import sys\nsys.modules['Stemmer'] = None\n{script.read_text()}")
    assert "MEMORY" in repo.session().prompt("la factura rechazada")
