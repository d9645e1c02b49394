"""The seam between the interpreter's events and the agent. A tracer reports; it never decides to stop."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, IntEnum, auto
from types import CodeType, FrameType
from typing import Protocol
from weakref import ref

from ...protocol.messages.base import record
from ..runtime import forks
from ..runtime.patcher import Patcher
from .other_tools import OtherTools

IsIdle = Callable[[FrameType, bool], bool]  # of an event; it is told whether that is an exit
MOST_IDLING = 10_000  # code objects that a tracer keeps meanwhile, since a game may `eval` any number


class Exit(Enum):
    RETURN = auto()
    YIELD = auto()
    RAISE = auto()


class Reach(IntEnum):
    """Whose every line is reported, in every thread."""

    NONE = 0
    GAME = 1
    LIBRARIES = 2


@record
class Focus:
    """What a step or a stop needs, beyond breakpoints."""

    frames: tuple[FrameType, ...] = ()  # their lines and exits, and the returns of what they call
    reach: Reach = Reach.NONE
    raises: bool = False
    exits: bool = False  # of all code within reach
    is_idle: IsIdle | None = None  # such a line or exit goes unreported


class Listener(Protocol):
    """May hear more than was asked for."""

    def on_line(self, frame: FrameType, offset: int) -> None: ...
    def on_exit(self, frame: FrameType, how: Exit, value: object) -> None: ...
    def on_raise(self, frame: FrameType, error: BaseException) -> None: ...
    def reaches(self, code: CodeType, reach: Reach) -> bool: ...


class Tracer(ABC):
    """Any thread may call it. A change holds for running frames and other threads when the call returns."""

    name: str
    watching_is_free: bool  # whether watching code that does not run costs nothing

    def __init__(self) -> None:
        self._lock = forks.new_lock()
        self._patcher = Patcher()
        self.others = OtherTools(self._patcher)
        self._focus = Focus()
        self._is_closed = False
        self._watched: dict[int, tuple[ref[CodeType], frozenset[int]]] = {}
        self._wishes: dict[int, dict[object, frozenset[int]]] = {}  # of that code, by who has asked

    def start(self, listener: Listener) -> None:
        self._listener = listener

    def watch(self, changes: list[tuple[CodeType, frozenset[int]]], asker: object = None) -> None:
        """Report the lines at these offsets of each code object; none ends that asker's watch."""
        with self._lock:
            changed = [code for code, offsets in changes if self._set_offsets(code, offsets, asker)]
            if changed and not self._is_closed:
                self._apply(changed)

    def _set_offsets(self, code: CodeType, offsets: frozenset[int], asker: object) -> bool:
        key, watched, wishes = id(code), self._watched, self._wishes
        own = wishes.pop(key, {}) | {asker: offsets}
        if offsets := frozenset().union(*own.values()):
            wishes[key] = own
        if offsets == (watched[key][1] if key in watched else frozenset()):
            return False
        if offsets:
            watched[key] = ref(code, lambda _: (watched.pop(key, None), wishes.pop(key, None))), offsets
        else:
            del watched[key]
        return True

    def focus(self, focus: Focus) -> None:
        with self._lock:
            if focus != self._focus and not self._is_closed:
                self._focus = focus
                self._apply([])

    def close(self) -> None:
        with self._lock:
            self._wishes.clear()
            self.watch([(code, frozenset()) for code in self._watched_codes()])
            self.focus(Focus())
            self._is_closed = True
            self._patcher.undo()

    def poll(self, elapsed: float) -> None:  # noqa: B027
        """Called now and then on the link's thread."""

    def _watched_codes(self) -> list[CodeType]:
        return [code for weak, _ in list(self._watched.values()) if (code := weak())]

    @abstractmethod
    def _apply(self, changed: list[CodeType]) -> None:
        """Bring the interpreter in line with the focus and the watched code, of which `changed` is new."""
