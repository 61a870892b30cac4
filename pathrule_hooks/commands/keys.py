"""Asking for one of a few letters: a single key on a terminal, and a line from anything else."""

import os
import sys
import termios
import tty
from collections import deque

import click

_ENTER, _ESCAPE, _END = "\n", b"\x1b", b"\x04"


class Keys:
    def __init__(self, question: str, letters: str, default: str) -> None:
        self._question = question
        self._letters = tuple(letters)
        self._default = default
        self._typed: deque[str] = deque()
        self._follows_letter = False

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
        while not self._typed:
            self._typed.extend(_keys_in(os.read(descriptor, 4096)))
        key = self._typed.popleft()
        # Someone who ends each answer with Enter must not skip the next question by it.
        ends_an_answer, self._follows_letter = self._follows_letter, key in self._letters
        return self._default if key == _ENTER and not ends_an_answer else key


def _keys_in(data: bytes) -> list[str]:
    """Of a word, only its first letter. An arrow key ends in `A`, and must not pass for one."""
    if not data or data.startswith(_END):
        raise click.Abort
    text = data.partition(_ESCAPE)[0].decode(errors="replace").lower().replace("\r", _ENTER)
    return [key for line in text.split(_ENTER) for key in (line[:1], _ENTER) if key][:-1]
