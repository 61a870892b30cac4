"""Spotting text that looks like a credential before it is written into a repo."""

import re

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY",
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub or GitLab token": r"\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,})",
    "a Slack token": r"\bxox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "a Stripe key": r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    "an API key": r"\bsk-(?=[\w-]{0,80}\d)[\w-]{24,}|\bAIza[\w-]{35}|\b(?:npm|hf)_[A-Za-z0-9]{30,}",
    "a signed token": r"\beyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,}",
}
_IN_URL = re.compile(r"://[^\s:/@]{1,100}:([^\s/@]{6,200})@")
_ASSIGNED = re.compile(
    r"""(?:(?:password|passwd|secret|token|api[_-]?key|access[_-]?key)["']?\s?[:=]\s?["']?"""
    r"""|bearer )([\w+/=!#%^&*@-]{12,200})(?![\w(.\[])""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[$<{*]{2}|^[$<{]|xxxx|example|your|changeme|password|secret", re.I)


def credential_in(text: str) -> str | None:
    """What kind of credential the text seems to hold. It never repeats the credential."""
    for name, shape in _SHAPES.items():
        if any("xxxx" not in found.lower() for found in re.findall(shape, text)):
            return name
    if any(map(_is_real, _IN_URL.findall(text))):
        return "a password in a URL"
    return "a password or key" if any(map(_is_real, _ASSIGNED.findall(text))) else None


def _is_real(value: str) -> bool:
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    is_variable = re.fullmatch(r"[A-Z0-9]+(?:_[A-Z0-9]+)+", value) is not None
    return is_mixed and not is_variable and not _PLACEHOLDER.search(value)
