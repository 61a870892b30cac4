"""The folder that clients run our hooks from. Its commands stay the same across upgrades."""

import importlib.util
import os
import py_compile
import re
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

import pathrule_hooks
from pathrule_hooks import folders
from pathrule_hooks.clients.event import CONTEXT_TOOL, READ_TOOL, SESSION_START
from pathrule_hooks.clients.registry import client_named
from pathrule_hooks.clients.settings import LAUNCHERS, Hook, Wiring, snake_case
from pathrule_hooks.fast.atomic import save_user_file
from pathrule_hooks.index.text.stemmers import LIBRARIES
from pathrule_hooks.install.bundling import bundle
from pathrule_hooks.ledger.store import sessions_folder

_PACKAGE = Path(pathrule_hooks.__file__).parent
# Isolated, without `site`, and with UTF-8 file names whatever the locale.
_FLAGS = ["-I", "-S", "-X", "utf8"]
_BROKEN = (
    "Pathrule cannot start, so no team knowledge is delivered. "
    "Run install.sh or pathrule install again."
)


def shipped_hooks() -> Path:
    """`hooks/`, which is inside the package in a wheel and beside it in a checkout."""
    return _PACKAGE / "hooks" if (_PACKAGE / "hooks").is_dir() else _PACKAGE.parent / "hooks"


def folder() -> Path:
    return Path(folders.current().data).parent / LAUNCHERS


def wiring(client: str) -> Wiring:
    return Wiring(
        hook_command=partial(_hook_command, client),
        server=_arguments("mcp_server"),
        read_tools=[READ_TOOL, CONTEXT_TOOL],
    )


def write() -> None:
    (folder() / "modules.bundle").unlink(missing_ok=True)  # as release 0.1.0 named it
    _save(_bundle_path(), bundle(_PACKAGE), 0o644)
    for script in shipped_hooks().glob("*.py"):
        if script.stem != "launcher":
            _save(folder() / script.name, script.read_bytes(), 0o755)
        elif _save(folder() / script.name, _filled_in(script.read_text("utf-8")).encode(), 0o644):
            # Python's own staleness check misses a rewrite within the same second.
            py_compile.compile(str(folder() / script.name))
    link = folder() / "python"
    if not link.is_symlink() or os.readlink(link) != _interpreter():
        draft = link.with_name(".python")
        draft.unlink(missing_ok=True)
        draft.symlink_to(_interpreter())
        draft.replace(link)


def remove() -> None:
    shutil.rmtree(folder(), ignore_errors=True)


def _save(file: Path, data: bytes, mode: int) -> bool:
    is_different = not file.is_file() or file.read_bytes() != data
    if is_different:
        save_user_file(file, data, mode)
    return is_different


def _bundle_path() -> Path:
    return folder() / "code.bundle"


def _hook_command(client: str, hook: Hook) -> str:
    words = [*_arguments(snake_case(hook.event)), *hook.carrier.arguments(), "--client", client]
    # Python exits 2 for a missing script, and to a client 2 means "block".
    is_first = hook.event == SESSION_START and not hook.carrier.number
    notice = shlex.quote(client_named(client).bare_notice(_BROKEN))
    command = f"{shlex.join(words)} || {f'echo {notice}' if is_first else 'true'}"
    if not hook.flag:
        return command
    session = f"${{{client_named(client).session_variable}:-*}}"
    flags = f"{shlex.quote(sessions_folder())}/{session}/{hook.flag}"
    return f'set -- {flags}; [ -e "$1" ] || exit 0; {command}'


def _arguments(script: str) -> list[str]:
    return [str(folder() / "python"), *_FLAGS, str(folder() / f"{script}.py")]


def _interpreter() -> str:
    """An environment's link outlives a patch release of Python. A copied binary needs its home."""
    if os.path.islink(sys.executable):
        return sys.executable
    public = Path(sys.base_exec_prefix, "bin", f"python3.{sys.version_info.minor}")
    return getattr(sys, "_base_executable", str(public))


def _filled_in(launcher: str) -> str:
    stemmers = filter(None, map(importlib.util.find_spec, LIBRARIES))
    origins = [
        _PACKAGE,
        *(Path((s.submodule_search_locations or [str(s.origin)])[0]) for s in stemmers),
    ]
    sites = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    blanks = {
        "IMPORT_PATH": list(dict.fromkeys([*(str(origin.parent) for origin in origins), *sites])),
        "FOLDERS": vars(folders.current()),
        "BUNDLE": str(_bundle_path()),
        "PYTHON_VERSION": tuple(sys.version_info[:2]),
    }
    return re.sub(
        rf"(?m)^({'|'.join(blanks)})(: .* = ).*$",
        lambda line: line[1] + line[2] + ascii(blanks[line[1]]),
        launcher,
    )
