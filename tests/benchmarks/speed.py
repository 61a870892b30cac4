"""What a hook costs, as a multiple of the same interpreter doing nothing.

python -m tests.benchmarks.speed FOLDER_WITH_THE_TIKTOKEN_VOCABULARY [--words]

Each case is the registered command as a whole process, shell included. Runs are interleaved with
`python -I -S -c pass`, and the figure is the ratio of the medians. The engine is running,
except where a case says otherwise. SKIP_LONG_SESSION=1 leaves out the slowest case to set up.
"""

import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
import uuid

from tests.benchmarks.relevance import installed, parse_arguments
from tests.benchmarks.workspaces import fill
from tests.sandbox import Session
from tests.simulated_client import ClaudeCodeTranscript

RUNS = 61
LONG_SESSION_EVENTS = 5000
LONG_TRANSCRIPT_BYTES = 100 * 1024 * 1024
_TOUCH = {"tool_name": "Bash", "tool_input": {"command": "cat src/area0/part0/main.py"}}
_GUARDED_EDIT = {
    "tool_name": "Edit",
    "tool_input": {"file_path": "web/main.py", "old_string": "a", "new_string": "b"},
}
# With it, a prompt has about 70 words in five sentences.
_DETAILS = (
    ". The option should be off by default, and a wrong value must give a clear error at the start."
    " Keep the public interface as it is, since other services depend on it."
    " Add tests for the empty list and for a value that is given twice."
    " When that works, describe the option in the manual"
)
SOURCES = 300
CONSTRAINTS, CUES = 50, 200


def timed(sandbox, command, payload="", cwd=None):
    started = time.perf_counter()
    done = subprocess.run(
        command, input=payload.encode(), env=sandbox.env, cwd=cwd, capture_output=True, check=True
    )
    seconds = time.perf_counter() - started
    assert not done.stderr, done.stderr
    return seconds, done.stdout.decode()


def hook(session, event, **fields):
    command = ["/bin/sh", "-c", session.sandbox.hook_command(session.client, event)]
    return timed(session.sandbox, command, session.payload(event, **fields), session.cwd)


def delivering(repo, prompt, details=""):
    runs = itertools.count()

    def run():
        session = repo.session()
        # The engine remembers a text's vector, so each run's sentences end in other spaces.
        spaces = " " * next(runs)
        text = (prompt + details).replace(".", f"{spaces}.") + spaces
        seconds, output = hook(session, "UserPromptSubmit", prompt=text)
        assert "WANTED" in output
        return seconds

    return run


def silent(session, event, before=lambda: None, **fields):
    def run():
        before()
        seconds, output = hook(session, event, **fields)
        assert not output, output
        return seconds

    while hook(session, event, **fields)[1]:
        pass
    return run


def indexed(sandbox, count):
    """A workspace with one constraint, and a prompt that one of its memories matches."""
    repo = sandbox.repo(f"items-{count}")
    prompt = fill(repo, count)
    repo.write("web/main.py", "a\n")
    ban = {"enforcement": "strict", "constraints": [{"forbid_text": "eval"}]}
    repo.know("rules/guarded", "No.", paths=["web"], **ban)
    repo.pathrule("engine", "warm")
    return repo, prompt


def everyday_cases(repo, prompt, label):
    session = repo.session()
    assert session.before("Write", {"file_path": "web/b.py", "content": "eval"}).denial
    return {
        f"prompt that delivers, {label}": delivering(repo, prompt),
        f"tool event with nothing new, {label}": silent(session, "PostToolUse", **_TOUCH),
        f"PreToolUse, a constraint in scope, {label}": silent(
            session, "PreToolUse", **_GUARDED_EDIT
        ),
        f"all hooks of one tool call, {label}": whole_call(session, **_TOUCH),
    }


def watched(sandbox):
    """A workspace of 1,000 items, where many constraints and `when` patterns cover `web`."""
    repo = sandbox.repo("watched")
    fill(repo, 1000)
    repo.write("web/main.py", "a\n")
    constraints = [
        {"require_command": r"make check-#\b|tool# (lint|test)"},
        {"require_change": "changes/#/*.md"},
        {"freeze_path": "web/v#/*.sql"},
        {"forbid_message": r"(?i)\bdraft-#\b"},
    ]
    cues = [
        {"command": r"^make seed-#\b"},
        {"error": r"(?i)error E#: \w+ not found"},
        {"text": r"\bold_call_#\("},
    ]

    def numbered(choices, number):
        chosen = choices[number % len(choices)]
        return {key: pattern.replace("#", str(number)) for key, pattern in chosen.items()}

    for number in range(CONSTRAINTS):
        fields = {"enforcement": "strict", "constraints": [numbered(constraints, number)]}
        repo.know(f"rules/check-{number}", f"Check {number}.", paths=["web"], **fields)
    for number in range(CUES):
        when = numbered(cues, number)
        repo.know(f"memories/cue-{number}", f"CUED{number}.", paths=["web"], when=when)
    repo.commit()
    repo.pathrule("engine", "warm")
    return repo


