"""JSON for the hook path, straight from the standard library's C module.

`json` imports `re`, which costs about half an interpreter start. The C scanner also accepts
the lone surrogates that clients send. Its interface is private, so whatever
does not fit it goes to `json`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# What a private interface raises once it has moved or changed its arguments.
_CHANGED = (ImportError, AttributeError, TypeError)


class _Options:
    strict = False
    array_hook = None
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


def loads(data: bytes) -> Json:
    """Parse one JSON object. Anything else raises ValueError."""
    try:
        value = _first_value(data.decode("utf-8", "replace").lstrip("\ufeff \t\r\n"))
    # Some versions raise SystemError for bad input when `json.decoder` is not loaded.
    except (StopIteration, RecursionError, SystemError) as error:
        raise ValueError("not valid JSON") from error
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def dumps(value: object) -> str:
    try:
        from _json import encode_basestring_ascii as quote
        from _json import make_encoder

        return "".join(
            make_encoder(None, str, quote, None, ":", ",", False, False, False)(value, 0)
        )
    except _CHANGED:
        import json

        return json.dumps(value, default=str, separators=(",", ":"), allow_nan=False)


def _first_value(text: str) -> object:
    try:
        from _json import make_scanner

        return make_scanner(_Options())(text, 0)[0]  # type: ignore[arg-type]
    except _CHANGED:
        import json

        return json.JSONDecoder(strict=False).raw_decode(text)[0]
