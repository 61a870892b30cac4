"""Recording the files that the client loads by itself, so that we do not send them too."""

import os
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.clients.client import Client
from pathrule_hooks.clients.event import Event, EventName
from pathrule_hooks.clients.files import read_bytes
from pathrule_hooks.clients.loader import Loaded, LoadedFile
from pathrule_hooks.clients.transcripts import OUR_TAG, turn_mark
from pathrule_hooks.index.loaded_text import passages_and_tokens
from pathrule_hooks.index.reader import Index
from pathrule_hooks.kinds import RULE
from pathrule_hooks.knowledge.passage import Passage
from pathrule_hooks.knowledge.passage_marks import has_old_marks, renewed_marks
from pathrule_hooks.knowledge.text import plain_newlines
from pathrule_hooks.ledger.ledger import AT_START, Delivery
from pathrule_hooks.ledger.workspace import WorkspaceLedger
from pathrule_hooks.selection.delivered import NO_FAMILY, DeliveredItems, ItemVersion
from pathrule_hooks.selection.model import PassageHashes

# A tool's output of more characters may have been cut before the model saw it.
_SURELY_SHOWN = 20_000
_OPENED_FILES_KEPT = 8
# Stands for the digest of a file that is no item.
_NO_DIGEST = "loaded"


def record_client_loaded(
    ledger: WorkspaceLedger,
    index: Index,
    client: Client,
    event: Event,
    call: ToolCall | None,
    start: str,
) -> dict[str, int]:
    """Record what the client has loaded with this event, and return each new file's tokens."""
    tokens: dict[str, int] = {}
    state = ledger.state
    if any(has_old_marks(each.hashes) for each in ledger.delivered.passages.values()):
        ledger.revise(lambda items: _with_renewed_marks(index, items))
    if index.is_current and state.compared_with != index.signature:
        ledger.revise(lambda items: _with_demotions(index, items))
    # On a resume, a client sends again whatever has been edited.
    is_reloading = event.name == EventName.SESSION_START and not ledger.context.is_compacting
    if is_reloading or not state.has_start_files:
        opened = () if state.has_start_files else state.opened_files
        loaded = client.loader(start).at_start(event, opened)
        state.has_start_files, state.opened_files = True, ()
        tokens |= _record(ledger, index, loaded, Delivery(AT_START))
    if event.name == EventName.PROMPT or call:
        loaded = client.loader(start, ledger.delivered.client_loaded).on_event(event, call)
        if call:
            read = _items_read_whole(index, call, client.shown_text(event))
            loaded = Loaded([*loaded.files, *read], loaded.skills, loaded.opened)
        is_answered = not may_be_dropped(client, event)
        delivery = Delivery(turn_mark(event.turn), event.turn, is_answered)
        tokens |= _record(ledger, index, loaded, delivery)
    return tokens


def may_be_dropped(client: Client, event: Event) -> bool:
    """Return whether the client discards what comes with this event if no model answers."""
    return event.name == EventName.PROMPT and client.drops_unanswered and bool(event.turn)


def items_in_loaded(index: Index, loaded: Loaded) -> tuple[DeliveredItems, dict[str, int]]:
    """Return the items and passages that these files give a context, and each file's tokens."""
    names: list[str] = []
    whole: dict[str, ItemVersion] = {}
    passages: dict[str, PassageHashes] = {}
    tokens: dict[str, int] = {}
    for file in loaded.files:
        names.append(file.path)
        is_uncut = file.limit is None
        entries = index.entries_read_from(file.path) if is_uncut else []
        in_rule: set[str] = set()
        if entry := next((each for each in entries if each.kind == RULE), None):
            # Under the item's own key, so that an edit or a deletion is told as for any other.
            names.append(entry.key)
            whole[entry.key] = ItemVersion(entry.digest, entry.title)
            passages[entry.key] = PassageHashes(entry.digest, NO_FAMILY, tuple(entry.marks))
            tokens[file.path] = entry.tokens
            # Only a divided file, or one with a compiled block, holds more than its rule.
            if not entry.is_part and OUR_TAG not in read_bytes(file.path):
                continue
            in_rule = set(entry.marks)
        texts, tokens[file.path] = _read(index, file)
        in_file = (each for text in texts for passage in text for each in passage.marks)
        hashes = [each for each in in_file if each not in in_rule]
        if is_uncut:
            # An unedited copy from `pathrule import` counts as loaded too. Any passage that only
            # the copy has was later deleted from this file, and so must not be sent.
            hashes += [each for copy in index.copies_of(file.path) for each in copy.marks]
            # Under a title of its own, a memory's passages are marked otherwise than in the file.
            known = {*hashes, *in_rule}
            hashes += [each for own in entries for each in own.marks if each not in known]
        passages[file.path] = PassageHashes(_NO_DIGEST, NO_FAMILY, tuple(hashes))
    items = DeliveredItems(
        whole=whole, passages=passages, client_loaded=names, listed_skills=loaded.skills
    )
    return items, tokens


