"""`pathrule install --offline` takes the vocabulary from a copy, and never from the network."""

import hashlib
import select
import socket

import pytest

COPY = b"the vocabulary"
# In place of tiktoken's own definition, whose file is too large to keep here.
DEFINITION = """
from tiktoken.load import read_file_cached
def o200k_base():
    read_file_cached({address!r}, {digest!r})
    return {{"pat_str": ".", "mergeable_ranks": {{bytes([n]): n for n in range(256)}}}}
"""


@pytest.mark.parametrize("copy", [COPY, b"damaged", None])
def test_offline_uses_a_whole_copy_and_leaves_any_other_alone(project, copy):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/o200k_base.tiktoken"
        definition = DEFINITION.format(address=address, digest=hashlib.sha256(COPY).hexdigest())
        project.write("modules/tiktoken_ext/openai_public.py", definition)
        name = hashlib.sha1(address.encode()).hexdigest() if copy else "another"
        file = project.write(f"copies/{name}", copy or b"")
        env = {"TIKTOKEN_CACHE_DIR": "copies", "PYTHONPATH": str(project.root / "modules")}
        shown = project.pathrule("install", "--offline", env=env).stdout
        assert not select.select([server], [], [], 0)[0]
    assert ("--offline skipped the vocabulary" in shown) == (copy != COPY)
    assert (project.sandbox.cache / "o200k_base.vocabulary").exists() == (copy == COPY)
    assert ("no whole copy" in shown) == (copy != COPY) and file.read_bytes() == (copy or b"")
