"""Our mistakes and the other side's are different types."""


class LocalError(Exception):
    """This side cannot do what was asked. The message is fit to show."""


class PeerError(Exception):
    """The other side sent something that the protocol does not allow."""
