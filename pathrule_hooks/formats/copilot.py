"""GitHub Copilot: `.github/instructions` and `.github/copilot-instructions.md`."""

from dataclasses import replace

from pathrule_hooks.formats import native
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import Compilation, with_header

_OWN_FILES = (".github/instructions/pathrule-*.instructions.md",)
_FILES = (
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.instructions.md",
    ".github/skills/*/SKILL.md",
)
_CODING_AGENT = ("coding-agent", "cloud-agent")


def read(path: str, folder: str, text: str) -> Instruction:
    if path.endswith("/copilot-instructions.md"):
        return native.always_on(path, folder, text)
    document = native.parse(text)
    found = native.scoped(path, folder, document, is_always=False)
    excluded = " ".join(
        line for f in document.fields if f.key == "excludeagent" for line in native.lines_of(f)
    )
    is_excluded = any(agent in excluded.lower() for agent in _CODING_AGENT)
    return replace(found, withheld=native.EXCLUDED) if is_excluded else found


def compile_files(compilation: Compilation) -> dict[str, str]:
    return {
        f".github/instructions/pathrule-{group.name}.instructions.md": with_header(
            [f'applyTo: "{",".join(group.globs) or "**"}"'],
            compilation.text(group.items, whole=True),
        )
        for group in compilation.groups()
    }


FORMAT = Format("copilot", "Copilot", _FILES, read, compile_files, _OWN_FILES)
