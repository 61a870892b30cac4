"""Running `pathrule` with its output on a terminal."""

import contextlib
import os
import pty
import subprocess
import termios

from tests.sandbox import PROGRAMS


def on_a_terminal(repo, *arguments, stdin="", columns=400, env=None):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    command, env = [PROGRAMS / "pathrule", *arguments], repo.sandbox.env | (env or {})
    with subprocess.Popen(command, cwd=repo.root, env=env, **streams) as process:
        os.close(theirs)
        process.stdin.write(stdin.encode())
        process.stdin.close()
        shown = b""
        with contextlib.suppress(OSError):
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    return shown.decode()
