"""Making a file to keep. It takes the place of an older recording, and of nothing else."""

import os
import stat

from ..protocol.errors import LocalError
from .chunks import MAGIC


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """Raises LocalError."""
    try:
        if stat.S_ISREG(os.stat(path).st_mode):
            with open(path, "rb") as file:
                if file.read(len(MAGIC)) in (MAGIC, b""):
                    return
    except FileNotFoundError:
        if os.path.isdir(folder := os.path.dirname(os.path.abspath(path))):
            return
        raise LocalError(f"there is no folder {folder}") from None
    except (OSError, ValueError) as error:
        raise LocalError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from error
    raise LocalError(f"{path} exists and is not a recording; choose another name")
