"""Writing a file so that a reader sees all of it or none of it."""

import os


def replace_file(path: str, data: bytes, mode: int, *, durable: bool = False) -> None:
    """Rename a finished copy into place. `mode` passes through the umask."""
    folder, name = os.path.split(path)
    draft = f"{folder}/.{name[:40]}.{os.getpid()}.tmp"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, mode)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                _keep_mode(descriptor, path)
                os.fsync(descriptor)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def save_user_file(path: "str | os.PathLike[str]", data: bytes, mode: int = 0o666) -> None:
    """Save a file that belongs to a person, keeping its mode and any symlink that leads to it."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    replace_file(target, data, mode, durable=True)


def _keep_mode(descriptor: int, path: str) -> None:
    try:
        os.fchmod(descriptor, os.stat(path).st_mode & 0o7777)
    except FileNotFoundError:
        pass
