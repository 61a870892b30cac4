"""`pathrule install` fetches the ranking model once, and succeeds without it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from pathrule_hooks.index.semantic.model_files import NAME
from tests.model import downloaded_model, needs_runtime, online_user

INSTALL = ("install", "--client", "codex")


@pytest.fixture
def hub():
    """A model hub on loopback that refuses everything, and keeps a list of what was asked."""

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if server.status:
                self.send_error(server.status)

        def do_HEAD(self):
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.asked, server.status = [], 403
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def user(tmp_path, hub):
    user = online_user(tmp_path)
    user.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "NO_PROXY": "127.0.0.1"}
    return user


@needs_runtime
@pytest.mark.parametrize("status", [403, 503, pytest.param(None, id="hangs up")])
def test_a_failed_download_is_one_try_and_one_line_and_the_hooks_work(user, hub, status):
    hub.status = status
    done = user.pathrule(*INSTALL)
    (line,) = [line for line in (done.stdout + done.stderr).splitlines() if "model" in line]
    assert line.startswith("Prompts are matched by words alone: the model could not be downloaded")
    assert line.endswith("`pathrule install` tries again.") and not done.stderr
    assert len(hub.asked) == 1
    repo = user.repo()
    repo.know("memories/a", "BODY", title="Refund approval window")
    assert "BODY" in repo.session("codex").prompt("refund approval window")


@needs_runtime
@pytest.mark.parametrize("reason", ["offline", "turned off", "has it"])
def test_the_hub_is_not_asked(user, hub, reason):
    if reason == "turned off":
        user.configure("[semantic]\nenabled = false\n")
    if reason == "has it":
        user.use_model(downloaded_model())
    said = user.pathrule(*INSTALL, *["--offline"] * (reason == "offline")).stdout
    assert hub.asked == [] and ("words alone" in said) == (reason != "has it")
    assert ("--offline skipped the 23 MB model" in said) == (reason == "offline")
    assert ("run `pathrule install` while online" in said) == (reason == "offline")
    assert ("is already here" in said) == (reason == "has it")


@pytest.mark.skipif(bool(find_spec("onnxruntime")), reason="it needs a Python without onnxruntime")
def test_without_the_runtime_nothing_is_downloaded_and_the_reason_is_given(user, hub):
    assert "onnxruntime, which runs the model, is not installed" in user.pathrule(*INSTALL).stdout
    assert hub.asked == [] and not (user.cache / NAME).exists()
