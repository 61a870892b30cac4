"""GitHub Copilot: `.github/instructions` and `.github/copilot-instructions.md`."""

from pathrule_hooks.formats import native
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import Compilation, with_header

_OWN_FILES = (".github/instructions/pathrule-*.instructions.md",)
_PATHS = r"\.github/instructions/.+\.instructions\.md|\.github/copilot-instructions\.md"


def read(path: str, folder: str, text: str) -> Instruction:
    if path.endswith("/copilot-instructions.md"):
        return native.always_on(path, folder, text)
    return native.scoped(path, folder, native.parse(text), is_always=False)


def compile_files(compilation: Compilation) -> dict[str, str]:
    return {
        f".github/instructions/pathrule-{group.name}.instructions.md": with_header(
            [f'applyTo: "{",".join(group.globs) or "**"}"'],
            compilation.text(group.items, whole=True),
        )
        for group in compilation.groups()
    }


FORMAT = Format("copilot", "Copilot", _PATHS, read, compile_files, _OWN_FILES)
