"""Enough of shell syntax to split a script into commands. `shlex` would import `re`."""

from __future__ import annotations

_MAX_STEPS = 20_000


class Clause:
    """One simple command as it is written, filled in while the parser reads it."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.appends = False
        self.inputs: list[str] = []
        self.heredoc: str | None = None
        # The command whose output is piped into this one.
        self.feeder: Clause | None = None
        # The subshells that it is in, and scripts inside its double quotes.
        self.subshells: tuple[int, ...] = ()
        self.substitutions: list[str] = []


class Parser:
    def __init__(self, script: str) -> None:
        self._script = script
        self._at = 0
        self._steps = 0
        self._found = [Clause()]
        self._heredocs: list[tuple[Clause, str]] = []

    def clauses(self) -> list[Clause]:
        script, found = self._script, self._found
        while self._at < len(script) and self._steps < _MAX_STEPS:
            self._steps += 1
            character = script[self._at]
            if character in "<>":
                self._redirect(found[-1])
            elif character == "#":
                self._at = self._find("\n", self._at)
            elif character in " \t\r" or script.startswith("&>", self._at):
                self._at += 1
            elif character in ";&|\n()`":
                self._begin_command(character)
            else:
                word = self._word()
                is_descriptor = word.isdigit() and script[self._at : self._at + 1] == ">"
                found[-1].words += [word] if word and not is_descriptor else []
        return [command for command in found if command.words or command.outputs]

    def _begin_command(self, separator: str) -> None:
        self._at += 1
        last, command = self._found[-1], Clause()
        self._found.append(command)
        command.subshells = last.subshells[:-1] if separator == ")" else last.subshells
        if separator == "(":
            command.subshells += (self._at,)
        elif separator == "|":
            command.feeder = last
        elif separator == "\n":
            self._read_heredocs()

    def _redirect(self, command: Clause) -> None:
        script, start = self._script, self._at
        while script[self._at : self._at + 1] in ("<", ">", "&", "|"):
            self._at += 1
        operator = script[start : self._at]
        while script[self._at : self._at + 1] in (" ", "-"):
            self._at += 1
        word = self._word()
        if operator == "<<":
            self._heredocs.append((command, word))
        elif operator == "<":
            command.inputs.append(word)
        elif operator in (">", ">>", ">|") and word:
            command.outputs.append(word)
            command.appends = operator == ">>"

    def _read_heredocs(self) -> None:
        script = self._script
        for command, marker in self._heredocs:
            start = self._at
            end = min(self._find_line(f"\n{indent}{marker}", start - 1) for indent in ("", "\t"))
            command.heredoc = script[start:end]
            self._at = self._find("\n", end + 1)
        self._heredocs = []

    def _word(self) -> str:
        script, parts, brackets = self._script, [], 0
        while self._at < len(script) and self._steps < _MAX_STEPS:
            self._steps += 1
            character = script[self._at]
            # In `app/(shop)/page.tsx` the parentheses belong to the word.
            if character == "(" and script[self._at - 1 : self._at] == "/":
                brackets += 1
            elif character == ")" and brackets:
                brackets -= 1
            elif character in " \t\r\n;&|()<>`":
                break
            if character in "'\"":
                parts.append(self._quoted(character))
                continue
            if character == "\\":
                self._at += 1
                character = script[self._at : self._at + 1].strip("\n")
            parts.append(character)
            self._at += 1
        return "".join(parts)

    def _quoted(self, quote: str) -> str:
        script, start = self._script, self._at + 1
        end = self._find(quote, start)
        if quote == "'":
            self._at = end + 1
            return script[start:end]
        if script.startswith("$(cat <<", start):
            # The usual way to pass a commit message. Quotes inside it end nothing.
            opening = script[start + len("$(cat <<") : self._find("\n", start)]
            end = self._find(quote, self._find_line("\n" + opening.strip("-'\" "), start))
        while end < len(script) and script[end - 1] == "\\" != script[end - 2]:
            end = self._find(quote, end + 1)
        self._at, text = end + 1, script[start:end]
        if "$(" in text:
            self._found[-1].substitutions.append(text[text.find("$(") + 2 : text.rfind(")")])
        return text.replace('\\"', '"')

    def _find_line(self, line: str, start: int) -> int:
        at = self._find(f"{line}\n", start)
        is_last = at == len(self._script) and self._script.endswith(line)
        return at - len(line) if is_last else at

    def _find(self, text: str, start: int) -> int:
        at = self._script.find(text, start)
        return at if at >= 0 else len(self._script)
