"""The compiled code that a hook can reach, in one file, as `launcher.Bundle` reads it."""

import __future__

import ast
import importlib.util
import marshal
from collections.abc import Container, Iterator
from importlib.machinery import ExtensionFileLoader
from pathlib import Path

# The folders that no hook reaches.
_NOT_BUNDLED = ("authoring", "commands", "hooks", "install", "server")
_IN_C = ("_json", "fcntl", "unicodedata")


def bundle(package: Path) -> bytes:
    """The length of a table of modules, that table, and then each module's code."""
    sources = {
        ".".join(source.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): source
        for source in sorted(package.rglob("*.py"))
        if source.relative_to(package).parts[0] not in _NOT_BUNDLED
    }
    table, code = {}, bytearray()
    for name, source in sources.items():
        tree = ast.parse(source.read_bytes(), source)
        needed = tuple(dict.fromkeys(_imported(tree, sources)))
        own = _compiled(tree, source)
        table[name] = (str(source), source.stat().st_ctime_ns, len(code), len(own), needed)
        code += own
    for name in _IN_C:
        spec = importlib.util.find_spec(name)
        if spec and spec.origin and isinstance(spec.loader, ExtensionFileLoader):
            table[name] = (spec.origin, Path(spec.origin).stat().st_ctime_ns, 0, 0, ())
    head = marshal.dumps(table)
    return len(head).to_bytes(4) + head + code


def _imported(tree: ast.Module, ours: Container[str]) -> Iterator[str]:
    """Our modules that this one always imports, each after its packages."""
    for statement in tree.body:
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                parts = f"{statement.module}.{alias.name}".split(".")
                names = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
                yield from (name for name in names if name in ours)


def _compiled(tree: ast.Module, source: Path) -> bytes:
    """`from __future__ import annotations` becomes a flag, which saves importing that module."""
    kept = [
        s for s in tree.body if not (isinstance(s, ast.ImportFrom) and s.module == "__future__")
    ]
    flags = __future__.annotations.compiler_flag * (len(kept) < len(tree.body))
    module = ast.Module([statement for statement in kept if not _is_for_types(statement)], [])
    # Nothing reads a function's annotations, and each is a string to load.
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return marshal.dumps(compile(module, source, "exec", flags, dont_inherit=True, optimize=2))


def _is_for_types(statement: ast.stmt) -> bool:
    is_bare_if = isinstance(statement, ast.If) and not statement.orelse
    return is_bare_if and ast.unparse(statement).startswith("if TYPE_CHECKING:")
