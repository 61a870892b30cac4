"""The guard's constraints applied to a git diff, which also covers shell writes and people."""

import codecs
import io
from dataclasses import dataclass, replace
from pathlib import Path

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.git import git, git_fields
from pathrule_hooks.guard.gaps import (
    Gap,
    holds_team_rules,
    may_be_strict,
    may_constrain,
    searchable_text,
)
from pathrule_hooks.guard.misplaced import misplaced_rules
from pathrule_hooks.guard.requirements import missing_changes
from pathrule_hooks.guard.rule_files import team_rulebook
from pathrule_hooks.guard.violations import Earlier, Subject, judge
from pathrule_hooks.kinds import KNOWLEDGE_DIR
from pathrule_hooks.knowledge.constraint_types import SubjectKind
from pathrule_hooks.knowledge.guarded_rule import GuardedRule
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.knowledge.scope import segments_of
from pathrule_hooks.knowledge.sources.knowledge_dir import workspace_source

_SECONDS = 15.0
# Each of these overrides a setting that could hide a change.
_RAW = ("--raw", "-z", "--no-abbrev", "-M", "--relative", "--ignore-submodules=untracked")
_SUBMODULE = "160000"
_FILE_MODES = ("100644", "100755")


@dataclass(frozen=True)
class _Entry:
    """How a path differs from one commit. A blob's name is "" where there is no blob."""

    is_deleted: bool
    old_path: str
    old_blob: str = ""
    new_blob: str = ""
    # Whether the commit has a file at this very path.
    was_committed: bool = False


def check_diff(root: str, ref: str | None) -> list[Problem]:
    """Return the problems in what is staged or, with `ref`, in all changes since it was left."""
    # This comes first, since outside a usable repo `git diff` turns into another command.
    merging = _merge_heads(root)
    fork_point = _fork_point(root, ref, merging) if ref else ""
    if fork_point:
        diffs = [_diff_with_untracked(root, fork_point)]
    else:
        diffs = [_diff(root, "--cached"), *(_diff(root, "--cached", head) for head in merging)]
    # In a merge, only what no parent had is new. And a rule spells out what it forbids.
    changed = {
        path: [diff[path] for diff in diffs]
        for path in diffs[0]
        if all(path in diff for diff in diffs) and not path.startswith(f"{KNOWLEDGE_DIR}/")
    }
    # A gate gives everyone the same answer, so nobody's own rules count.
    book = team_rulebook(root)
    subjects = _subjects(root, changed, book.rules, is_staged=not ref)
    if fork_point and book.index.message_rules:
        subjects += _messages_since(root, fork_point)
    verdict = judge(book.rules, subjects, _SECONDS)
    written = [path for path, entry in diffs[0].items() if not entry.is_deleted]
    violations = verdict.violations + missing_changes(book.index, list(changed), written)
    problems = [
        Problem(found.path, found.line or 1, found.explanation(), found.rule.is_strict)
        for found in violations
    ]
    # A gate that passes because it could not look is worse than one that fails.
    unchecked = [Problem(KNOWLEDGE_DIR, 0, text, True) for text in verdict.unchecked]
    gaps = [gap for gap in book.gaps if holds_team_rules(gap.file)] + misplaced_rules(root)
    if not ref:
        gaps += _unstaged_rules(root)
    unchecked += [Problem(gap.file, gap.line, gap.message, True) for gap in gaps]
    return sorted(problems) + unchecked


def _unstaged_rules(root: str) -> list[Gap]:
    """Return the staged strict rules that differ from the working tree, where rules are read."""
    blobs = {}
    for field in git_fields(root, "ls-files", "-z", "--stage", "--", KNOWLEDGE_DIR):
        details, _, path = field.partition("\t")
        mode, blob, _ = details.split()
        if mode in _FILE_MODES and holds_team_rules(path):
            blobs[path] = blob
    texts = _blob_texts(root, sorted(set(blobs.values())))
    cause = "what is staged differs from the working tree. Stage the change, or undo it."
    strict = [
        path
        for path, blob in blobs.items()
        if may_constrain(words := searchable_text(texts[blob].encode())) and may_be_strict(words)
    ]
    # What replaces a library's strict rule may switch it off.
    replacing = [
        new.removeprefix(f"{root}/")
        for old, new in workspace_source(root).replacements().items()
        if old.removeprefix(f"{root}/") in strict
    ]
    return [
        Gap(path, 0, cause)
        for path in dict.fromkeys(strict + replacing)
        if texts.get(blobs.get(path, "")) != _text_on_disk(Path(root, path))
    ]


def _merge_heads(root: str) -> list[str]:
    """Return the commits that are being merged. Outside a usable repo, raise."""
    name = git(root, "rev-parse", "--git-path", "MERGE_HEAD").decode(errors="surrogateescape")
    file = Path(root, name.removesuffix("\n"))
    return file.read_text("ascii").split() if file.is_file() else []