def _record(
    ledger: WorkspaceLedger, index: Index, loaded: Loaded, delivery: Delivery
) -> dict[str, int]:
    """Record loaded files unless the context has them all, and return the new ones' tokens."""
    opened = dict.fromkeys([*filter(os.path.isfile, loaded.opened), *ledger.state.opened_files])
    ledger.state.opened_files = list(opened)[:_OPENED_FILES_KEPT]
    items, tokens = items_in_loaded(index, loaded)
    had = ledger.delivered
    if (
        had.client_loaded.issuperset(items.client_loaded)
        and had.listed_skills.issuperset(items.listed_skills)
        and items.passages.items() <= had.passages.items()
    ):
        return {}
    new = {path: count for path, count in tokens.items() if path not in had.client_loaded}
    ledger.record(delivery, items)
    return new


def _items_read_whole(index: Index, call: ToolCall, shown: str) -> list[LoadedFile]:
    """Return the items' files whose whole text a tool call has `shown` to the model."""
    if not (index.has_sources and 0 < len(shown) <= _SURELY_SHOWN) or call.changes:
        return []
    shown = plain_newlines(shown)
    return [
        LoadedFile(path)
        for path in dict.fromkeys(map(os.path.realpath, call.touched_paths))
        if index.entries_read_from(path)
        and plain_newlines(read_bytes(path).decode("utf-8-sig", "replace")).strip() in shown
    ]


def _with_demotions(index: Index, items: DeliveredItems) -> DeliveredItems:
    """Return a client's load as it stands now that the config has demoted or excluded some of it.

    The context still has that text, so the rule is neither sent again nor withdrawn.
    """
    whole, passages = dict(items.whole), dict(items.passages)
    # The key of a file's rule follows the file's path.
    for path, key in pairwise(items.client_loaded):
        entries = index.entries_read_from(path) if key in whole and key in passages else []
        rule = next((entry for entry in entries if entry.key == key), None)
        if not entries or (rule and (not rule.is_part or rule.digest == whole[key].digest)):
            continue
        had = passages[key].hashes
        in_file = {m for text in _read(index, LoadedFile(path))[0] for p in text for m in p.marks}
        if not in_file.issuperset(had):
            continue  # the file has been edited too, and that is told as usual
        earlier = passages[path].hashes if path in passages else ()
        passages[path] = PassageHashes(_NO_DIGEST, NO_FAMILY, tuple(dict.fromkeys(earlier + had)))
        if rule:
            left = set(rule.marks)
            passages[key] = replace(passages[key], hashes=tuple(m for m in had if m in left))
        else:
            del whole[key], passages[key]
    return replace(items, whole=whole, passages=passages)


def _with_renewed_marks(index: Index, items: DeliveredItems) -> DeliveredItems:
    """Return a delivery from before an upgrade, with its passages marked as they are now.

    An item that has since been edited keeps its old marks, and so goes again as an update.
    """
    passages = dict(items.passages)
    entries = index.entries_by_key(passages)
    for key, had in items.passages.items():
        if not has_old_marks(had.hashes):
            continue
        if had.digest == _NO_DIGEST:
            copies = map(index.passages, index.copies_of(key))
            texts = [*_read(index, LoadedFile(key))[0], *copies]
        elif key in entries and entries[key].digest == had.digest:
            texts = [index.passages(entries[key])]
        else:
            continue
        old = set(had.hashes)
        hashes = tuple(each for text in texts for each in renewed_marks(text, old))
        if had.digest == _NO_DIGEST and not index.is_current:
            hashes += tuple(old.difference(hashes))  # for the copies that are not indexed yet
        passages[key] = replace(had, hashes=hashes)
    return replace(items, passages=passages)


def _read(index: Index, file: LoadedFile) -> tuple[list[list[Passage]], int]:
    """Return the passages of each text in a loaded file, and the file's tokens."""
    data = read_bytes(file.path)
    titles = frozenset(each.title for each in index.titles()) if OUR_TAG in data else frozenset()
    texts, tokens = _parse_once(data[: file.limit], titles)
    if file.limit is not None:
        # A mark can depend on later text, such as the next steps, so it comes from the whole file.
        whole_texts = _parse_once(data, titles)[0]
        texts = [_common_start(*pair) for pair in zip(whole_texts, texts, strict=False)]
    return texts, tokens


def _common_start(whole: list[Passage], cut: list[Passage]) -> list[Passage]:
    """Return the passages of a text that the cut has left as they are."""
    pairs = zip(whole, cut, strict=False)
    return [kept for kept, shown in pairs if kept.text.strip() == shown.text.strip()]


_parse_once = lru_cache(maxsize=100)(passages_and_tokens)
