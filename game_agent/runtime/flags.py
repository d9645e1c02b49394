"""Hitstop's own `+flags` on a game's command line."""

import os

ENGINES = ("settrace", "monitoring")
_NAMES = ("+debuggerhostname", "+debuggerport", "+breakpointsfile", "+debuggerengine")
_OF_ONE_PROCESS = (
    "+debuggerrecord",
    "+recordfile",
    "+replayfile",
    "+replayfolder",
    "+replaymode",
    "+retryfile",
    "+retrytick",
)  # a child gets none


class Flags:
    """Not a dataclass: a game with no host reads these too, and should import next to nothing."""

    def __init__(self, values: dict[str, str]) -> None:
        self.values = values
        self.wants_host = "+debuggerhostname" in values or "+debuggerport" in values
        self.hostname = values.get("+debuggerhostname", "localhost")
        self.engine = values.get("+debuggerengine")
        self.breakpoints_file = values.get("+breakpointsfile")
        self.record_file = values.get("+recordfile")
        self.replay_file = values.get("+replayfile")
        self.replay_folder = values.get("+replayfolder", "")
        self.is_test = values.get("+replaymode") == "test"  # the recording's input is fed to today's code
        self.retry_file = values.get("+retryfile")  # a live run catches up on it, in the replay's folder
        self.is_rehearsed = values.get("+replaymode") == "rehearsed"  # a retry whose native code may run
        self.is_spawner = values.get("+replaymode") == "spawner"  # it only starts replays for a host
        self.is_spawned = values.get("+replaymode") == "spawned"  # a replay that takes a spawner's orders
        is_live = not self.replay_file and values.get("+debuggerrecord") != "off"
        self.wants_recording = is_live and (self.wants_host or "+recordfile" in values)
        self.wants_agent = self.wants_host or self.wants_recording or bool(self.replay_file)

    def for_child(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if name not in _OF_ONE_PROCESS}

    @property
    def port(self) -> int:
        return int(self.values.get("+debuggerport", 8000))

    @property
    def retry_tick(self) -> int:
        return int(self.values.get("+retrytick", 0))

    def with_address(self, hostname: str | None, port: int | None) -> "Flags":
        given = {"+debuggerhostname": hostname, "+debuggerport": port}
        return Flags(self.values | {name: str(value) for name, value in given.items() if value is not None})

    def problem(self) -> str | None:
        for name, value in self.values.items():
            if not value:
                return f"{name} needs a value"
        port = self.values.get("+debuggerport", "8000")
        if not (port.isascii() and port.isdigit() and len(port) < 6 and 0 < int(port) < 65536):
            return f"+debuggerport must be a number from 1 to 65535, not {port!r}"
        if self.engine not in (None, *ENGINES):
            return f"+debuggerengine must be {' or '.join(ENGINES)}, not {self.engine!r}"
        if self.values.get("+debuggerrecord", "on") not in ("on", "off"):
            return f"+debuggerrecord must be on or off, not {self.values['+debuggerrecord']!r}"
        return None


def take_flags(argv: list[str]) -> Flags:
    """Remove Hitstop's flags from `argv`, and leave the game's own."""
    values = {}
    position = 1
    while position < len(argv):
        if argv[position] in _NAMES + _OF_ONE_PROCESS:
            name = argv.pop(position)
            has_value = position < len(argv) and not argv[position].startswith("+")
            values[name] = argv.pop(position) if has_value else ""
        else:
            position += 1
    for name in ("+breakpointsfile", "+recordfile", "+replayfile", "+replayfolder", "+retryfile"):
        if values.get(name):  # the game may change folder
            values[name] = os.path.abspath(values[name])
    return Flags(values)