def _fork_point(root: str, ref: str, merging: list[str]) -> str:
    try:
        return git(root, "merge-base", "--end-of-options", ref, "HEAD", *merging).decode().strip()
    except PathruleError:
        raise PathruleError(
            f"`{ref}` is not a commit that shares history with HEAD",
            "Check the name. In CI, fetch the full history.",
        ) from None


def _diff_with_untracked(root: str, commit: str) -> dict[str, _Entry]:
    entries = _diff(root, commit)
    for listed in git_fields(root, "ls-files", "-z", "--others", "--exclude-standard"):
        path = listed.rstrip("/")
        entries[path] = replace(entries.get(path, _Entry(False, path)), is_deleted=False)
    return entries


def _diff(root: str, *arguments: str) -> dict[str, _Entry]:
    """Return what `git diff` reports, by path. A rename also deletes its old path."""
    entries: dict[str, _Entry] = {}
    fields = iter(git_fields(root, "diff", *_RAW, *arguments, "--"))
    for field in fields:
        old_mode, new_mode, old_blob, new_blob, status = field.lstrip(":").split()
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        if status == "U":
            raise PathruleError(f"{old} has a conflict", "Resolve it, and stage the result.")
        if status[0] == "R":
            entries.setdefault(old, _Entry(True, old, was_committed=True))
        blobs = (_blob(old_mode, old_blob), _blob(new_mode, new_blob))
        entries[new] = _Entry(status == "D", old, *blobs, was_committed=status[0] not in "ARC")
    return entries


def _blob(mode: str, name: str) -> str:
    return name if mode != _SUBMODULE and name.strip("0") else ""


def _subjects(
    root: str, changed: dict[str, list[_Entry]], rules: list[GuardedRule], is_staged: bool
) -> list[Subject]:
    """Return a subject for each changed path, with texts only where a rule forbids some text."""
    scopes = [rule.scope for rule in rules if rule.reads_text]
    read = {
        path: entries
        for path, entries in changed.items()
        if not entries[0].is_deleted and any(scope.covers(segments_of(path)) for scope in scopes)
    }
    wanted = {entry.old_blob for entries in read.values() for entry in entries}
    if is_staged:
        wanted |= {entries[0].new_blob for entries in read.values()}
    texts = _blob_texts(root, sorted(wanted - {""})) | {"": ""}
    subjects = [Subject([path]) for path in changed if path not in read]
    committed = [path for path, entries in changed.items() if entries[0].was_committed]
    subjects += [Subject([path], kind=SubjectKind.COMMITTED_FILE) for path in committed]
    for path, entries in read.items():
        kept = (entry for entry in entries if not entry.old_path.startswith(f"{KNOWLEDGE_DIR}/"))
        earlier = [Earlier(entry.old_path, texts[entry.old_blob]) for entry in kept]
        after = texts[entries[0].new_blob] if is_staged else _text_on_disk(Path(root, path))
        subjects.append(Subject([path], after, earlier))
    return subjects


def _messages_since(root: str, commit: str) -> list[Subject]:
    """Return the message of each later commit, with its files. Git words a merge's message."""
    listing = ("log", "--no-merges", "--name-only", "--no-renames", "--relative", "--no-notes")
    # No path is empty, so an empty field starts each commit.
    output = git(root, *listing, "-z", "--format=%x00%h %B", f"{commit}..HEAD", "--")
    subjects = []
    for record in filter(None, output.decode(errors="replace").split("\0\0")):
        header, *files = record.strip("\0").split("\0")
        name, _, text = header.partition(" ")
        paths = ["", *(file.removeprefix("\n") for file in files)]
        subjects.append(Subject(paths, text.rstrip(), kind=SubjectKind.MESSAGE, commit=name))
    return subjects


def _blob_texts(root: str, blobs: list[str]) -> dict[str, str]:
    given = "".join(f"{blob}\n" for blob in blobs).encode()
    stream = io.BytesIO(git(root, "cat-file", "--batch", given=given) if blobs else b"")
    texts = {}
    for blob in blobs:
        size = b"".join(stream.readline().split()[2:])
        if not size.isdigit():
            raise PathruleError(f"git cannot read the object {blob} in {root}", "Run `git fsck`.")
        texts[blob] = _decode(stream.read(int(size) + 1)[:-1])
    return texts


def _text_on_disk(file: Path) -> str:
    try:
        return _decode(file.read_bytes()) if file.is_file() and not file.is_symlink() else ""
    except OSError as error:
        cause = f"{file} cannot be read ({error.strerror})"
        raise PathruleError(cause, "Make it readable, or have git ignore it.") from None


def _decode(data: bytes) -> str:
    """Return a file's text whatever is wrong with its encoding, or "" if the file is binary."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").replace("\r\n", "\n")
    try:
        # A NUL alone does not make a file binary, or one in a comment would hide the rest.
        text = data.decode("utf-8-sig", "strict" if b"\0" in data[:8000] else "replace")
    except UnicodeDecodeError:
        return ""
    return text.replace("\r\n", "\n")
