"""The engine's end of one hook's connection. `hooks/launcher.py` is the other end.

1. The engine greets with the names of the environment variables that it wants.
2. The hook sends its request, as a dict.
3. The engine sends standard output and error.
4. The hook prints them and says so. The engine records the delivery and hangs up.

The first three are marshalled. If the engine hangs up early, the hook answers by itself. A package
can be upgraded without its launchers, so the request's keys must stay.
"""

import marshal
import os
import socket
import struct
import sys
from typing import Any

from pathrule_hooks.clients.registry import hook_variables
from pathrule_hooks.environment import Environment
from pathrule_hooks.hook.request import Request, Response

# A hook that stalls must not keep a thread, or its session's ledger, for long.
_HOOK_SECONDS = 5.0
_GREETING = marshal.dumps([name.encode() for name in hook_variables()])


class HookGone(Exception):
    """The hook hung up or stalled, so its response may not have been printed."""


def greet(hook: socket.socket) -> bool:
    """Greet the hook, and return False if it is gone or another user's. This never waits."""
    try:
        if _peer_uid(hook) != os.geteuid():
            return False
        hook.settimeout(_HOOK_SECONDS)
        hook.sendall(_GREETING)
    except OSError:
        return False
    return True


def receive_request(hook: socket.socket) -> Request | None:
    """Return a greeted hook's request, or None if this engine should not answer it."""
    try:
        with hook.makefile("rb") as stream:
            sent = marshal.load(stream)
        return _request(sent) if _sees_same_files(sent) else None
    except (OSError, EOFError, ValueError, TypeError, KeyError):
        return None


def send_response(hook: socket.socket, response: Response) -> None:
    """Return once the hook has printed the response. Raises HookGone otherwise."""
    try:
        hook.sendall(marshal.dumps([response.stdout, response.stderr]))
        if not (response.stdout or response.stderr):
            return  # there is nothing that could fail to be printed
        acknowledgement = hook.recv(64)
    except OSError as error:
        raise HookGone from error
    if not acknowledgement:
        raise HookGone


def _request(sent: dict[str, Any]) -> Request:
    variables = {os.fsdecode(name): os.fsdecode(text) for name, text in sent["variables"].items()}
    environment = Environment(variables, sent["cwd"], sent["parent_pid"])
    return Request(
        sent["payload"], sent["event"], sent["arguments"], environment, sent["is_terminal"]
    )


def _sees_same_files(sent: dict[str, Any]) -> bool:
    """Return whether the hook's folder is the same one here. In a container it may not be."""
    folder = os.stat(sent["cwd"])
    return bool((folder.st_dev, folder.st_ino) == sent["cwd_identity"])


def _peer_uid(hook: socket.socket) -> int:
    """Return the user at the other end. It is the second number of `ucred` and of `xucred`."""
    if sys.platform == "linux":
        credentials = hook.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 128)
    else:
        credentials = hook.getsockopt(0, socket.LOCAL_PEERCRED, 128)  # 0 is SOL_LOCAL
    return int(struct.unpack_from("II", credentials)[1])