def watched_cases(repo):
    """Calls that match none of the patterns, while every requirement is due."""
    session, text = repo.session(), "total = price * count  # in cents\n" * 30
    edit = {**_GUARDED_EDIT, "tool_input": {**_GUARDED_EDIT["tool_input"], "new_string": text}}
    run = {"tool_name": "Bash", "tool_input": {"command": "cd web && npm test 2>&1 | tail -40"}}
    output = {"stdout": "PASS cart.test.ts > adds an item to the cart (12 ms)\n" * 40}
    frozen = {"tool_name": "Write", "tool_input": {"file_path": "web/v2/1.sql", "content": "a"}}
    cases = {
        "before an edit": silent(session, "PreToolUse", **edit),
        "after an edit": silent(session, "PostToolUse", **edit),
        "before a command": silent(session, "PreToolUse", **run),
        "after a command": silent(session, "PostToolUse", **run, tool_response=output),
        "before a new file among frozen ones": silent(session, "PreToolUse", **frozen),
    }
    commit = {"tool_name": "Bash", "tool_input": {"command": "git commit -am Fix"}}

    def denied_commit():
        seconds, answer = hook(session, "PreToolUse", **commit)
        assert "deny" in answer
        return seconds

    cases["a commit that is denied"] = denied_commit
    assert "cue-0" in session.shell("cd web && make seed-0")
    return {f"{name}, {CONSTRAINTS} constraints, {CUES} cues": one for name, one in cases.items()}


def with_new_words(repo):
    """Each prompt is another item's title, so the engine has not weighed most of its words."""
    titles = (item["title"] for item in json.loads(repo.pathrule("list", "--json").stdout))
    return lambda: hook(repo.session(), "UserPromptSubmit", prompt=next(titles))[0]


