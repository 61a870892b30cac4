"""An explanation as `pathrule explain` prints it for people."""

from itertools import groupby

from pathrule_hooks.commands.terminal import echo, echo_styled, echo_verbatim, echo_wrapped
from pathrule_hooks.kinds import FOLDERS
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.client_explanation import Step
from pathrule_hooks.reports.constraints import ListedConstraint
from pathrule_hooks.reports.explanation import Explanation
from pathrule_hooks.selection.explanation import LEFT_OUT, Reason
from pathrule_hooks.selection.model import Form

_LEFT_OUT_SHOWN = 15
_WORDS_SHOWN = 6
_HEADINGS = {
    Form.WHOLE: "Sent in full",
    Form.PARTIAL: "Sent in part",
    Form.TITLE: "Only the title is sent",
    Form.POINTER: "Pointed out in one line",
    Form.RECALL: "Recalled in one line",
    LEFT_OUT: "Not sent",
}
_SHARES = FOLDERS | {"framing": "headings and instructions"}
_SCORES = (
    "A score says how well an item matches the prompt. An item needs 1.00, or as little as 0.40 "
    "if it is short. It needs more if another item matches far better. A rule for these "
    "paths needs no score."
)


def print_explanation(explanation: Explanation, *, everything: bool) -> None:
    reasons = explanation.reasons
    sent = sum(reason.sent != LEFT_OUT for reason in reasons)
    shown = reasons if everything else reasons[: sent + _LEFT_OUT_SHOWN]
    paths = ["the repo's root" if path == "/" else path for path in explanation.focus]
    echo_wrapped(f"Paths that the agent works on: {', '.join(paths)}")
    for form, alike in groupby(shown, lambda reason: reason.sent):
        echo_styled(f"\n{_HEADINGS[form]}", bold=True)
        for reason in alike:
            _print_reason(reason)
    if len(shown) < len(reasons):
        echo(f"  And {len(reasons) - len(shown):,} more, which --all lists.")
    if explanation.constraints:
        echo_styled("\nChecks on tool calls", bold=True)
    for constraint in explanation.constraints:
        _print_constraint(constraint)
    echo("")
    _print_budget(explanation)
    if any(reason.score > 0 for reason in shown):
        echo_wrapped(_SCORES)


def print_steps(title: str, loaded: list[str], steps: list[Step]) -> None:
    echo("")
    echo_wrapped(f"{title} loads by itself: {', '.join(loaded) or 'no instruction file'}.")
    echo("Pathrule would add:")
    for step in steps:
        echo(f"  {step.selection.tokens:6,} tokens {step.moment}")
        if step.answer.denial:
            echo_wrapped(f"The call would be denied: {step.answer.denial}", indent=9)
    echo("--json has the exact text.")


def _print_reason(reason: Reason) -> None:
    size = f" ({counted(reason.tokens, 'token')})" if reason.tokens else ""
    echo_wrapped(f"{reason.item}{size}", indent=2, hanging=2)
    facts = [reason.why]
    if reason.score > 0 and reason.needed:
        facts.append(f"score {reason.score:.2f}, needs {reason.needed:.2f}")
    if reason.words:
        facts.append(f"shared words: {', '.join(reason.words[:_WORDS_SHOWN])}")
    if reason.score > 0 and reason.similarity is not None:
        facts.append(f"likeness in meaning: {reason.similarity:.2f} out of 1")
    if reason.sections:
        facts.append(f"sections: {', '.join(reason.sections)}")
    if reason.when:
        facts.append(f"sent when a tool call has: {', '.join(reason.when)}")
    echo_wrapped("; ".join(facts), indent=6)


def _print_constraint(one: ListedConstraint) -> None:
    effect = "denies the call" if one.strict else "only warns"
    moment = f", before {one.before}" if one.before else ""
    echo(f"  {one.item} ({effect}{moment})", hanging=2)
    echo_verbatim(f"      {one.type}: {one.pattern}")


def _print_budget(explanation: Explanation) -> None:
    budget, tokens = explanation.budget, explanation.tokens_by_section
    shares = ", ".join(f"{n:,} of {_SHARES.get(name, name)}" for name, n in tokens.items() if n)
    limits = f"{budget.limit:,} tokens"
    if budget.rule_limit:
        limits = f"{budget.rule_limit:,} tokens of rules, and {budget.limit:,} of everything else"
    total = f"That is {counted(budget.used, 'token')}: {shares}." if shares else "Nothing is sent."
    echo_wrapped(f"{total} The most at one time is {limits}.")
