"""Tk's windows in a stop. A tag in front of each widget's own holds input back, from Tk's bindings too."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from ..kit import FUNCTION_KEYS, Canvas, EngineServices, HeldInput, StoppedWindow, gate, safely, true_time
from .commands import (
    BUTTON_PRESS,
    BUTTON_RELEASE,
    ENTER,
    FOCUS_IN,
    FOCUS_OUT,
    KEY_PRESS,
    KEY_RELEASE,
    LEAVE,
    MOTION,
    Command,
    Commands,
    Event,
    event_in,
)
from .frames import Frames
from .interpreters import ALL_WIDGETS, OURS, Interpreter, interpreters
from .picture import Pictures, canvas_of

_WINDOW_EVENTS, _IDLE_EVENTS, _DONT_WAIT = 4, 32, 2
_MOST_EVENTS = 10_000  # in one pump
_WAKE_MS, _SECONDS_BETWEEN_KEYS = 50, 0.25
_NAMES = {
    KEY_PRESS: "KeyPress",
    KEY_RELEASE: "KeyRelease",
    MOTION: "Motion",
    ENTER: "Enter",
    LEAVE: "Leave",
    BUTTON_PRESS: "ButtonPress",
    BUTTON_RELEASE: "ButtonRelease",
    FOCUS_IN: "FocusIn",
    FOCUS_OUT: "FocusOut",
}
_ENDINGS = {KEY_PRESS: KEY_RELEASE, BUTTON_PRESS: BUTTON_RELEASE, LEAVE: ENTER, FOCUS_OUT: FOCUS_IN}
_BEGINNINGS = {kind: down for down, up in _ENDINGS.items() for kind in (down, up)}
_TAG, _EXPOSED, _OUR_SERIAL = f"{OURS}input", f"{OURS}exposed", "1"
_BIND = f"if {{[{_TAG} %# %T %W %b %k %K %s %x %y]}} break"
_ADD_TAG = f"""{ALL_WIDGETS}
    foreach it $all {{
        if {{"{_TAG}" ni [bindtags $it]}} {{bindtags $it [linsert [bindtags $it] 0 {_TAG}]}}
    }}
"""
_REMOVE_TAG = f"""{ALL_WIDGETS}
    foreach it $all {{
        set tags [lsearch -all -inline -not -exact [bindtags $it] {_TAG}]
        bindtags $it {{}}
        if {{$tags ne [bindtags $it]}} {{bindtags $it $tags}}
    }}
"""
_WITHOUT_CURSOR = f"""{ALL_WIDGETS}
    lmap it $all {{if {{[catch {{$it cget -cursor}} cursor] || $cursor ne "none"}} continue; set it}}
