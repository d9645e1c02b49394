"""Our mistakes and the other side's are different types."""

from enum import IntEnum


class LocalError(Exception):
    """This side cannot do what was asked. The message is fit to show."""


class PeerError(Exception):
    """The other side sent something that the protocol does not allow."""


class Refusal(IntEnum):
    """Why a host hung up. It travels unsealed, in ENet's disconnect, so it only ever becomes a message."""

    NONE = 0
    KEY = 1
    VERSION = 2
    FULL = 3


class Refused(PeerError):
    def __init__(self, refusal: Refusal, message: str) -> None:
        super().__init__(message)
        self.refusal = refusal
