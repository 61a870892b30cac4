"""A scripted agent that really makes its calls in a test's repo, between the hooks."""

import os

PROGRAMS = {
    "lint": '[ "$1" != --fail ]',
    "gofmt": 'echo "// tidy" >> "$2"',
    "changelog": "echo entry >> CHANGELOG.md",
    "teammate": "git clone -q -b main ../remote ../theirs && cd ../theirs && changelog && "
    "git -c user.name=T -c user.email=t@example.invalid commit -qam Theirs && git push -q",
}
FILES = "a.go pkg/b.go api/a.py db/1.sql CHANGELOG.md README.md lint.cfg".split()


def strict(repo, name, paths, enforcement="strict", **constraint):
    fields = {"enforcement": enforcement, "paths": paths, "constraints": [constraint]}
    repo.know(f"rules/{name}", "Text.", title=name, **fields)


def furnish(repo):
    """Commit the files that the examples use, and put their programs on the path."""
    folder = repo.sandbox.folder / "bin"
    folder.mkdir()
    for name, code in PROGRAMS.items():
        (folder / name).write_text(f"#!/bin/sh\n{code}\n")
        (folder / name).chmod(0o755)
    repo.sandbox.env["PATH"] += f"{os.pathsep}{folder}"
    for path in FILES:
        repo.write(path, "1\n")
    repo.write(".gitignore", "build\n")
    repo.write("all.sh", "lint\n")
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.invalid")
    repo.commit()
    repo.git("init", "-q", "../other")
    return repo


def with_remote(repo):
    repo.git("init", "-q", "--bare", "../remote")
    repo.git("remote", "add", "origin", "../remote")
    repo.git("push", "-q", "-u", "origin", "main")
    return repo


class Agent:
    """A step is `edit FILE`, or else a shell command."""

    def __init__(self, repo, session=None):
        self.repo = repo
        self.session = session or repo.session()

    def ask(self, step, **fields):
        """Return the guard's answer, and do nothing."""
        return self.session.send("PreToolUse", **self._call(step), **fields)

    def do(self, *steps, **fields):
        """Take steps that the guard must allow, and return the answer after the last."""
        for step in steps:
            assert not self.ask(step, **fields).denial, step
            call, has_passed = self._call(step), True
            if call["tool_name"] == "Write":
                self.repo.write(step.removeprefix("edit "), call["tool_input"]["content"])
            else:
                done = self.repo.sandbox.run("sh", "-c", step, cwd=self.repo.root, check=False)
                has_passed = done.returncode == 0
            event = "PostToolUse" if has_passed else "PostToolUseFailure"
            answer = self.session.send(event, **call, **fields)
        return answer

    def _call(self, step):
        if not step.startswith("edit "):
            return {"tool_name": "Bash", "tool_input": {"command": step}}
        file = self.repo.root / step.removeprefix("edit ")
        content = f"{file.read_text() if file.exists() else ''}more\n"
        return {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": content}}
