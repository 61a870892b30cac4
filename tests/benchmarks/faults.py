"""How many deliberate faults the tests catch. Each is made in a temporary copy of the checkout.

python -m tests.benchmarks.faults [--check] [WORD...]

Words choose the faults whose name or file has one of them. It exits 1 if a fault survives, or if
the text that it replaces is gone. `--check` runs no tests, and reports only the second.
"""

import argparse
import os
import re
import shutil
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
    "task": ["tests/task", "tests/ledger"],
    "guard": ["tests/guard", "tests/index/test_large_workspaces.py"],
    "knowledge": ["tests/knowledge", "tests/index"],
    "index": ["tests/index"],
    "hook": ["tests/hook", "tests/guard/test_requirements.py"],
    "engine": ["tests/engine"],
}


class Fault(NamedTuple):
    name: str
    file: str
    old: str
    new: str
    # Words from the name of the test to try first. If it passes, all of `TESTS` get their turn.
    likeliest: str

    def is_gone(self):
        """Return whether the source no longer has the old text exactly once."""
        file = CHECKOUT / "pathrule_hooks" / self.file
        return not file.is_file() or file.read_text("utf-8").count(self.old) != 1


FAULTS = [
    Fault(
        "a word's stems each count",
        "selection/ranking.py",
        "_largest(chain(*by_stem)).items()",
        "chain(*by_stem)",
        "counts_once",
    ),
    Fault(
        "a long prompt drowns its one telling sentence",
        "selection/ranking.py",
        "for scores in parts[1:]:",
        "for scores in parts[:0]:",
        "one_sentence_beside",
    ),
    Fault(
        "a follow-up leans on the topic despite a match",
        "selection/ranking.py",
        "if topic and max(best_of(parts).values(), default=0.0) < _PLAIN_MATCH:",
        "if topic:",
        "only_if_nothing_matches",
    ),
    Fault(
        "only the last matching word counts",
        "selection/ranking.py",
        "sums[key] = sums.get(key, 0.0) + weight",
        "sums[key] = weight",
        "more_of_the_prompts_words",
    ),
    Fault(
        "worst match first",
        "selection/ranking.py",
        "key=scores.__getitem__, reverse=True",
        "key=scores.__getitem__",
        "more_of_the_prompts_words",
    ),
    Fault(
        "four of a kind go whole",
        "selection/verdicts.py",
        "sent == _SENT_PER_KIND",
        "sent > _SENT_PER_KIND",
        "three_good_matches",
    ),
    Fault(
        "a match far below the best goes whole",
        "selection/verdicts.py",
        "max(THRESHOLD, share * _SHARE_OF_BEST * best)",
        "THRESHOLD",
        "a_far_better_one",
    ),
    Fault(
        "a short memory needs as much as a long one",
        "selection/verdicts.py",
        "LOWEST_PRICE), 1.0)",
        "1.0), 1.0)",
        "short_memory_needs_less",
    ),
    Fault(
        "farthest rule first",
        "selection/shortlist.py",
        "key=lambda item: -nearness[item])",
        "key=lambda item: nearness[item])",
        "nearer_rules_go_first",
    ),
    Fault(
        "a plainly matching rule waits its turn",
        "selection/shortlist.py",
        "dict.fromkeys(plain + nearest)",
        "dict.fromkeys(nearest)",
        "plain_match_then_nearness",
    ),
    Fault(
        "titles left out are not counted",
        "selection/shortlist.py",
        "len(applying) - len(shown & applying.keys())",
        "0",
        "a_dozen_that_match",
    ),
    Fault(
        "a fresh path is no nearer than an old one",
        "selection/reach.py",
        "path.origin * _NEARNESS_PER_ORIGIN + specificity",
        "(FRESH_NEARNESS if path.origin else 0) + specificity",
        "a_touched_path_lead",
    ),
    Fault(
        "a match applies anywhere",
        "selection/reach.py",
        "return self.surely_applies(entry.id) or any(",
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
        "if not self._frame_users[name])",
        "if False)",
        "any_tokens_and_any_bytes",
    ),
    Fault(
        "bytes are not checked after a trade",
        "selection/packing.py",
        "if has_bytes and used <= limit * share and ",
        "if (before and used <= limit * share) or has_bytes and used <= limit * share and ",
        "any_tokens_and_any_bytes",
    ),
    Fault(
        "a failed trade loses the title",
        "selection/packing.py",
        "self._put(key, before)",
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
        "selection/allocation.py",
        "        return self.layout is draft\n",
        "        fits, self.layout = self.layout is draft, draft\n        return fits\n",
        "a_start_only_names",
    ),
    Fault(
        "a title is listed again",
        "selection/layout.py",
        " or self._delivered.has_title(entry):",
        ":",
        "exactly_once",
    ),
    Fault(
        "rules starve the best memory",
        "selection/allocation.py",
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
        "rules past those considered are not counted",
        "selection/allocation.py",
        "return self.unconsidered_rules + sum(",
        "return sum(",
        "whole_named_or_counted",
    ),
    Fault(
        "any tool call brings every named rule",
        "selection/select.py",
        "if self.task.trigger != Trigger.TOOL:",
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
        "task/carryover.py",
        "[*filter(None, touched), *state.recent_paths]",
        "[*state.recent_paths, *filter(None, touched)]",
        "last_twelve_paths",
    ),
    Fault(
        "a clear keeps the recent paths",
        "ledger/ledger.py",
        "state.recent_paths = state.opened_files = ()",
        "state.opened_files = ()",
        "but_not_a_clear",
    ),
    Fault(
        "a rewind drops what the transcript has yet to show",
        "ledger/ledger.py",
        "each.is_seen and each.block_id not in live_block_ids",
        "each.block_id not in live_block_ids",
        "a_rewind_spares",
    ),
    Fault(
        "an unanswered prompt counts as delivered",
        "ledger/ledger.py",
        "(is_missing or not delivery.is_answered)",
        "is_missing",
        "an_unanswered_prompt",
    ),
    Fault(
        "an answer confirms every turn",
        "ledger/ledger.py",
        "(turns is None or delivery.turn in turns)",
        "(turns is None or bool(turns))",
        "only_its_own_turn",
    ),
    Fault(
        "a stored key is renamed",
        "ledger/record.py",
        '"promised": state.',
        '"waiting_rules": state.',
        "under_the_released_keys",
    ),
    Fault(
        "a record of another version is read",
        "ledger/record.py",
        'if record.get("version") != VERSION:',
        'if "version" not in record:',
        "another_version",
    ),
    Fault(
        "a compaction with no warning is missed",
        "ledger/sync.py",
        "return 0 if was_announced else ledger.forget()",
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
        "for one in verdict.violations if one.rule.is_strict]",
        "for one in verdict.violations]",
        "not_the_advisory_one",
    ),
    Fault(
        "a symlink hides a write",
        "guard/calls.py",
        "os.path.realpath(path) if is_followed else path",
        "path",
        "a_link_to_a_file",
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
        " if scope.covers(segments_of(one.path))]",
        "]",
        "from_outside_the_rule",
    ),
    Fault(
        "a second copy of an old match is allowed",
        "guard/matching.py",
        "old[occurrence] -= 1",
        "pass",
        "move_but_not_be_copied",
    ),
    Fault(
        "^ and $ match only at the ends of a file",
        "guard/matching.py",
        "regex.MULTILINE, ",
        "",
        "anchors_match",
    ),
    Fault(
        "kinds that need approval are not protected",
        "guard/protection.py",
        "(*ALWAYS_APPROVED_BY_A_PERSON, *more_kinds)",
        "ALWAYS_APPROVED_BY_A_PERSON",
        "requires_its_approval",
    ),
    Fault(
        "a runner hides `pathrule approve`",
        "guard/protection.py",
        "command.program in _RUNNERS or ",
        "",
        "behind_each_runner",
    ),
    Fault(
        "a failed run meets a requirement",
        "guard/requirements.py",
        "if not due.has_failed:",
        "if True:",
        "says_what_to_run",
    ),
    Fault(
        "a turn is held again and again",
        "hook/requirements.py",
        "record.held_turn != event.turn and ",
        "",
        "held_once",
    ),
    Fault(
        "a mention meets a requirement",
        "guard/runs.py",
        "if text not in mentions or ",
        "if True or ",
        "steps_end_as",
    ),
    Fault(
        "a required change outlasts its commit",
        "guard/requirements.py",
        "is_closed = requirement.type.takes_paths or ",
        "is_closed = ",
        "steps_end_as",
    ),
    Fault(
        "a new file is frozen",
        "guard/git_subjects.py",
        "in repository.committed(by_path) if",
        "in by_path if",
        "frozen_before_the_first",
    ),
    Fault(
        "a message rule ignores the commit's files",
        "guard/git_subjects.py",
        "if needs_files else {}",
        "if False else {}",
        "scoped_message_rule",
    ),
    Fault(
        "a background failure is ignored",
        "hook/requirements.py",
        "if one.task and one.task in failed:",
        "if False:",
        "background_run_counts",
    ),
    Fault(
        "a subagent's end is held",
        "hook/requirements.py",
        "EventName.STOP and not event.agent:",
        "EventName.STOP:",
        "held_once",
    ),
    Fault(
        "the test for literals hides a match",
        "guard/literals.py",
        ".join(texts)",
        ".join(texts[:1])",
        "sees_what_its_manual",
    ),
    Fault(
        "a diff freezes a new file",
        "guard/diffs.py",
        'status[0] not in "ARC"',
        "True",
        "may_add_a_frozen_file",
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
        "Problem(KNOWLEDGE_DIR, 0, text, True)",
        "Problem(KNOWLEDGE_DIR, 0, text, False)",
        "a_pattern_runs_out_of_time",
    ),
    Fault(
        "a path that cannot be watched is not polled",
        "knowledge/freshness.py",
        "return self._unwatched | (written & self._states.keys())",
        "return written & self._states.keys()",
        "through_another_name",
    ),
    Fault(
        "a folder is not watched for new files",
        "knowledge/freshness.py",
        "(not state.is_folder or self._watcher.watch(path))",
        "True",
        "seen_at_the_next_poll",
    ),
    Fault(
        "an old row stands for an edited file",
        "index/workspace_index.py",
        'attrgetter("path", "name", "version")',
        'attrgetter("path", "name")',
        "only_changed_files",
    ),
    Fault(
        "a row's checksum is not checked",
        "index/database.py",
        " or packed[:4] != crc32(packed[4:]).to_bytes(4)",
        "",
        "a_damaged_index_is_rebuilt",
    ),
    Fault(
        "another process's writes to the index are missed",
        "index/cache.py",
        " or workspace.database.is_changed_by_others()",
        "",
        "what_one_process_finds",
    ),
    Fault(
        "a delivery is recorded before it is printed",
        "hook/handler.py",
        "transaction=stack.pop_all()",
        "transaction=ExitStack()",
        "unless_the_response_was_printed",
    ),
    Fault(
        "the engine records what the hook could not print",
        "engine/server.py",
        "as response:\n                    send_response(",
        "as response, suppress(HookGone):\n                    send_response(",
        "only_once_the_hook_has_printed",
    ),
    Fault(
        "a rulebook outlives an edit",
        "guard/rule_files.py",
        "if changed or self._book is None",
        "if self._book is None",
        "in_force_at_the_next_tool_call",
    ),
    Fault(
        "a rulebook with unread rules is kept",
        "guard/rule_files.py",
        " or self._book.gaps:",
        ":",
        "left_unread_are_read",
    ),
]


