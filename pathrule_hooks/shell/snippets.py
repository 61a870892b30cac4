"""Code in another language, as `python -c` takes it: whether it starts anything, and what."""

from __future__ import annotations

import re

_NAME = (
    r"(?<![A-Za-z])(?:system|subprocess|exec(?!utable)|spawn|[pP]open|query(?!Selector)|qx\b)"
    r"\w{0,20}+"
)
# A string need not be closed, or each quote in an open one would start the search again.
_STRING = r"""(?s:("{3}|'{3}).*?(?:\1|\Z))|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_REGEX_METHOD = r"""(?:/[dgimsuvy]{0,8}|RegExp\([^()\n]{0,200}\))\.exec\("""
_BETWEEN_ARGUMENTS = r"""["']\s*+,\s*+\[?\s*+["']"""


def starts_something(code: str) -> bool:
    """Whether it names a way to start a program or send a statement, other than in prose."""
    code = re.sub(_REGEX_METHOD, "(", code)
    # A call counts even in a string, which may be evaluated, or be no string at all.
    if re.search(rf"{_NAME}\(", code):
        return True
    bare = code if "eval" in code else re.sub(_STRING, _unless_prose, code)
    return re.search(rf"{_NAME}|%x\W", bare) is not None


def with_arguments_joined(code: str) -> str:
    """The code, and below it the same with `['git', 'push']` as `['git push']`."""
    joined = re.sub(_BETWEEN_ARGUMENTS, " ", code)
    return code if joined == code else f"{code}\n{joined}"


def _unless_prose(string: re.Match[str]) -> str:
    """One word may name a module, and `#{…}` is code."""
    return string[0] if " " not in string[0] or "#{" in string[0] else "''"