"""
_HIDE_CURSOR = 'if {[$it cget -cursor] eq ""} {$it configure -cursor none}'
_GRAB = "if {$it in [grab current]} {grab set -global $it}"

_Held = tuple[Interpreter, Event]


def _subject(event: Event) -> object:
    down = _BEGINNINGS[event.kind]
    return (
        down,
        event.keycode if down == KEY_PRESS else event.button if down == BUTTON_PRESS else event.widget,
    )


class Window(StoppedWindow[_Held]):
    def __init__(self, services: EngineServices, commands: Commands, frames: Frames) -> None:
        super().__init__(services)
        self._commands, self._frames = commands, frames
        self._calls: HeldInput[tuple[Command, tuple[Any, ...]]] = HeldInput()  # such as a request to close
        self._down: dict[object, _Held] = {}  # keys and buttons, as the game has heard
        self._place: Event | None = None  # the last that the game has heard of the pointer
        self._keys: dict[Interpreter, dict[str, object]] = {}  # that we have bound, with their old scripts
        self._keys_due = 0.0
        self._pictures = Pictures()
        self._give_back = ExitStack()
        self._is_free = self._is_pumping = self._will_wake = False
        commands.keeps_back = self._keeps_back
        frames.before_events, frames.before_wait = self._before_events, self._before_wait

    # The running game.

    def _before_events(self) -> None:
        self.settle()
        interpreter, _ = self._frames.stage()
        is_game = self._frames.is_alone and (self._frames.canvas or self._frames.has_ticked)
        if is_game and interpreter and interpreter.is_here and true_time() > self._keys_due:
            self._keys_due = true_time() + _SECONDS_BETWEEN_KEYS
            self._bind_keys(interpreter)

    def _before_wait(self, interpreter: Interpreter) -> None:
        """It wakes now and then, to serve the window if another thread has stopped."""
        self.services.between_ticks()
        self._before_events()
        if self.services.has_host and not self._will_wake:
            self._will_wake = True
            interpreter.method("createtimerhandler", _WAKE_MS, partial(setattr, self, "_will_wake", False))

    def _bind_keys(self, interpreter: Interpreter) -> None:
        """Only those that are taken, since a binding of one key hides the game's of all keys."""
        bound = self._keys.setdefault(interpreter, {})
        keys = set(filter(self.services.takes_key, FUNCTION_KEYS))
        for key in keys ^ bound.keys():
            binding = "bind", "all", f"<KeyPress-{key.upper()}>"
            if key in keys:
                bound[key] = interpreter.ask(*binding) or ""
                interpreter.method("createcommand", f"{OURS}key", self._on_key)
            interpreter.ask(*binding, f"{OURS}key {key}" if key in keys else bound.pop(key))

    def _on_key(self, name: str) -> None:
        self.services.key_pressed(name)

    def _is_ours(self, event: Event) -> bool:
        name = event.keysym.lower()
        return (
            event.kind in (KEY_PRESS, KEY_RELEASE) and name in FUNCTION_KEYS and self.services.takes_key(name)
        )

    def _keeps_back(self, command: Command, args: tuple[Any, ...]) -> bool:
        event = event_in(args)
        if self._is_pumping:
            self._calls.keep_last((command, event and event[:2]), (command, args))
            return True
        if event and self._frames.is_alone and self._is_ours(event):
            return True
        self.follow(command.interpreter, event)
        return False

    def follow(self, interpreter: Interpreter, event: Event | None) -> None:
        """The game gets this one."""
        if event and event.kind in (BUTTON_PRESS, BUTTON_RELEASE, MOTION):
            self._place = event
        if event and event.kind in (KEY_PRESS, BUTTON_PRESS):
            self._down[_subject(event)] = interpreter, event
        elif event and event.kind in (KEY_RELEASE, BUTTON_RELEASE):
            self._down.pop(_subject(event), None)

    def settle(self) -> None:
        if not self._is_free or self.is_stopped or gate.is_catching_up:
            return
        if self.runs_freely():
            self._give_back.close()
            self._serve_events()  # drops the motion that this has caused
            self._is_free = self.is_away = False
            self._frames.answers.focus.clear()
            self._frames.answers.pointer.clear()
            for interpreter in interpreters.with_windows():
                interpreter.run(_REMOVE_TAG)
        for interpreter, event in self.take_held():
            _send(interpreter, event)
        for command, args in self._calls.take():
            command.interpreter.method(
                "createtimerhandler", 0, partial(self._commands.from_tcl, command, *args)
            )

    # A stop.

    def free(self) -> None:
        self._keys_due = 0
        for interpreter in interpreters.with_windows():
            self._free(interpreter)
        self._serve_events()
        self.restore.callback(self._pictures.keep())

    def pump(self) -> None:
        self._serve_events()
        self._pictures.put_back()

    def _free(self, interpreter: Interpreter) -> None:
        self._is_free = True
        self._filter(interpreter)
        self._frames.answers.pointer.setdefault(interpreter.tk, interpreter.ask("winfo", "pointerxy", "."))
        if not self.is_away:
            self._frames.answers.focus[interpreter.tk] = str(interpreter.ask("focus") or "")
        for widget in interpreter.words(interpreter.run(_WITHOUT_CURSOR)):
            interpreter.ask(widget, "configure", "-cursor", "")
            self._give_back.callback(interpreter.run, _HIDE_CURSOR, it=widget)
        for widget in interpreter.words(interpreter.ask("grab", "current")):
            if interpreter.ask("grab", "status", widget) == "global":
                interpreter.ask("grab", "set", widget)
                self._give_back.callback(interpreter.run, _GRAB, it=widget)

    def _filter(self, interpreter: Interpreter) -> None:
        interpreter.method(
            "createcommand", _TAG, lambda *fields: bool(safely(self._sift, interpreter, *fields))
        )
        for name in (*_NAMES.values(), "MouseWheel"):
            interpreter.ask("bind", _TAG, f"<{name}>", _BIND)
        interpreter.method("createcommand", _EXPOSED, partial(safely, self._on_exposed, interpreter))
        interpreter.ask("bind", _TAG, "<Expose>", f"{_EXPOSED} %W")
        interpreter.run(_ADD_TAG)

    def _on_exposed(self, interpreter: Interpreter, widget: str) -> None:
        if self._is_pumping:
            self._pictures.on_wiped(interpreter, widget)

    def _serve_events(self, kinds: int = _WINDOW_EVENTS) -> None:
        self._is_pumping = True
        try:
            if interpreter := next(interpreters.with_windows(), None):  # one queue serves them all
                interpreter.ask("winfo", "pointerx", ".")  # its answer comes after all that has been sent
                for _ in range(_MOST_EVENTS):
                    if not interpreter.method("dooneevent", kinds | _DONT_WAIT):
                        break
        finally:
            self._is_pumping = False

    def _sift(self, interpreter: Interpreter, serial: object, kind: object, *fields: object) -> bool:
        """True keeps the event from the game."""
        event = Event(int(str(kind)), *map(str, fields))
        if gate.is_catching_up or not self._is_free:
            return gate.is_catching_up
        if str(serial) == _OUR_SERIAL and not self._is_pumping:
            return False
        if self._is_ours(event):
            if event.kind == KEY_PRESS:
                self.services.key_pressed(event.keysym.lower())
            return True
        if not (self._is_pumping or self.is_away):
            if event.kind == FOCUS_OUT:
                self._frames.answers.focus.clear()
            return event.kind == MOTION
        if event.kind in _BEGINNINGS:
            self._hold_back(interpreter, event)
        return True

    def _hold_back(self, interpreter: Interpreter, event: Event) -> None:
        if event.kind in (FOCUS_IN, FOCUS_OUT):
            self.is_away = event.kind == FOCUS_OUT
        if event.kind == FOCUS_OUT:  # their releases will go to another window
            self._let_go(lambda down: down.kind == KEY_PRESS)
        if event.kind == BUTTON_RELEASE and (place := self._place) and place.widget == event.widget:
            event = event._replace(x=place.x, y=place.y)  # the game has not heard the pointer move
        subject = _subject(event)
        self.held_while_away.toggle(
            subject, event.kind in _ENDINGS, (interpreter, event), was_down=subject in self._down
        )

    def _let_go(self, is_meant: Callable[[Event], bool]) -> None:
        for interpreter, event in list(self._down.values()):
            if is_meant(event):
                self._hold_back(interpreter, event._replace(kind=_ENDINGS[event.kind]))

    # A retry.

    def show_unheard(self) -> None:
        for interpreter in interpreters.with_windows():
            self._filter(interpreter)
        self._is_free = True
        self._serve_events(_WINDOW_EVENTS | _IDLE_EVENTS)

    def let_go_of_all(self) -> None:
        """Tk drops a key's release while it lacks the focus, so then that has to wait."""
        self._let_go(lambda down: True)
        keys = (each for each, event in self._down.values() if event.kind == KEY_PRESS)
        self.is_away = any(not each.ask("focus") for each in keys)

    def canvas(self) -> Canvas | None:
        interpreter, stage = self._frames.stage()
        is_shown = self._frames.is_the_game and interpreter and interpreter.has_window
        return canvas_of(interpreter, stage) if interpreter and is_shown else None


def _send(interpreter: Interpreter, event: Event) -> None:
    options: list[str] = []
    if event.kind not in (FOCUS_IN, FOCUS_OUT):
        options += "-x", event.x, "-y", event.y, "-state", event.state
    if event.kind in (KEY_PRESS, KEY_RELEASE):
        options += "-keycode", event.keycode
    elif event.kind in (BUTTON_PRESS, BUTTON_RELEASE):
        options += "-button", event.button
    name = f"<{_NAMES[event.kind]}>"
    interpreter.ask(
        "event", "generate", event.widget, name, *options, "-serial", _OUR_SERIAL, "-when", "tail"
    )
