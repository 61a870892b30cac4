"""`init` and each hook in a repo of 100,000 files with 300 instruction files.

python -m tests.benchmarks.large_repo [FOLDER_WITH_THE_TIKTOKEN_VOCABULARY]
"""

import itertools
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.speed import hook, measure, silent
from tests.sandbox import CLIENTS, Sandbox, long_text

PACKAGES, FILES = 299, 100_000


def lay_out(sandbox):
    repo = sandbox.repo()
    shutil.rmtree(repo.root / ".pathrule")
    repo.write("AGENTS.md", long_text("ROOT", 40))
    for number in range(PACKAGES):
        repo.write(f"packages/p{number}/AGENTS.md", long_text(f"P{number}x", 30))
    for number in range(FILES - PACKAGES - 1):
        repo.write(f"packages/p{number % PACKAGES}/src/m{number % 31}/f{number}.ts")
    repo.git("config", "gc.auto", "0")
    repo.commit()
    return repo


def cases_for(repo, client):
    packages, session = itertools.cycle(range(PACKAGES)), repo.session(client)
    session.start()

    def new_session():
        seconds = hook(repo.session(client), "SessionStart", source="startup")[0]
        time.sleep(0.5)  # the engine's search of the tree would slow the next case
        return seconds

    def delivering(event, make_fields):
        def run():
            fresh, number = repo.session(client), next(packages)
            fresh.send("PostToolUse", tool_name="Bash", tool_input={"command": "true"})
            seconds, output = hook(fresh, event, **make_fields(f"packages/p{number}/src/a.ts"))
            # Claude Code will load that file itself, with its first read there.
            is_deferred = client == "claude-code" and event == "UserPromptSubmit"
            assert (f"P{number}x29 " in output) != is_deferred
            return seconds

        return run

    def reading(path):
        return {"tool_name": "Bash", "tool_input": {"command": f"cat {path} | head"}}

    known = reading("packages/p0/src/a.ts")
    return {
        f"{client}: a session's start": new_session,
        f"{client}: a prompt that names a path": delivering(
            "UserPromptSubmit", lambda path: {"prompt": f"fix {path}"}
        ),
        f"{client}: a read in a new package": delivering("PostToolUse", reading),
        f"{client}: a read with nothing new": silent(session, "PostToolUse", **known),
        f"{client}: PreToolUse": silent(session, "PreToolUse", **known),
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(scratch).install(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
        repo = lay_out(sandbox)
        started = time.perf_counter()
        assert "300 instruction files" in repo.pathrule("init").stdout
        print(f"pathrule init: {time.perf_counter() - started:.1f} s")
        measure(
            sandbox, {name: run for c in CLIENTS for name, run in cases_for(repo, c).items()}, 31
        )


if __name__ == "__main__":
    main()
