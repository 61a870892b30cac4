"""MCP over stdio. The SDK takes a second to import, and a client may not wait for a slow server."""

import os
import sys

from pathrule_hooks import __version__, json_text
from pathrule_hooks.clients.event import SERVER_NAME
from pathrule_hooks.context.locating import has_workspace
from pathrule_hooks.server.tools import INSTRUCTIONS, TOOLS, Json

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_PARSE_ERROR, _INVALID_REQUEST, _NO_METHOD, _INVALID_PARAMS = -32700, -32600, -32601, -32602
_INTERNAL_ERROR = -32603


class _ProtocolError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def serve() -> None:
    start = os.getcwd()
    for line in sys.stdin.buffer:
        reply = _reply(line, start) if line.strip() else None
        if reply is not None:
            sys.stdout.buffer.write(_encode({"jsonrpc": "2.0", **reply}) + b"\n")
            sys.stdout.buffer.flush()


def _reply(line: bytes, start: str) -> Json | None:
    identifier = None
    try:
        message = _decode(line)
        if "id" not in message or "method" not in message:
            return None  # a notification, or an answer
        identifier = message["id"]
        return {
            "id": identifier,
            "result": _result(message["method"], message.get("params"), start),
        }
    except _ProtocolError as error:
        return {"id": identifier, "error": {"code": error.code, "message": str(error)}}
    except Exception as error:
        from pathrule_hooks.hook.faults import report

        report(error)
        return {"id": identifier, "error": {"code": _INTERNAL_ERROR, "message": "internal error"}}


def _result(method: object, params: object, start: str) -> Json:
    params = params if isinstance(params, dict) else {}
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": SERVER_NAME, "version": __version__},
            **({"instructions": INSTRUCTIONS} if has_workspace(start) else {}),
        }
    if method == "ping":
        return {}
    if method == "tools/list":
        # With no workspace they cost tokens for nothing. They stay callable.
        return {"tools": TOOLS if has_workspace(start) else []}
    if method != "tools/call":
        raise _ProtocolError(_NO_METHOD, "method not found")
    name, arguments = params.get("name"), params.get("arguments") or {}
    if not isinstance(name, str) or not isinstance(arguments, dict):
        raise _ProtocolError(_INVALID_PARAMS, "a call needs a name and an object of arguments")
    from pathrule_hooks.server.calls import Caller

    text, is_error = Caller(start).call(name, arguments)
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def _decode(line: bytes) -> Json:
    try:
        message = json_text.loads(line)
    except ValueError:
        raise _ProtocolError(_PARSE_ERROR, "not valid JSON") from None
    if not isinstance(message, dict):
        raise _ProtocolError(_INVALID_REQUEST, "not a JSON object")
    return message


def _encode(message: Json) -> bytes:
    # An error can quote a lone surrogate, which strict clients refuse.
    return json_text.dumps(message, errors="replace")
