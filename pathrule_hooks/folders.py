"""The user's config, cache, state and data folders."""

APP_NAME = "pathrule"


class Folders:
    def __init__(self, config: str, cache: str, state: str, data: str) -> None:
        self.config = config
        self.cache = cache
        self.state = state
        self.data = data


_current: Folders | None = None


def pin(folders: Folders) -> None:
    """Use folders resolved at install time: a hook may see another terminal's environment."""
    global _current  # noqa: PLW0603
    _current = folders


def current() -> Folders:
    if _current is not None:
        return _current
    import platformdirs

    return Folders(
        config=platformdirs.user_config_dir(APP_NAME),
        cache=platformdirs.user_cache_dir(APP_NAME),
        state=platformdirs.user_state_dir(APP_NAME),
        data=platformdirs.user_data_dir(APP_NAME),
    )