def long_session(repo, prompt):
    """Really play the events, with a transcript that grows as a client's does."""
    transcript = ClaudeCodeTranscript(repo.sandbox.folder / "long.jsonl")
    session = repo.session(transcript_path=str(transcript.path))
    titles = [item["title"] for item in json.loads(repo.pathrule("list", "--json").stdout)]
    filler = "x" * (LONG_TRANSCRIPT_BYTES * 10 // (8 * LONG_SESSION_EVENTS))

    def turn(text):
        session.turn += 1
        seconds, block = hook(session, "UserPromptSubmit", prompt=text)
        transcript.prompt(f"turn-{session.turn}", block.strip())
        transcript.answer()
        return seconds, block

    for number in range(LONG_SESSION_EVENTS // 10):
        turn(titles[number % len(titles)])
        for step in range(8):
            folder = (number + step) % 100
            touched = session.shell(f"cat src/area{folder % 12}/part{folder}/main.py")
            transcript.tool_round(touched, filler)
        session.send("Stop")
    assert transcript.path.stat().st_size >= LONG_TRANSCRIPT_BYTES
    turn(prompt)
    record = repo.sandbox.state / "sessions" / session.fields["session_id"] / "main.json"
    new = f"{uuid.uuid4().hex} lighthouse keeper"
    repo.know("memories/late", "LATE", title=new)
    turn("ok")
    session.send("Stop")
    saved, size, tip = record.read_bytes(), transcript.path.stat().st_size, transcript.tip

    def restore():
        """Back to the end of the long session, with one tool round not yet read."""
        record.write_bytes(saved)
        os.truncate(transcript.path, size)
        transcript.tip = tip
        transcript.tool_round("", filler)

    def prompt_run():
        restore()
        seconds, block = turn(new)
        assert "LATE" in block
        return seconds

    return prompt_run, silent(session, "PostToolUse", restore, **_TOUCH)


def after_changes(repo, prompt):
    """The first prompt after each kind of change. It must deliver the new text."""
    for number in range(SOURCES):
        repo.write(f"packages/p{number}/AGENTS.md", f"Package {number} keeps its modules small.\n")
    repo.read_in_place().pathrule("engine", "warm")
    title, text = prompt, repo.read(".pathrule/memories/wanted.md").rpartition("WANTED")[2]

    def after(change):
        def run():
            word = f"NEW{uuid.uuid4().hex[:6]}"
            file = change(word)
            seconds, output = hook(repo.session(), "UserPromptSubmit", prompt=prompt)
            assert word in output
            if file.stem == word:
                file.unlink()
                hook(repo.session(), "UserPromptSubmit", prompt=prompt)
            return seconds

        return run

    repo.write(".cursorrules", "Keep modules small.\n")
    for _ in range(5):
        repo.session().submit(prompt)
    return {
        "a new rule": after(lambda word: repo.know(f"rules/{word}", f"{word} {text[:300]}")),
        "a new memory": after(
            lambda word: repo.know(f"memories/{word}", f"{word} {text}", title=title)
        ),
        "an edited source": after(lambda word: repo.write(".cursorrules", f"Say {word}.\n")),
    }


def whole_call(session, **fields):
    """Every hook that one tool call starts, each timed alone."""
    commands = [
        (["/bin/sh", "-c", found["command"]], session.payload(event, **fields))
        for event in ("PreToolUse", "PostToolUse", "PostToolBatch")
        for found in session.sandbox.hooks_for(session.client, event, fields["tool_name"])
    ]
    return lambda: sum(timed(session.sandbox, *command, session.cwd)[0] for command in commands)


def guard_at_its_worst(sandbox):
    repo = sandbox.repo("guarded")
    writes = {"a pattern that never ends": "a" * 50 + "!", "a 5 MB write": "x = 1\n" * 874_000}
    for (name, text), pattern in zip(writes.items(), ("(a|aa)+$", r"float\("), strict=True):
        repo.know("rules/a", "No.", enforcement="strict", constraints=[{"forbid_text": pattern}])
        repo.pathrule("context")
        call = {"tool_name": "Write", "tool_input": {"file_path": "a", "content": text + "float("}}
        runs = [hook(repo.session(), "PreToolUse", **call) for _ in range(5)]
        assert all("took too long" in output or "deny" in output for _, output in runs)
        print(f"guard, {name}: {statistics.median(seconds for seconds, _ in runs):.2f} s")


def listing_tools(sandbox):
    entry = json.loads((sandbox.home / ".claude.json").read_text())["mcpServers"]["pathrule"]
    request = json.dumps({"id": 1, "method": "tools/list"})
    runs = [timed(sandbox, [entry["command"], *entry["args"]], request) for _ in range(11)]
    print(f"MCP server, start to tool list: {statistics.median(s for s, _ in runs) * 1000:.0f} ms")


def measure(sandbox, cases, runs=RUNS):
    floor = [str(sandbox.launchers / "python"), "-I", "-S", "-c", "pass"]
    floors, times = [], {name: [] for name in cases}
    for _ in range(runs):
        for name, run in cases.items():
            floors.append(timed(sandbox, floor)[0])
            times[name].append(run())
    base = statistics.median(floors)
    print(f"{'python -I -S -c pass':64} 1.00  {base * 1000:5.1f} ms")
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{name:64} {median / base:.2f}  {median * 1000:5.1f} ms")


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = installed(scratch, arguments, arguments.data, is_direct=False)
        sizes = {count: indexed(sandbox, count) for count in (100, 1000, 10_000)}
        repo, prompt = sizes[1000]
        repo.start_engine()
        nowhere = Session(sandbox, "claude-code", sandbox.home)
        cases = {"no workspace": silent(nowhere, "UserPromptSubmit", prompt=prompt)}
        for count, sized in sizes.items():
            cases |= everyday_cases(*sized, f"{count:,} items")
            cases[f"prompt with new words, {count:,} items"] = with_new_words(sized[0])
        cases["long task that delivers, 1,000 items"] = delivering(repo, prompt, _DETAILS)
        if not os.environ.get("SKIP_LONG_SESSION"):
            long_prompt, long_tool = long_session(repo, prompt)
            cases["long session: prompt that delivers"] = long_prompt
            cases["long session: tool event with nothing new"] = long_tool
        measure(sandbox, cases)
        measure(sandbox, watched_cases(watched(sandbox)))
        changes = after_changes(*sizes[10_000]).items()
        measure(sandbox, {f"first prompt after {n}, 10,000 items": run for n, run in changes}, 11)
        guard_at_its_worst(sandbox)
        listing_tools(sandbox)
        sandbox.turn_engine_off().pathrule("engine", "stop")
        cases = everyday_cases(repo, prompt, "1,000 items, engine off")
        cases["no workspace, engine off"] = silent(nowhere, "UserPromptSubmit", prompt=prompt)
        measure(sandbox, cases, 21)


if __name__ == "__main__":
    main()
