"""The receipt: one line that tells the person what an event added to the model's context."""

from collections import Counter

from pathrule_hooks.hook.output import Output, Share
from pathrule_hooks.hook.run import HookRun
from pathrule_hooks.kinds import KINDS, SKILL
from pathrule_hooks.knowledge.text import one_line
from pathrule_hooks.ledger.ledger import Ledger, Receipt
from pathrule_hooks.plurals import counted
from pathrule_hooks.selection.model import Form, Origin
from pathrule_hooks.selection.packing import framing_cost
from pathrule_hooks.workspace.workspace_set import LABEL_SEPARATOR

_FILES_NAMED = 3
_NAME_LENGTH = 60
_FILE, _TITLE, _REMINDER, _WITHDRAWN = "file", "title", "reminder", "withdrawn item"
_SHORT_FORMS = {
    Form.TITLE: _TITLE,
    Form.POINTER: _REMINDER,
    Form.RECALL: _REMINDER,
    Form.WITHDRAWN: _WITHDRAWN,
}
_DUE = "a reminder of what is due"
_LESSON = "a request to save a lesson"
_SEARCH = "a hint to search the memories"
_WARNING = "a warning about this call"


def for_delivery(output: Output, run: HookRun, ledger: Ledger, *, is_last: bool) -> str:
    """Return the receipt for all of an event's hooks, or "" until the last of them prints."""
    if not all(share.target.index.wants_receipts for share in output.shares):
        ledger.receipt = Receipt()
        return ""
    for share in output.shares:
        ledger.receipt += _receipt_for(share)
    if run.reminder:
        ledger.receipt += Receipt({_DUE: _DUE}, framing_cost(run.reminder).tokens)
    if not is_last:
        return ""
    receipt, ledger.receipt = ledger.receipt, Receipt()
    return _line(receipt, run.event.agent)


def for_call(warning: str, reminder: str, agent: str) -> str:
    """Return the receipt for what the model is told before a tool call."""
    texts = {_WARNING: warning, _DUE: reminder}
    added = {phrase: phrase for phrase, text in texts.items() if text}
    return _line(Receipt(added, framing_cost(warning + reminder).tokens), agent)


def _receipt_for(share: Share) -> Receipt:
    selection, label = share.selection, share.target.checkout.label
    prefix = label + LABEL_SEPARATOR if label else ""
    entries = share.target.index.entries_by_key(part.key for part in selection.parts)
    added: dict[str, str] = {}
    for part in selection.parts:
        kind, _, name = part.key.partition("/")
        if part.form in _SHORT_FORMS:
            added.setdefault(prefix + part.key, _SHORT_FORMS[part.form])
        elif kind != SKILL and entries[part.key].origin in (Origin.INSTRUCTION, Origin.DOC):
            added[prefix + part.key] = f"{_FILE} {prefix}{name}"
        else:
            added[prefix + part.key] = kind
    if selection.lesson:
        added[_LESSON] = _LESSON
    if selection.more_titles and not added:
        added[_SEARCH] = _SEARCH
    return Receipt(added, selection.tokens if added else 0)


def _line(receipt: Receipt, agent: str) -> str:
    if not receipt.added:
        return ""
    counts = Counter(receipt.added.values())
    files = [what.partition(" ")[2] for what in counts if what.startswith(f"{_FILE} ")]
    phrases = [_shortened(name) for name in files[:_FILES_NAMED]]
    if more := len(files[_FILES_NAMED:]):
        phrases.append(counted(more, "more file"))
    nouns = (*KINDS, _TITLE, _REMINDER, _WITHDRAWN)
    phrases += [counted(counts[noun], noun) for noun in nouns if noun in counts]
    phrases += [phrase for phrase in (_WARNING, _DUE, _LESSON, _SEARCH) if phrase in counts]
    where = ", in a subagent" if agent else ""
    return f"Pathrule: {', '.join(phrases)} ({counted(receipt.tokens, 'token')}{where})"


def _shortened(name: str) -> str:
    """Return a file's name on one line. A long one keeps its end, which says the most."""
    name = one_line(name)
    return name if len(name) <= _NAME_LENGTH else f"…{name[1 - _NAME_LENGTH :]}"
