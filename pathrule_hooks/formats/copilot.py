"""GitHub Copilot: `.github/instructions` and `.github/copilot-instructions.md`."""

from pathrule_hooks.formats import native
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import Compilation, with_header

NAME = "copilot"
TITLE = "Copilot"
OWN_FILES = (".github/instructions/pathrule-*.instructions.md",)
SOURCES = r"\.github/instructions/.+\.instructions\.md|\.github/copilot-instructions\.md"


def read(path: str, folder: str, text: str) -> Instruction:
    if path.endswith("/copilot-instructions.md"):
        return native.always_on(path, folder, text)
    return native.scoped(path, folder, native.parse(text), is_always=False)


def compile_files(compilation: Compilation) -> dict[str, str]:
    return {
        f".github/instructions/pathrule-{name}.instructions.md": with_header(
            [f'applyTo: "{",".join(globs) or "**"}"'], compilation.text(items, whole=True)
        )
        for name, globs, items in compilation.groups()
    }
