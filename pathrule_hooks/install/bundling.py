"""The compiled code that a hook can reach, in one file, as `launcher.Bundle` reads it."""

import __future__

import ast
import gc
import importlib.util
import marshal
import re
import sys
from collections import defaultdict
from collections.abc import Container, Iterator
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import CodeType

# The folders that no hook reaches.
_NOT_BUNDLED = ("authoring", "commands", "hooks", "install", "server")
# Where hooks branch. Whatever the same ones of these always import is one pack.
_ENTRANCES = ("hook.launch", "hook.run", "hook.deliver", "guard.calls", "index.query")
_SLOW_IMPORT = re.compile(
    rb"(?m)^(?:from|import) (?:re|typing|pathlib|dataclasses|collections|subprocess)\b"
)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_INSTALLED = ("site-packages", "dist-packages")
_IN_C = ("_json", "fcntl", "unicodedata")


def bundle(package: Path) -> bytes:
    """The length of a table of modules and packs, that table, and then each pack."""
    # Searching all those syntax trees for garbage would take half of the time.
    gc.disable()
    try:
        return _bundle(package)
    finally:
        gc.enable()


def _bundle(package: Path) -> bytes:
    sources = {
        ".".join(source.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): source
        for source in sorted(package.rglob("*.py"))
        if source.relative_to(package).parts[0] not in _NOT_BUNDLED
    }
    # Every hook reads the table, and a module that imports something slow gains nothing by it.
    texts = {name: source.read_bytes() for name, source in sources.items()}
    slow = {name for name, text in texts.items() if _SLOW_IMPORT.search(text)}
    trees = {name: ast.parse(texts[name], sources[name]) for name in sources if name not in slow}
    needed = {n: tuple(dict.fromkeys(_imported(tree.body, sources))) for n, tree in trees.items()}
    needed = {name: own for name, own in needed.items() if slow.isdisjoint(own)}
    places: list[tuple[int, int]] = []
    table, code = {}, bytearray()
    for names in _packs(package.name, needed):
        for name in names:
            # pip replaces a whole package, so there its first file speaks for all.
            is_checked = name == package.name or package.parent.name not in _INSTALLED
            changed_at = sources[name].stat().st_ctime_ns * is_checked
            own = tuple(map(sys.intern, needed[name]))
            table[sys.intern(name)] = (str(sources[name]), changed_at, len(places), own)
        pack = marshal.dumps(
            {name: _compiled(trees[name], sources[name], sources) for name in names}
        )
        places.append((len(code), len(pack)))
        code += pack
    for name in _IN_C:
        spec = importlib.util.find_spec(name)
        if spec and spec.origin and isinstance(spec.loader, ExtensionFileLoader):
            table[name] = (spec.origin, Path(spec.origin).stat().st_ctime_ns, -1, ())
    head = marshal.dumps((table, places))
    return len(head).to_bytes(4) + head + code


def _packs(package: str, needed: dict[str, tuple[str, ...]]) -> list[list[str]]:
    reached_from: dict[str, list[str]] = defaultdict(list)
    for entrance in _ENTRANCES:
        waiting = [f"{package}.{entrance}"]
        while waiting:
            if entrance not in reached_from[name := waiting.pop()]:
                reached_from[name].append(entrance)
                waiting += needed.get(name, ())
    packs: dict[str, list[str]] = defaultdict(list)
    for name in needed:
        # Every hook in a workspace passes the first two, so it matters no more who else does.
        entrances = reached_from[name]
        shared = entrances[:1] if set(entrances[:1]) <= set(_ENTRANCES[:2]) else entrances
        packs[" ".join(shared) or name].append(name)
    return list(packs.values())


def _imported(statements: list[ast.stmt], ours: Container[str]) -> Iterator[str]:
    """Our modules that these always import, each after its packages."""
    for statement in statements:
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                parts = f"{statement.module}.{alias.name}".split(".")
                names = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
                yield from (name for name in names if name in ours)


def _compiled(tree: ast.Module, source: Path, ours: Container[str]) -> CodeType:
    """`from __future__ import annotations` becomes a flag, which saves importing that module."""
    kept = [
        s for s in tree.body if not (isinstance(s, ast.ImportFrom) and s.module == "__future__")
    ]
    flags = __future__.annotations.compiler_flag * (len(kept) < len(tree.body))
    module = ast.Module([statement for statement in kept if not _is_for_types(statement)], [])
    _lighten(module, ours)
    code: CodeType = compile(module, source, "exec", flags, dont_inherit=True, optimize=2)
    return code


def _lighten(node: ast.AST, ours: Container[str]) -> None:
    """Take annotations and our own imports out of every block below a node."""
    # Nothing reads a function's annotations, and each is a string to load.
    if isinstance(node, ast.FunctionDef):
        given, node.returns = node.args, None
        for one in (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg):
            if one:
                one.annotation = None
    for block in filter(None, (getattr(node, name, None) for name in _BLOCKS)):
        for statement in block:
            _lighten(statement, ours)
        block[:] = [new for statement in block for new in _direct(statement, ours)]


def _direct(node: ast.stmt, ours: Container[str]) -> list[ast.stmt]:
    """Our names come straight from the loaded modules, since even there `import` is slow."""
    if not (isinstance(node, ast.ImportFrom) and node.module in ours):
        return [node]
    # What a module always imports is loaded before it runs.
    steps = [f"__load__({tuple(_imported([node], ours))!r})"] * bool(node.col_offset)
    steps += [f"{a.asname or a.name} = __modules__[{node.module!r}].{a.name}" for a in node.names]
    return ast.parse("\n" * (node.lineno - 1) + "; ".join(steps)).body


def _is_for_types(statement: ast.stmt) -> bool:
    is_bare_if = isinstance(statement, ast.If) and not statement.orelse
    return is_bare_if and ast.unparse(statement).startswith("if TYPE_CHECKING:")
