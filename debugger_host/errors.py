"""What a command raises when it cannot be done."""


class CommandError(Exception):
    """The message is fit to show, and the host goes on."""
