"""JSON for the hook path, straight from the standard library's C module.

`json` imports `re`, which costs about half an interpreter start. The C scanner also accepts
the lone surrogates that clients send and orjson rejects.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


class _Options:
    strict = False
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


_scan = make_scanner(_Options())  # type: ignore[arg-type]


def loads(data: bytes) -> Json:
    """Parse one JSON object. Anything else raises ValueError."""
    text = data.decode("utf-8", "replace").lstrip("\ufeff \t\r\n")
    try:
        value, _ = _scan(text, 0)
    # Some versions raise SystemError for bad input when `json.decoder` is not loaded.
    except (StopIteration, RecursionError, SystemError) as error:
        raise ValueError("not valid JSON") from error
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def dumps(value: object) -> str:
    encode = make_encoder(None, str, encode_basestring_ascii, None, ":", ",", False, False, False)
    return "".join(encode(value, 0))
