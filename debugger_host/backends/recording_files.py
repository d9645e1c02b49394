"""The recordings that the host writes: saved copies, and those of earlier runs."""

import itertools
import os
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp
from typing import IO, Any, NamedTuple

from ...breakpoints.patience import patiently
from ...protocol.errors import LocalError
from ...recording.saving import check_replaceable
from ..errors import CommandError


class Contents(NamedTuple):
    ticks: int
    size: int
    notes: dict[str, list[Any]]
    is_own: bool


def write_copy(file: IO[bytes], path: Path, *, is_own: bool) -> Contents:
    """Of what is whole in `file`, for its owner alone. Only one that `is_own` gets this user's seal.

    Raises LocalError.
    """
    from ...recording.reader import Recording  # here, so that a launch does not wait for them
    from ...recording.trust import load_secret

    check_replaceable(path)
    recording, path = Recording(file, "the recording"), Path(os.path.realpath(path))
    secret, draft = load_secret() if is_own else b"", ""
    try:
        descriptor, draft = mkstemp(".part", ".hitstop-", path.parent)
        with open(descriptor, "wb") as copy:
            copy.writelines(recording.sealed_with(secret))
            size = copy.tell()
        patiently(lambda: os.replace(draft, path))
    except OSError as error:
        with suppress(OSError):
            os.remove(draft)
        raise LocalError(f"cannot write {path}: {error.strerror}") from error
    return Contents(recording.ticks, size, recording.notes, is_own)


def set_aside(path: str) -> str:
    """Renames `run.hitstop` to `run.1.hitstop`, or the next name that is free."""
    stem, suffix = os.path.splitext(path)
    names = (f"{stem}.{number}{suffix}" for number in itertools.count(1))
    free = next(name for name in names if not os.path.lexists(name))
    try:
        patiently(lambda: os.rename(path, free))
    except OSError as error:
        raise CommandError(f"cannot rename {path} to keep it: {error.strerror}") from error
    return free
