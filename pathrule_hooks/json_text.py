"""JSON off the hook path: strict on the way in, and always valid UTF-8 on the way out."""

import json
import math
from typing import Any


def loads(text: bytes | str) -> Any:
    """Whatever is wrong with the text, it raises ValueError."""
    try:
        decoded = text.decode() if isinstance(text, bytes) else text
        return json.loads(decoded, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except ValueError as error:
        # Python's advice about huge numbers comes after a semicolon, and is for programmers.
        raise ValueError(str(error).partition(";")[0]) from None


def dumps(
    value: object,
    *,
    is_indented: bool = False,
    sort_keys: bool = False,
    errors: str = "backslashreplace",
) -> bytes:
    """A dataclass becomes an object. A lone surrogate keeps its escape, unless `errors` differs."""
    text = json.dumps(
        value,
        ensure_ascii=False,
        indent=2 if is_indented else None,
        separators=None if is_indented else (",", ":"),
        sort_keys=sort_keys,
        default=vars,
    )
    return text.encode("utf-8", errors)


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a number that JSON can hold")
    return value
