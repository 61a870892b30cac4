"""Spotting text that looks like a credential before it is written into a repo or sent away."""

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

REMOVED = "[removed]"
# Removing errs the other way from refusing: a word too many costs little. Group 1 is what goes.
_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|_pass|pwd|secret|token|credentials?|contraseña|clave"
    r"|(?:api|access|secret|private)[ _-]?key|(?-i:_KEY)|\bkey(?= is))"
)
_VALUE = r"""("[^"\n]{4,200}"|'[^'\n]{4,200}'|[^\s"'`]{4,})"""
_TO_REMOVE = (
    r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z))",
    *(rf"((?:{shape})[\w+/=-]*)" for shape in _SHAPES.values()),
    r"://[^\s:/@]{0,100}:([^\s/]{1,200})@",
    r"(?i)authorization[\"']?: *[\"']?(?:basic|bearer|token) +([\w.+/=~-]{8,})",
    r"(?:--user|\bcurl\b[^\n]{0,200}? -u)[ =][^\s:]{1,100}:(\S+)",
    r"\b(?:mysql\w*|mariadb)\b[^\n]{0,200}? -p(\S+)",
    r"\b(?:(?:sshpass|docker login)\b[^\n]{0,200}? -p|redis-cli\b[^\n]{0,200}? -a) ?(\S+)",
    r"(?i)\bcookie[\"']?: *[\"']?([\w.-]{1,100}=[^\s;]+(?:; ?[\w.-]{1,100}=[^\s;]+)*)",
    r"(?i)[?&](?:[\w-]{0,20}sig(?:nature)?|key|auth|code)=([\w%.+/=~-]{8,})",
)
_NAMED = re.compile(
    rf"""(?i)(?:{_SECRET_WORD}["'`*]{{0,2}}(?P<link> {{0,8}}[:=]+>?\**| is| es)?|bearer)"""
    rf"""(?:(?<=[:=>])|[ \t]{{1,8}})`?{_VALUE}"""
)
# A placeholder, a variable, an attribute or a call.
_REFERENCE = re.compile(
    r"[$<{\[].*|[A-Z]+(?:_[A-Z0-9]+)+|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[A-Za-z_][\w.]*[(\[].*"
)
_LONG_WORD = re.compile(r"[\w+/=-]{24,}")


def without_credentials(text: str) -> str:
    """Known shapes, values that are called secret, and long words that look random."""
    for shape in _TO_REMOVE:
        text = re.sub(shape, lambda found: _without(found, 1), text)
    text = _NAMED.sub(lambda found: _without(found, 2) if _is_secret(found) else found[0], text)
    text = _ASSIGNED.sub(lambda found: _without(found, 1) if _is_real(found[1]) else found[0], text)
    return _LONG_WORD.sub(lambda found: REMOVED if _looks_random(found[0]) else found[0], text)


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


def _without(found: re.Match[str], group: int) -> str:
    start, end = found.span(group)
    return f"{found.string[found.start() : start]}{REMOVED}{found.string[end : found.end()]}"


def _is_secret(found: re.Match[str]) -> bool:
    """`token: expired` and `secret = os.environ["KEY"]` hold none. `PASSWORD=swordfish` does."""
    value, link = found[2].rstrip(".,;:)"), found["link"] or ""
    if _REFERENCE.fullmatch(value):
        return False
    is_mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#%^&*]", value))
    is_set = link == "=" or (bool(link) and (found[2][0] in "\"'" or value.isdigit()))
    is_password = link.strip(" *") == ":" and found[0].lower().startswith(("passw", "contra"))
    return is_set or is_password or (is_mixed and len(value) >= 6)


def _looks_random(word: str) -> bool:
    """A name is made of words. In a key, digits and the two cases take turns all the time."""
    runs = " ".join(re.findall(r"[A-Za-z0-9]{6,}", word))
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", runs)
    length = sum(map(len, pieces))
    longest_mean = 4 if sum(map(str.isdigit, pieces)) > 1 else 3
    return length >= 20 and length < longest_mean * len(pieces)