class Copy:
    """The checkout's files, and an environment in which `pathrule` and its hooks run them."""

    def __init__(self, folder):
        self.root = folder / "checkout"
        litter = shutil.ignore_patterns("__pycache__")
        for name in ("pathrule_hooks", "hooks", "tests", "docs"):
            shutil.copytree(CHECKOUT / name, self.root / name, ignore=litter)
        shutil.copy(CHECKOUT / "pyproject.toml", self.root)
        venv.create(folder / "venv", symlinks=True)
        self.python = folder / "venv/bin/python"
        packages = next(folder.glob("venv/lib/*/site-packages"))
        libraries = [path for path in sys.path if path.endswith("site-packages")]
        (packages / "copy.pth").write_text("\n".join([str(self.root), *libraries]))
        command = self.python.with_name("pathrule")
        command.write_text(f'#!/bin/sh\nexec "{self.python}" -P -m pathrule_hooks "$@"\n')
        command.chmod(0o755)
        self._env = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self._scratch = folder / "tests"

    def catcher_of(self, fault):
        """The first test that fails with this fault, or ""."""
        file = self.root / "pathrule_hooks" / fault.file
        tests = TESTS[fault.file.partition("/")[0]]
        sound = file.read_text("utf-8")
        _rewrite(file, sound.replace(fault.old, fault.new))
        try:
            likeliest = self.tests_named(fault.likeliest, tests)
            found = likeliest and self.first_failure(*likeliest)
            return found or self.first_failure(*tests)
        finally:
            _rewrite(file, sound)

    def tests_named(self, words, places):
        """The ids of the tests with these words in their names. `-k` would import every file."""
        definition = re.compile(rf"(?m)^def (test\w*{words}\w*)")
        paths = [self.root / place for place in places]
        return [
            f"{file.relative_to(self.root)}::{name}"
            for path in paths
            for file in (sorted(path.glob("test_*.py")) if path.is_dir() else [path])
            for name in definition.findall(file.read_text("utf-8"))
        ]

    def first_failure(self, *arguments):
        options = ["-xq", "--tb=no", "-rfE", f"--basetemp={self._scratch}"]
        options.append("--hypothesis-profile=unshrunk")
        done = subprocess.run(
            [self.python, "-m", "pytest", *options, *arguments],
            cwd=self.root,
            env=self._env,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 0:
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


def count_survivors(faults):
    """Make each fault in turn, print what caught it, and return how many nothing caught."""
    catchers = []
    with tempfile.TemporaryDirectory() as scratch:
        copy = Copy(Path(scratch).resolve())
        for fault in faults:
            if catcher := copy.catcher_of(fault):
                catchers.append(catcher)
            outcome = f"caught by {catcher}" if catcher else "SURVIVED"
            print(f"{fault.file}, {fault.name}: {outcome}", flush=True)
        if catchers and (broken := copy.first_failure(*dict.fromkeys(catchers))):
            sys.exit(f"{broken} fails without a fault too, so these results mean nothing.")
    return len(faults) - len(catchers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("words", nargs="*", default=[""])
    options = parser.parse_args()
    faults = [f for f in FAULTS if any(word in f.name or word in f.file for word in options.words)]
    gone = [fault for fault in faults if fault.is_gone()]
    for fault in gone:
        print(f"{fault.file}, {fault.name}: GONE: its old text is not there exactly once")
    if options.check:
        sys.exit(1 if gone else 0)
    survived = count_survivors([fault for fault in faults if fault not in gone])
    caught = len(faults) - survived - len(gone)
    print(f"{len(faults)} faults: {caught} caught, {survived} survived, {len(gone)} gone")
    sys.exit(1 if survived or gone else 0)


if __name__ == "__main__":
    main()
