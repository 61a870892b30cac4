"""Asking for one of a few letters: a single key on a terminal, and a line from anything else."""

import os
import select
import sys
import termios
import tty
from collections import deque
from collections.abc import Sequence

import click

_ENTER, _ESCAPE, _END = "\n", b"\x1b", b"\x04"
# Stands for whatever came at once with a line's first letter.
_REST_OF_A_WORD = "rest"
_SECONDS_TO_NEXT_LETTER = 0.8


class Keys:
    def __init__(self, question: str, words: Sequence[str], default: str) -> None:
        """Each word is answered by its first letter."""
        self._question = question
        self._words = tuple(words)
        self._letters = tuple(word[0] for word in words)
        self._default = default
        self._typed: deque[str] = deque()
        self._last_key = ""

    def ask(self) -> str:
        answer = ""
        if not sys.stdin.isatty():
            while answer not in self._letters:
                answer = click.prompt(self._question, default=self._default)[:1].lower()
            return answer
        descriptor = sys.stdin.fileno()
        before = termios.tcgetattr(descriptor)
        tty.setcbreak(descriptor, termios.TCSANOW)
        try:
            click.echo(f"{self._question}: ", nl=False)
            while answer not in self._letters:
                answer = self._next_key(descriptor)
        finally:
            termios.tcsetattr(descriptor, termios.TCSANOW, before)
        click.echo(answer)
        return answer

    def _next_key(self, descriptor: int) -> str:
        last, key = self._last_key, self._read(descriptor)
        self._last_key = key
        if key == _ENTER:
            # Someone who ends each answer with Enter must not skip the next question by it.
            return "" if last in self._letters else self._default
        if key.isalpha() and (key not in self._letters or self._goes_on(descriptor, last + key)):
            self._drop_word(descriptor)
            return ""
        return key

    def _goes_on(self, descriptor: int, start: str) -> bool:
        """Whether two answers in a row, such as `r` and `e`, are the start of a word instead."""
        if len(start) < 2 or not any(word.startswith(start) for word in self._words):
            return False
        return bool(self._typed or select.select([descriptor], [], [], _SECONDS_TO_NEXT_LETTER)[0])

    def _drop_word(self, descriptor: int) -> None:
        """The `r` in `approve` must not reject what comes next."""
        if _ENTER not in self._typed:
            click.echo(f"\nOne key is enough. Press Enter, and then {self._question}: ", nl=False)
        while self._last_key != _ENTER:
            self._last_key = self._read(descriptor)

    def _read(self, descriptor: int) -> str:
        while not self._typed:
            self._typed.extend(_keys_in(os.read(descriptor, 4096)))
        return self._typed.popleft()


def _keys_in(data: bytes) -> list[str]:
    """An arrow key ends in `A`, and must not pass for one."""
    if not data or data.startswith(_END):
        raise click.Abort
    text = data.partition(_ESCAPE)[0].decode(errors="replace").lower().replace("\r", _ENTER)
    lines = [(line[:1], _REST_OF_A_WORD * (len(line) > 1), _ENTER) for line in text.split(_ENTER)]
    return [key for keys in lines for key in keys if key][:-1]
