"""Starts the hooks beside it. `pathrule install` copies them all, and fills in the blanks."""

import marshal
import os
import sys

try:
    from _frozen_importlib import ModuleSpec
except ImportError:
    from importlib.machinery import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# Hooks run under `python -I -S`, which is quick but knows of no packages and no folders.
IMPORT_PATH: list[str] = []
FOLDERS: dict[str, str] = {}
PYTHON_VERSION: tuple[int, ...] = ()
BUNDLE: str = ""


class Bundle:
    """Imports our modules from one file. Finding each on its own costs more than running it."""

    def __init__(self, path: str) -> None:
        with open(path, "rb", buffering=0) as stream:
            self._modules: dict[str, tuple[str, int, bytes]] = marshal.loads(stream.read())

    def find_spec(self, name: str, *_context: object) -> ModuleSpec | None:
        try:
            source, changed_at, _ = self._modules[name]
            if os.stat(source).st_ctime_ns != changed_at:
                return None
        except (KeyError, OSError):
            return None
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        if source.endswith("/__init__.py"):
            spec.submodule_search_locations = [source.rpartition("/")[0]]
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        module.__file__, _, code = self._modules[module.__name__]
        exec(marshal.loads(code), vars(module))


def prepare() -> None:
    if PYTHON_VERSION and sys.version_info[:2] != PYTHON_VERSION:
        sys.exit("pathrule: Python has changed since the installation. Run install.sh again.")
    sys.path += IMPORT_PATH
    try:
        sys.meta_path.insert(0, Bundle(BUNDLE))
    except (OSError, EOFError, ValueError, TypeError):
        pass  # the usual way is only slower
    try:
        from pathrule_hooks import folders
    except ImportError:
        if IMPORT_PATH:
            sys.exit("pathrule: the installation is gone. Run install.sh again.")
        _hand_over()
    if FOLDERS:
        folders.pin(folders.Folders(**FOLDERS))


def run(event: str) -> None:
    # A hook ends long before its garbage could matter.
    import gc

    gc.disable()
    prepare()
    from pathrule_hooks.hook.launch import main

    main(event)


def _hand_over() -> None:
    """Run from a checkout by a Python without the package: let the installed command answer."""
    import shutil

    command = shutil.which("pathrule") or shutil.which(os.path.expanduser("~/.local/bin/pathrule"))
    if command is None:
        print("pathrule: not installed. Run ./install.sh first.", file=sys.stderr)
        sys.exit(0)
    os.execv(command, [command, "hook", *sys.argv[1:]])
