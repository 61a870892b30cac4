"""Applies prohibitions to their subjects. The guard and `pathrule check --diff` share it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pathrule_hooks.guard.literals import possible_patterns
from pathrule_hooks.guard.matching import Revision, Search, new_matches
from pathrule_hooks.knowledge.constraint_types import SubjectKind
from pathrule_hooks.knowledge.guarded_rule import ActiveProhibition, GuardedRule
from pathrule_hooks.knowledge.scope import Scope, segments_of
from pathrule_hooks.selection.block import escape

_SHOWN = 400


@dataclass(frozen=True)
class Earlier:
    """Text that was there before a change: in the file, where it came from, or in a parent."""

    path: str
    text: str


@dataclass(frozen=True)
class Subject:
    """A file after a change, or a command or message with the paths that it concerns."""

    paths: list[str]
    after: str = ""
    earlier: Sequence[Earlier] = ()
    kind: SubjectKind = SubjectKind.FILE
    # For a message in a diff.
    commit: str = ""

    @property
    def place(self) -> str:
        """The file or the commit, or "" for a command."""
        is_file = self.kind in (SubjectKind.FILE, SubjectKind.COMMITTED_FILE)
        return (self.paths[0] or ".") if is_file else self.commit

    def revision_in(self, scope: Scope) -> Revision:
        """Return the texts that a rule compares. Text from outside its paths is new to it."""
        earlier = [one.text for one in self.earlier if scope.covers(segments_of(one.path))]
        return Revision(earlier, self.after)


@dataclass(frozen=True)
class Violation:
    rule: GuardedRule
    # What is wrong, such as "changing api/a.py".
    offence: str
    # What to do about it.
    message: str
    # As `Subject.place`.
    path: str = ""
    line: int = 0

    def explanation(self, key_prefix: str = "") -> str:
        what = f"{self.offence[:_SHOWN]} breaks {rule_name(self.rule, key_prefix)}"
        return escape(f"{what}. {self.message[: 3 * _SHOWN]}")


@dataclass(frozen=True)
class Verdict:
    violations: list[Violation]
    # Why some constraint was not applied.
    unchecked: list[str]


def judge(rules: list[GuardedRule], subjects: list[Subject], seconds: float) -> Verdict:
    """Apply each rule to the subjects in its scope. All patterns share `seconds` of CPU time."""
    violations: list[Violation] = []
    searches: list[Search] = []
    searched: list[tuple[GuardedRule, ActiveProhibition, list[Subject]]] = []
    segments = {path: segments_of(path) for subject in subjects for path in subject.paths}
    patterns = [one.pattern for rule in rules for one in rule.prohibitions]
    possible = possible_patterns(patterns, [subject.after for subject in subjects])
    # Strict rules first, in case time runs out.
    for rule in sorted(rules, key=lambda rule: not rule.is_strict):
        covered = {path for path, parts in segments.items() if rule.scope.covers(parts)}
        governed = [subject for subject in subjects if not covered.isdisjoint(subject.paths)]
        for constraint in rule.prohibitions:
            chosen = [subject for subject in governed if subject.kind in constraint.subjects]
            if constraint.type.takes_paths:
                found = [one for one in chosen if constraint.paths.covers(segments[one.paths[0]])]
                violations += [_violation(rule, constraint, subject) for subject in found]
                continue
            chosen = [subject for subject in chosen if subject.after]
            if chosen and constraint.pattern in possible:
                revisions = [subject.revision_in(rule.scope) for subject in chosen]
                searches.append(Search(constraint.pattern, revisions))
                searched.append((rule, constraint, chosen))
    unchecked = []
    results = new_matches(searches, seconds)
    for (rule, constraint, chosen), matches in zip(searched, results, strict=True):
        if matches is None:
            unchecked.append(too_slow(rule, constraint.pattern))
        for match in matches or ():
            subject = chosen[match.revision]
            violations.append(_violation(rule, constraint, subject, match.line, match.text))
    return Verdict(violations, unchecked)


def rule_name(rule: GuardedRule, key_prefix: str = "") -> str:
    strength = "strict" if rule.is_strict else "advisory"
    return f'the {strength} rule "{rule.title[:_SHOWN]}" ({key_prefix}{rule.key})'


def too_slow(rule: GuardedRule, pattern: str) -> str:
    """Return the notice for a pattern that ran out of time."""
    cause = f"`{pattern[:_SHOWN]}` in {rule.key} took too long and was not checked."
    return f"{cause} Simplify the pattern."


def _violation(
    rule: GuardedRule,
    constraint: ActiveProhibition,
    subject: Subject,
    line: int = 0,
    matched: str = "",
) -> Violation:
    offence = constraint.type.offence.format(path=subject.place, matched=matched)
    return Violation(rule, offence, constraint.message, subject.place, line)
