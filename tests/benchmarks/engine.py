"""Whether the engine's memory, open files and threads stop growing, at 1,000 items.

python -m tests.benchmarks.engine FOLDER_WITH_THE_TIKTOKEN_VOCABULARY [--words]

It plays 5,000 real hook events, or as many as EVENTS says: new sessions, prompts, tool calls and
edits. It fails if one engine does not serve them all, or if the second half made it grow.
"""

import json
import os
import random
import tempfile
from itertools import count, islice

from tests.benchmarks.relevance import installed, parse_arguments
from tests.benchmarks.workspaces import fill
from tests.sandbox import CLIENTS

EVENTS = int(os.environ.get("EVENTS", "5000"))
SAMPLES = 10
# The allocator keeps a little more or less from one moment to the next.
MEMORY_SLACK = 1.05


def events(repo):
    """Send events for ever, and yield after each."""
    chance = random.Random(1)
    titles = [item["title"] for item in json.loads(repo.pathrule("list", "--json").stdout)]
    for number in count():
        session = repo.session(chance.choice(CLIENTS))
        yield session.start()
        for _ in range(5):
            yield session.submit(chance.choice(titles))
            for _ in range(4):
                part = chance.randrange(100)
                command = f"cat src/area{part % 12}/part{part}/main.py"
                yield session.before("Bash", {"command": command})
                yield session.shell(command)
            yield session.send("Stop")
        repo.know(f"memories/edited-{number % 10}", f"Version {number}.", title=f"Note {number}")
        assert session.before("Bash", {"command": "db reset"}).denial
        yield


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = installed(scratch, arguments, arguments.data, is_direct=False)
        repo = sandbox.repo()
        fill(repo, 1000)
        ban = [{"forbid_command": "db reset"}]
        repo.know("rules/guarded", "No.", enforcement="strict", constraints=ban)
        repo.read_in_place().write("src/AGENTS.md", "Keep modules small.\n")
        repo.pathrule("engine", "warm")
        engine, played = repo.start_engine(), events(repo)
        memory, files, threads = [], [], []
        print("events  memory, MB  open files  threads")
        for sample in range(1, SAMPLES + 1):
            list(islice(played, EVENTS // SAMPLES))
            assert sandbox.engines() == [engine] and not engine.children()
            memory.append(engine.memory_info().rss / 2**20)
            files.append(engine.num_fds())
            threads.append(engine.num_threads())
            done = sample * (EVENTS // SAMPLES)
            print(f"{done:6}  {memory[-1]:10.1f}  {files[-1]:10}  {threads[-1]:7}")
        sandbox.pathrule("engine", "stop")
    half = SAMPLES // 2
    assert max(files[half:]) <= max(files[:half]), "open files keep growing"
    assert threads[-1] <= max(threads[:half]), "threads keep growing"
    assert memory[-1] <= max(memory[:half]) * MEMORY_SLACK, "memory keeps growing"


if __name__ == "__main__":
    main()
