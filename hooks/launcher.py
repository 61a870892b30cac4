"""Starts the hooks beside it. `pathrule install` copies them all, and fills in the blanks."""

import marshal
import posix
import sys

try:
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import ExtensionFileLoader
except ImportError:
    from importlib.machinery import ExtensionFileLoader, ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType

# Hooks run under `python -I -S`, which is quick but knows of no packages and no folders.
IMPORT_PATH: list[str] = []
FOLDERS: dict[str, str] = {}
PYTHON_VERSION: tuple[int, ...] = ()
BUNDLE: str = ""


class Bundle:
    """Imports our modules from one file. Finding each on its own costs more than running it."""

    def __init__(self, path: str) -> None:
        self._file = posix.open(path, posix.O_RDONLY)
        length = int.from_bytes(posix.read(self._file, 4))
        # Its source and when that changed, its pack, and our modules that it imports.
        self._modules: dict[str, tuple[str, int, int, tuple[str, ...]]]
        # Where each pack lies. Modules that load together share one, and with it their names.
        self._places: list[tuple[int, int]]
        self._modules, self._places = marshal.loads(posix.read(self._file, length))
        self._start = 4 + length
        self._code: dict[str, CodeType] = {}
        self._is_whole: bool = self._is_current("pathrule_hooks")

    def find_spec(self, name: str, *_context: object) -> ModuleSpec | None:
        if not self._is_current(name):
            return None
        source, _, pack, _ = self._modules[name]
        # A module in C has no code here, but knowing its file saves a search of the path.
        loader = self if pack >= 0 else ExtensionFileLoader(name, source)
        return ModuleSpec(name, loader, origin=source)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        source, _, pack, needed = self._modules[module.__name__]
        module.__file__ = source
        if source.endswith("/__init__.py"):
            module.__path__ = [source.rpartition("/")[0]]
        self._load_all(needed)
        vars(module).update(__load__=self._load_all, __modules__=sys.modules)
        if module.__name__ not in self._code:
            offset, length = self._places[pack]
            self._code |= marshal.loads(posix.pread(self._file, length, self._start + offset))
        exec(self._code[module.__name__], vars(module))

    def _load_all(self, names: tuple[str, ...]) -> None:
        for name in names:
            if name not in sys.modules:
                self._load(name)

    def _load(self, name: str) -> None:
        """What `import` would do, at a fraction of its cost. In doubt it is left to `import`."""
        package, _, own = name.rpartition(".")
        if not (package in sys.modules and self._is_current(name)):
            __import__(name)
            return
        module = sys.modules[name] = type(sys)(name)
        try:
            self.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        setattr(sys.modules[package], own, module)

    def _is_current(self, name: str) -> bool:
        """One with no time of its own is current if the package's first file is."""
        if name not in self._modules:
            return False
        source, changed_at, _, _ = self._modules[name]
        try:
            return posix.stat(source).st_ctime_ns == changed_at if changed_at else self._is_whole
        except OSError:
            return False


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
    from pathrule_hooks.fast import light_os

    light_os.stand_in()
    from pathrule_hooks.hook.launch import main

    main(event)


def _hand_over() -> None:
    """Run from a checkout by a Python without the package: let the installed command answer."""
    import os
    import shutil

    command = shutil.which("pathrule") or shutil.which(os.path.expanduser("~/.local/bin/pathrule"))
    if command is None:
        print("pathrule: not installed. Run ./install.sh first.", file=sys.stderr)
        sys.exit(0)
    os.execv(command, [command, "hook", *sys.argv[1:]])
