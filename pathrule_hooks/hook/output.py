"""Printing a hook's one answer."""

from __future__ import annotations

import os

from pathrule_hooks.clients.client import Client
from pathrule_hooks.clients.event import Answer, Event

# A second answer would make the client refuse both.
_printed: list[str] = []


def say(client: Client, event: Event, answer: Answer) -> None:
    # `pathrule hook`, run by hand, shows a person what is meant for the model too.
    is_by_hand = bool(answer.context) and os.isatty(1)
    if answer.notice or answer.denial or is_by_hand:
        from pathrule_hooks.fast.visible import visible

        answer = answer.replace(
            context=visible(answer.context) if is_by_hand else answer.context,
            notice=visible(answer.notice),
            denial=visible(answer.denial),
        )
    _print(client.envelope(event, answer))


def has_answered() -> bool:
    return bool(_printed)


def _print(text: str) -> None:
    """UTF-8 whatever the locale, and out of the process before anything is recorded."""
    data = f"{text}\n".encode("utf-8", "replace") if text else b""
    _printed[:] = [text] if text else _printed
    while data:
        data = data[os.write(1, data) :]
