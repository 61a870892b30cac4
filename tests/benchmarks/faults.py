"""How many deliberate faults the tests catch. Each is made in a temporary copy of the checkout.

python -m tests.benchmarks.faults [WORD...]

Words choose the faults whose name or file has one of them. It exits 1 if a fault survives, or if
the text that it replaces is gone.
"""

import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

from tests.sandbox import CHECKOUT

# What may catch a fault, by the folder that it is in.
TESTS = {
    "selection": ["tests/selection", "tests/index/test_matching.py"],
    "ledger": ["tests/ledger"],
    "guard": ["tests/guard"],
}


class Fault(NamedTuple):
    name: str
    file: str
    old: str
    new: str
    # Words from the name of the test to try first. If it passes, all of `TESTS` get their turn.
    likeliest: str = ""


FAULTS = [
    Fault(
        "a word's stems each count",
        "selection/ranking.py",
        "best[number] = weight",
        "best[number] = weight + best.get(number, 0.0)",
        "counts_once",
    ),
    Fault(
        "a long prompt drowns its one telling sentence",
        "selection/ranking.py",
        "if own > scores.get(number, 0.0):",
        "if False:",
        "one_sentence_beside",
    ),
    Fault(
        "a follow-up leans on the topic despite a match",
        "selection/ranking.py",
        "if topic and max(scores.values(), default=0.0) < _PLAIN_MATCH:",
        "if topic:",
        "only_if_nothing_matches",
    ),
    Fault(
        "only the last matching word counts",
        "selection/ranking.py",
        "so_far(number, 0.0) + weight",
        "weight",
        "two_of_the_prompts_words",
    ),
    Fault(
        "worst match first",
        "selection/ranking.py",
        "ranked.sort(key=scores.__getitem__, reverse=True)",
        "ranked.sort(key=scores.__getitem__)",
        "more_of_the_prompts_words",
    ),
    Fault(
        "four of a kind go whole",
        "selection/shortlist.py",
        "entries[:WHOLE_PER_KIND]",
        "entries[: WHOLE_PER_KIND + 1]",
        "three_good_matches",
    ),
    Fault(
        "a match far below the best goes whole",
        "selection/shortlist.py",
        "SHARE_OF_BEST = 0.8",
        "SHARE_OF_BEST = 0.0",
        "a_far_better_one",
    ),
    Fault(
        "farthest rule first",
        "selection/shortlist.py",
        "ranked, key=nearness.__getitem__, reverse=True)",
        "ranked, key=nearness.__getitem__)",
        "nearer_rules_go_first",
    ),
    Fault(
        "a plainly matching rule waits its turn",
        "selection/shortlist.py",
        "dict.fromkeys(plain + sorted(",
        "dict.fromkeys(sorted(",
        "plain_match_then_nearness",
    ),
    Fault(
        "titles left out are not counted",
        "selection/shortlist.py",
        "len(applying) - len(shown.intersection(applying))",
        "0",
        "a_dozen_that_match",
    ),
    Fault(
        "a fresh path is no nearer than an old one",
        "selection/reach.py",
        "nearness = max(nearness, weight + found[0])",
        "nearness = max(nearness, (FRESH_NEARNESS if weight else 0) + found[0])",
        "a_touched_path_lead",
    ),
    Fault(
        "a match applies anywhere",
        "selection/reach.py",
        "return entry.id in self.covering[entry.kind] or any(",
        "return True or any(",
        "a_folder_that_it_excludes",
    ),
    Fault(
        "close reaches one level too far",
        "selection/reach.py",
        "levels_above <= allowed",
        "levels_above <= allowed + 1",
        "only_close_to_a_touch",
    ),
    Fault(
        "a section's frame is free",
        "selection/packing.py",
        "costs.append(_FRAMES[frame])",
        "pass",
        "any_tokens_and_any_bytes",
    ),
    Fault(
        "bytes are not checked after a trade",
        "selection/packing.py",
        "if self._fits(section, (0, 0), share):",
        "if self._fits(section, (0, -self.size), share):",
        "any_tokens_and_any_bytes",
    ),
    Fault(
        "a failed trade loses the title",
        "selection/packing.py",
        "self._add(key, before)",
        "pass",
        "another_rules_name",
    ),
    Fault(
        "too large for a tool call is too large for good",
        "selection/packing.py",
        "max(budget.largest, budget.tokens)",
        "budget.tokens",
        "too_large_for_a_tool_call",
    ),
    Fault(
        "titles may fill a block before any body",
        "selection/layout.py",
        "min(self._packer.fullness(section) + LIST_SHARE, 1.0)",
        "1.0",
        "room_for_the_first_bodies",
    ),
    Fault(
        "a failed attempt to send all is kept",
        "selection/filling.py",
        "        if draft.send_all(entries):\n",
        "        if draft.send_all(entries) or self.layout.send_all(entries):\n",
        "a_start_only_names",
    ),
    Fault(
        "a title is listed again",
        "selection/layout.py",
        "is_placed or self._delivered.has_title(entry) or",
        "is_placed or",
        "exactly_once",
    ),
    Fault(
        "rules starve the best memory",
        "selection/filling.py",
        "top + best + matched + leading",
        "top + matched + leading",
        "never_starve_the_best_memory",
    ),
    Fault(
        "rules that found no room are forgotten",
        "selection/select.py",
        "if self._still_waits(r)]",
        "if False]",
        "outlast_their_paths",
    ),
    Fault(
        "rules past those weighed are not counted",
        "selection/filling.py",
        "return self._unweighed + sum(",
        "return sum(",
        "whole_named_or_counted",
    ),
    Fault(
        "any tool call brings every waiting rule",
        "selection/select.py",
        "if self.task.occasion != TOOL:",
        "if True:",
        "not_with_any_call",
    ),
    Fault(
        "a compaction forgets nothing",
        "ledger/ledger.py",
        "return self._drop(lambda _: True)",
        "return 0",
        "both_orders_of_compaction",
    ),
    Fault(
        "the oldest paths stay in focus",
        "ledger/ledger.py",
        "[*touched, *state.recent_paths]",
        "[*state.recent_paths, *touched]",
        "last_twelve_paths",
    ),
    Fault(
        "a clear keeps the recent paths",
        "ledger/ledger.py",
        "self._set(recent_paths=(), opened=())",
        "self._set(opened=())",
        "but_not_a_clear",
    ),
    Fault(
        "a rewind drops what the transcript has yet to show",
        "ledger/ledger.py",
        "delivery.is_seen and delivery.block not in live_blocks",
        "delivery.block not in live_blocks",
        "a_rewind_spares",
    ),
    Fault(
        "an unanswered prompt counts as delivered",
        "ledger/ledger.py",
        "(not d.is_answered or (d.turn",
        "(False or (d.turn",
        "an_unanswered_prompt",
    ),
    Fault(
        "an answer confirms every turn",
        "ledger/ledger.py",
        "(turns is None or d.turn in turns)",
        "(turns is None or bool(turns))",
        "only_its_own_turn",
    ),
    Fault(
        "a stored key is renamed",
        "ledger/state.py",
        '"promised": list(',
        '"waiting_rules": list(',
        "under_the_released_keys",
    ),
    Fault(
        "a record of another version is read",
        "ledger/state.py",
        'if stored.get("version") != VERSION:',
        'if "version" not in stored:',
        "another_version",
    ),
    Fault(
        "a compaction with no warning is missed",
        "ledger/reconcile.py",
        "return ledger.forget() if is_unannounced else 0",
        "return 0",
        "both_orders_of_compaction",
    ),
    Fault(
        "a subagent shares its parent's record",
        "ledger/store.py",
        'f"agent-{_file_name(agent)}.json" if agent else "main.json"',
        '"main.json"',
        "a_subagents_compaction",
    ),
    Fault(
        "an advisory rule denies",
        "guard/calls.py",
        "if violation.rule.is_strict else found.warnings",
        "",
        "not_the_advisory_one",
    ),
    Fault(
        "a symlink hides a write",
        "guard/calls.py",
        "os.path.realpath(path) if is_followed else path",
        "path",
        "through_a_symlink",
    ),
    Fault(
        "replacing everywhere is judged as once",
        "guard/subjects.py",
        "-1 if change.everywhere else 1",
        "1",
        "every_place_that_it_replaces",
    ),
    Fault(
        "text moved in from outside is not new",
        "guard/violations.py",
        ' if scope.covers(segments_of(one.path or ""))]',
        "]",
        "from_outside_the_rule",
    ),
    Fault(
        "a second copy of an old match is allowed",
        "guard/matching.py",
        "had[occurrence] -= 1",
        "pass",
        "move_but_not_be_copied",
    ),
    Fault(
        "^ and $ match only at the ends of a file",
        "guard/matching.py",
        "re.finditer(pattern, text, re.MULTILINE)",
        "re.finditer(pattern, text)",
        "anchors_match",
    ),
    Fault(
        "kinds that need approval are not protected",
        "guard/protection.py",
        "(*ALWAYS_APPROVED_BY_A_PERSON, *approved)",
        "ALWAYS_APPROVED_BY_A_PERSON",
        "requires_its_approval",
    ),
    Fault(
        "a runner hides `pathrule approve`",
        "guard/protection.py",
        "command.program in _RUNNERS or ",
        "",
        "behind_a_runner",
    ),
    Fault(
        "a diff may rename a forbidden path away",
        "guard/diffs.py",
        'if status[0] == "R":',
        "if False:",
        "renamed_away",
    ),
    Fault(
        "a diff passes when a pattern ran out of time",
        "guard/diffs.py",
        "Problem(HOME, 0, text, True)",
        "Problem(HOME, 0, text, False)",
        "runs_out_of_time",
    ),
]


