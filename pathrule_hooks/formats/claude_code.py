"""Claude Code: `.claude/rules`, CLAUDE.md and `.claude/skills`."""

from pathrule_hooks.formats import native
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import WORKSPACE, Compilation, quoted_list, with_header

# Never a CLAUDE.md, which would stop Claude Code from reading AGENTS.md.
_OWN_FILES = (".claude/rules/pathrule/*.md",)

_RULE = r"\.claude/rules/.+\.md"
_SKILL = r"\.claude/skills/[^/]+/SKILL\.md"
_MEMORY_FILE = r"(?:\.claude/)?CLAUDE\.md"
_PATHS = f"{_RULE}|{_SKILL}|{_MEMORY_FILE}"


def read(path: str, folder: str, text: str) -> Instruction:
    if native.match(_SKILL, path) is not None:
        return native.skill(path, folder, text)
    if native.match(_RULE, path) is None:
        return native.always_on(path, folder, text)
    document = native.parse(text)
    return native.scoped(path, folder, document, is_always=not native.globs_of(document))


def compile_files(compilation: Compilation) -> dict[str, str]:
    groups = compilation.groups()
    files = {
        f".claude/rules/pathrule/{group.name}.md": with_header(
            quoted_list("paths", group.globs), compilation.text(group.items, whole=compilation.full)
        )
        for group in groups
    }
    if groups:
        pointer = "This team's knowledge is in `.pathrule/`. It is listed as you reach its paths."
        files.setdefault(f".claude/rules/pathrule/{WORKSPACE}.md", with_header([], pointer))
    return files


FORMAT = Format(
    "claude-code", "Claude Code", _PATHS, read, compile_files, _OWN_FILES, has_hooks=True
)
