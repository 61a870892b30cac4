"""A program's arguments, sorted into options and operands as `getopt` would."""

from __future__ import annotations


class Arguments:
    """`valued` lists the options that take a value. With `in_order`, an operand ends them."""

    def __init__(self, words: list[str], valued: str = "", *, in_order: bool = False) -> None:
        self._words = words
        self._valued = valued.split()
        # Each option's name, its value, and the position of the word that holds the value.
        self.options: list[tuple[str, str, int]] = []
        self.positions: list[int] = []
        at = 1
        while at < len(words):
            word = words[at]
            is_operand = word[:1] != "-" or word == "-"
            if word == "--" or (is_operand and in_order):
                self.positions += range(at + (word == "--"), len(words))
                break
            if is_operand:
                self.positions.append(at)
            else:
                at = self._long(at) if word[:2] == "--" else self._cluster(at)
            at += 1

    @property
    def operands(self) -> list[str]:
        return [self._words[at] for at in self.positions]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value, _ in self.options if name in wanted]

    def _long(self, at: int) -> int:
        name, equals, value = self._words[at].partition("=")
        return self._add(name, value, at, takes_next=name in self._valued and not equals)

    def _cluster(self, at: int) -> int:
        word = self._words[at]
        for position, letter in enumerate(word[1:20], 2):
            if f"-{letter}" in self._valued:
                return self._add(f"-{letter}", word[position:], at, takes_next=not word[position:])
            self.options.append((f"-{letter}", "", at))
        return at

    def _add(self, name: str, value: str, at: int, takes_next: bool) -> int:
        if takes_next and at + 1 < len(self._words):
            at, value = at + 1, self._words[at + 1]
        self.options.append((name, value, at))
        return at
