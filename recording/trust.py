"""Whose a recording is. It holds code, so one from someone else runs only on the user's word."""

from ..protocol.errors import LocalError
from ..protocol.key import key_path, read_or_create
from .chunks import digest_of
from .reader import Recording


def load_secret() -> bytes:
    """It seals this user's recordings. Unlike the link's key, it is never given to anyone."""
    path = key_path().with_name("recording-key")
    try:
        return digest_of(read_or_create(path).encode())
    except (OSError, UnicodeError) as error:
        raise LocalError(f"cannot use {path} ({error})") from error


def is_own(recording: Recording) -> bool:
    return recording.is_sealed_with(load_secret())
