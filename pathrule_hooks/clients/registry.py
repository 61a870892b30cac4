"""The table of clients. Each module has a `CLIENT`, and is imported only when it is needed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.clients.client import Client
    from pathrule_hooks.fast.json import Json

# The first is assumed for a payload that no client recognises.
MODULES = {
    "claude-code": "pathrule_hooks.clients.claude_code",
    "codex": "pathrule_hooks.clients.codex",
    "opencode": "pathrule_hooks.clients.opencode",
}


def client_named(name: str) -> Client:
    client: Client = __import__(MODULES[name], fromlist=["CLIENT"]).CLIENT
    return client


def all_clients() -> list[Client]:
    return [client_named(name) for name in MODULES]


def client_for(name: str | None, payload: Json) -> Client:
    if name in MODULES:
        return client_named(name)
    clients = all_clients()
    return next((client for client in clients if client.recognises(payload)), clients[0])
