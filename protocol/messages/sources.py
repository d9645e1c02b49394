"""The text that the game runs."""

from dataclasses import field

from .base import Reply, Request, message, record


@message(-250)
class RequestSource(Request):
    script: int = 0
    file: str = ""  # where `script` is 0: a path, matched as a breakpoint's is


@message(-251)
class SendSource(Reply):
    file: str
    name: str
    script: int = 0  # 0 for a file that is not loaded
    text: str | None = None  # None in a frozen game


@record
class SourceFile:
    file: str
    name: str  # the short path that a breakpoint would use
    script: int = 0
    functions: list[tuple[str, int]] = field(default_factory=list)


@message(-252)
class RequestFiles(Request):
    pass


@message(-253)
class SendFiles(Reply):
    """The game's own files: those loaded, then the others in its folder."""

    files: list[SourceFile]
