"""What the model tells its faces. Line mode prints those that have a JSON or a text form."""

from dataclasses import field
from typing import Any

from ...protocol.log_rules import heading
from ...protocol.messages.base import record
from ...protocol.messages.control import SendCallstack, SendErrorMessage, StopReason
from ..text import safe_line
from .game import Game
from .topics import Topic

Json = dict[str, Any]


class Event:
    def as_json(self) -> Json | None:
        return None

    def as_text(self) -> str | None:
        """A face makes it safe to show."""
        return None


@record
class Listening(Event):
    address: str
    port: int

    def as_json(self) -> Json:
        return {"event": "listening", "port": self.port, "address": self.address}

    def as_text(self) -> str:
        return f"listening on {self.address}:{self.port}"


@record
class Joined(Event):
    game: Game

    def as_json(self) -> Json:
        info = self.game.info
        return {
            "event": "joined",
            "game": self.game.number,
            "name": info.name,
            "pid": info.pid,
            "engine": info.engine,
        }

    def as_text(self) -> str:
        info = self.game.info
        details = f"pid {info.pid}, Python {info.python}, {info.engine}"
        return safe_line(f"game {self.game.number} joined: {info.name} ({details})")


@record
class Rejoined(Joined):
    """A replay has a new process, which needs the user's settings. No face shows it."""


@record
class Diverged(Event):
    tick: int
    message: str

    def as_json(self) -> Json:
        return {"event": "diverged", "tick": self.tick, "message": self.message}

    def as_text(self) -> str:
        return f"the replay departs from the recorded run at tick {self.tick}"


@record
class Stopped(Event):
    game: Game
    callstack: SendCallstack
    error: SendErrorMessage | None = None

    @property
    def mark(self) -> str:
        if self.callstack.reason is StopReason.DIVERGED:
            return "[not the recorded run] "
        return "[past] " if self.game.is_past else ""

    @property
    def place(self) -> tuple[str, int, str]:
        frames = self.callstack.threads[0].frames[self.callstack.frame :]
        return (frames[0].file, frames[0].line, frames[0].function) if frames else ("", 0, "")

    def as_json(self) -> Json:
        stop, (file, line, function) = self.callstack, self.place
        place = {"file": file, "line": line, "function": function, "tick": stop.tick}
        extras = {
            "past": self.game.is_past,
            "message": stop.message,
            "traceback": self.error and self.error.traceback,
            "uncaught": self.error and self.error.uncaught,
            "returned": [{"function": each.name, "value": each.value} for each in stop.returned],
        }
        whose = {"game": self.game.number, "thread": stop.threads[0].number}
        own = {"event": "stopped", "reason": stop.reason, **place, **whose}
        own |= {key: value for key, value in extras.items() if value}
        return own | {key: value for key, value in stop.details.items() if key not in own}

    def as_text(self) -> str:
        stop, (file, line, function) = self.callstack, self.place
        why = stop.reason + (f", tick {stop.tick}" if stop.tick else "")
        lines = [f"{each.name} returned {each.value}" for each in stop.returned]
        lines.append(f"{self.mark}stopped at {self.game.short_name(file)}:{line} in {function} ({why})")
        lines += [f"{line:>6}  {stop.source_line}"] if stop.source_line else []
        fate = "nothing catches it" if self.error and self.error.uncaught else ""
        if stop.reason is StopReason.END and self.game.origin and self.game.origin.callstack:
            fate = "the next place is the present"
        return "\n".join([*map(safe_line, lines), *filter(None, [stop.message, fate])])


@record
class Searching(Event):
    """The progress of a long way through the past. With no text it is over."""

    text: str

    def as_json(self) -> Json | None:
        return {"event": "progress", "message": self.text} if self.text else None

    def as_text(self) -> str | None:
        return self.text or None


@record
class Running(Event):
    game: Game


@record
class Changed(Event):
    """Something that a face may be showing is out of date."""

    topic: Topic


@record
class Exited(Event):
    game: Game | None  # None for a process that never joined
    code: int | None  # None where nobody can know it
    how: str = ""
    is_abrupt: bool = False  # by a crash, or a signal that neither the host nor a game sent

    def as_json(self) -> Json:
        extras = {"game": self.game and self.game.number, "message": self.how}
        return {"event": "exited", "code": self.code} | {key: value for key, value in extras.items() if value}

    def as_text(self) -> str:
        name = safe_line(self.game.info.name) if self.game else "the game"
        return f"{name} {self.how or ('exited' if self.code is None else f'exited with code {self.code}')}"


@record
class ReplayCrashed(Event):
    """Its process has died, and the game lives on in another."""

    game: Game
    message: str

    def as_json(self) -> Json:
        return {"event": "notice", "message": self.message}

    def as_text(self) -> str:
        return self.message


@record
class Printed(Event):
    game: Game | None
    stream: str
    text: str

    def as_json(self) -> Json:
        return {"event": "output", "stream": self.stream, "text": self.text}


@record
class Logged(Event):
    game: Game
    level: str
    category: str
    message: str
    file: str = ""
    line: int = 0
    tick: int = 0
    time: float = 0.0
    thread: str = ""
    stack: str = ""

    def as_json(self) -> Json:
        return {"event": "log", **vars(self), "game": self.game.number}

    def as_text(self) -> str:
        head = safe_line(heading(self.category, self.level))
        return "\n".join(filter(None, (f"{head} {self.message}", self.stack.rstrip())))


@record
class Noticed(Event):
    message: str
    is_error: bool = False

    def as_json(self) -> Json:
        return {"event": "error" if self.is_error else "notice", "message": self.message}

    def as_text(self) -> str:
        return f"error: {self.message}" if self.is_error else self.message


@record
class Dropped(Noticed):
    """Log entries were lost to a flood."""

    counts: dict[str, int] = field(default_factory=dict)  # by level

    def as_json(self) -> Json:
        return super().as_json() | {"dropped": sum(self.counts.values()), "levels": self.counts}


@record
class Doubted(Noticed):
    """The answer that follows may not be the true one. Unlike a limit, that is said each time."""


@record
class Result(Event):
    """A command's answer. It goes to whoever gave the command, not to every face."""

    value: str = ""
    data: Json = field(default_factory=dict)
    command: str = ""

    def as_json(self) -> Json:
        return {"event": "result", "command": self.command, "value": self.value, **self.data}

    def as_text(self) -> str | None:
        return self.value or None
