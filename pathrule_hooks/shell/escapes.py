"""Backslash escapes, as `$'...'`, `echo -e` and `printf` read them."""

_LETTERS = dict(zip("abefnrtv'\"", "\a\b\x1b\f\n\r\t\v'\"", strict=True))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
_HEX, _OCTAL = "0123456789abcdefABCDEF", "01234567"


def unescaped(text: str) -> str:
    pieces = (piece.split("\\") for piece in text.split("\\\\"))
    return "\\".join([first + "".join(map(_after_backslash, rest)) for first, *rest in pieces])


def _after_backslash(text: str) -> str:
    letter = text[:1]
    if letter in _LETTERS:
        return _LETTERS[letter] + text[1:]
    if letter in _HEX_WIDTHS:
        start, base, digits = 1, 16, _leading(text[1 : 1 + _HEX_WIDTHS[letter]], _HEX)
    else:
        start, base, digits = 0, 8, _leading(text[:3], _OCTAL)
    if not digits or not 0 < int(digits, base) <= 0x10FFFF:
        return f"\\{text}"
    return chr(int(digits, base)) + text[start + len(digits) :]


def _leading(text: str, digits: str) -> str:
    return text[: len(text) - len(text.lstrip(digits))]