class Copy:
    """The checkout's files, and an environment in which `pathrule` and its hooks run them."""

    def __init__(self, folder):
        self.root = folder / "checkout"
        litter = shutil.ignore_patterns("__pycache__")
        for name in ("pathrule_hooks", "hooks", "tests"):
            shutil.copytree(CHECKOUT / name, self.root / name, ignore=litter)
        shutil.copy(CHECKOUT / "pyproject.toml", self.root)
        venv.create(folder / "venv", symlinks=True)
        self.python = folder / "venv/bin/python"
        packages = next(folder.glob("venv/lib/*/site-packages"))
        (packages / "copy.pth").write_text("\n".join([str(self.root), *site.getsitepackages()]))
        command = self.python.with_name("pathrule")
        command.write_text(f'#!/bin/sh\nexec "{self.python}" -P -m pathrule_hooks "$@"\n')
        command.chmod(0o755)
        self._env = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self._scratch = folder / "tests"

    def source(self, fault):
        return self.root / "pathrule_hooks" / fault.file

    def can_make(self, fault):
        file = self.source(fault)
        return file.is_file() and file.read_text("utf-8").count(fault.old) == 1

    def catcher_of(self, fault):
        """The first test that fails with this fault, or ""."""
        file, tests = self.source(fault), TESTS[fault.file.partition("/")[0]]
        sound = file.read_text("utf-8")
        _rewrite(file, sound.replace(fault.old, fault.new))
        try:
            found = fault.likeliest and self.first_failure(*tests, "-k", fault.likeliest)
            return found or self.first_failure(*tests)
        finally:
            _rewrite(file, sound)

    def first_failure(self, *arguments):
        options = ["-xq", "--tb=no", "-rfE", f"--basetemp={self._scratch}"]
        done = subprocess.run(
            [self.python, "-m", "pytest", *options, *arguments],
            cwd=self.root,
            env=self._env,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode in (0, 5):  # 5: no test has that name
            return ""
        failed = re.search(r"(?m)^(?:FAILED|ERROR) (\S+::\w+)", done.stdout)
        if not failed:
            sys.exit(f"The tests could not run:\n{done.stdout}{done.stderr}")
        return failed[1]


def _rewrite(file, text):
    file.write_text(text, "utf-8")
    # Python's own staleness check misses a rewrite within the same second.
    for compiled in file.parent.glob(f"__pycache__/{file.stem}.*"):
        compiled.unlink()


def main():
    words = sys.argv[1:] or [""]
    faults = [f for f in FAULTS if any(word in f.name or word in f.file for word in words)]
    catchers, gone = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(Path(scratch).resolve())
        for fault in faults:
            if not copy.can_make(fault):
                gone += 1
                outcome = "GONE: its old text is not there exactly once"
            elif catcher := copy.catcher_of(fault):
                catchers.append(catcher)
                outcome = f"caught by {catcher}"
            else:
                outcome = "SURVIVED"
            print(f"{fault.file}, {fault.name}: {outcome}", flush=True)
        if catchers and (broken := copy.first_failure(*dict.fromkeys(catchers))):
            sys.exit(f"{broken} fails without a fault too, so these results mean nothing.")
    survived = len(faults) - len(catchers) - gone
    print(f"{len(faults)} faults: {len(catchers)} caught, {survived} survived, {gone} gone")
    sys.exit(1 if survived or gone else 0)


if __name__ == "__main__":
    main()
