"""The one error that people see."""


class PathruleError(Exception):
    """What went wrong and, where there is one, the fix."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}. {fix}" if fix else cause)
