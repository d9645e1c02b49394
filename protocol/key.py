"""The shared secret: from the environment, or from a per-user file that is made on first use."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ..breakpoints.patience import patiently
from .errors import LocalError

VARIABLE = "HITSTOP_KEY"
MIN_LENGTH = 32


def key_path() -> Path:
    from platformdirs import user_config_path  # slow to import, and not needed with the key in the variable

    return user_config_path("hitstop", appauthor=False) / "key"


def load_key() -> str:
    if VARIABLE in os.environ:
        return _checked(os.environ[VARIABLE], VARIABLE)
    path = key_path()
    try:
        return read_or_create(path)
    except (OSError, UnicodeError) as error:
        raise LocalError(f"cannot use the key file {path} ({error}); set {VARIABLE} instead") from error


def read_or_create(path: Path) -> str:
    if not path.exists():
        _create(path)
    return _checked(patiently(lambda: path.read_text("utf-8-sig")), f"the key in {path}")


def _checked(text: str, origin: str) -> str:
    key = text.strip()
    if len(key) < MIN_LENGTH:
        raise LocalError(f"{origin} has {len(key)} characters, and needs {MIN_LENGTH} or more")
    return key


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"key.{os.urandom(8).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(os.urandom(32).hex() + "\n")
        # A game and a host may both get here first. A link appears whole, and only one wins. So does a
        # rename on Windows, where a link could not be removed while another process reads the key.
        with suppress(FileExistsError):
            (os.rename if sys.platform == "win32" else os.link)(draft, path)
    finally:
        draft.unlink(missing_ok=True)
