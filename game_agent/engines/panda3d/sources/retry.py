"""Panda3D in a retry. Its window is real from the start, but its input and its clock are the recording's."""

from functools import partial
from typing import Any

from ...kit import Retry, as_recorded, gate, really
from .buttons import put_buttons
from .clocks import advance
from .event_order import subject_of
from .events import QUEUE, Events
from .frames import AFTER, BEFORE
from .input import NAME, Device, Place, put_pointer
from .natives import Call, spellings
from .windows import Windows

_REAL = (
    *(
        "GraphicsEngine.make_output",
        "GraphicsWindow.",
        "GraphicsPipe.",
        "InputDevice.",
        "InputDeviceManager.",
    ),
    *("AudioManager.", "AudioSound.", "the kind of Panda3D's checks", "Panda3D's renderer", BEFORE),
    "the start of a load",
)
_RECORDED = (
    "GraphicsWindow.get_pointer",
    "GraphicsWindow.move_pointer",
    "AudioSound.status",
    "AudioSound.get_time",
)
_RELEASES = {
    "button_down": "button_up",
    "button_resume_down": "button_up",
    "raw_button_down": "raw_button_up",
}


class PandaRetry:
    def __init__(self, retry: Retry, core: Any, windows: Windows, events: Events) -> None:
        self._retry, self._core, self._windows, self._events = retry, core, windows, events
        self._clock = core.ClockObject.getGlobalClock()
        self._real_time = 0.0  # as last recorded
        self._places: dict[Device, Place] = {}
        self._held: dict[tuple[Device, str, str], None] = {}  # with the method that lets each button go
        self._sizes: dict[int, tuple[int, int]] = {}  # as recorded
        self._loads = core.ModelLoadRequest, core.AudioLoadRequest, core.ModelFlattenRequest
        self._news_of_loads: list[Any] = []  # which the recorded game had yet to get
        # Each sound, its start, and the retry's seconds.
        self._playing: dict[int, tuple[Any, float, float]] = {}
        self._postponed: list[Call] = []
        retry.use(really, *_REAL)
        retry.use(as_recorded, *_RECORDED)
        retry.find_real_gamepads("InputDeviceManager.get_devices")
        retry.use(self._read_real_time, "ClockObject.real_time")
        retry.use(self._read_input, NAME)
        retry.use(self._end_frame, AFTER)
        retry.use(self._admit, QUEUE)
        for kind, name, around in (
            (core.Loader, "load_async", _load_at_once),
            (core.AudioSound, "play", self._play),
            (core.AudioSound, "stop", self._stop),
            (core.PGItem, "set_sound", self._postpone),  # a button plays it natively
        ):
            for each in spellings(name):
                retry.patcher.wrap(kind, each, around)
        cache = core.BamCache.getGlobalPtr()
        retry.patcher.on_undo(partial(cache.setReadOnly, cache.getReadOnly()))
        cache.setReadOnly(True)
        retry.arriving.add(self._hand_over)

    def _read_input(
        self, fed: Call, call: Call, traverse: Call, root: Any, devices: dict[Device, Any]
    ) -> Any:
        recorded: Any = self._retry.recorded(NAME) or (None, {}, {}, None)
        _, places, buttons, _ = recorded
        self._places |= places
        for key, device in devices.items():
            if key in self._places:
                put_pointer(device, self._places[key])
            device.getButtonEvents()
            put_buttons(self._core, device, buttons.get(key, []))
            for method, name, _ in buttons.get(key, []):
                if method in _RELEASES:
                    self._held[key, _RELEASES[method], name] = None
                elif method in _RELEASES.values():
                    self._held.pop((key, method, name), None)
        return call(traverse, root, devices)

    def _read_real_time(self, fed: Call, call: Call, clock: Any, /, *args: Any) -> Any:
        seconds = fed(clock, *args)
        if clock.this == self._clock.this:
            self._real_time = seconds
        return seconds

    def _end_frame(self, fed: Call, call: Call, before: float) -> None:
        if recorded := self._retry.recorded(AFTER):
            time, dt, changes, _ = recorded
            advance(self._clock, time, dt)
            for number, saved in (changes or {}).items():
                self._follow_size(number, saved.get("size"))

    def _follow_size(self, number: int, size: Any) -> None:
        """The first is the one that the old code chose."""
        if (
            size
            and size != self._sizes.setdefault(number, size)
            and (window := self._windows.open.get(number))
        ):
            self._sizes[number] = size
            window.requestProperties(self._core.WindowProperties(size=size))

    def _admit(self, fed: Call, call: Call) -> None:
        """The news of windows and devices is today's."""
        events: list[Any] = []
        for event in self._events.take(""):
            is_of_load = event.getNumParameters() and isinstance(subject_of(event), self._loads)
            (self._news_of_loads if is_of_load and event.name[-8:] != "-addTask" else events).append(event)
        for _, data in self._retry.feeder.take([QUEUE], until=QUEUE):
            for _, name, parameters in data[0] if data else ():
                if name == "connect-device":
                    self._retry.tell_of_gamepad()
                elif not parameters:
                    events.append(self._core.Event(name))
                elif found := [place for place, it in enumerate(self._news_of_loads) if it.name == name]:
                    events.append(self._news_of_loads.pop(found[0]))
        self._events.put_back(events)

    def _play(self, play: Call, sound: Any) -> None:
        now = self._retry.seconds
        self._playing = {key: it for key, it in self._playing.items() if _position(*it, now) is not None}
        self._playing[sound.this] = sound, sound.getTime(), now

    def _stop(self, stop: Call, sound: Any) -> None:
        stop(sound)
        self._playing.pop(sound.this, None)

    def _postpone(self, call: Call, /, *args: Any, **kwargs: Any) -> None:
        self._postponed.append(partial(call, *args, **kwargs))

    def _hand_over(self) -> None:
        self._clock.setRealTime(max(self._clock.getFrameTime(), self._real_time))
        for (number, index), method, name in self._held:
            if window := self._windows.open.get(number):
                release = method, name, self._clock.getFrameTime()
                put_buttons(self._core, window.getInputDevice(index), [release])
        self._events.put_back(self._news_of_loads)
        for call in self._postponed:
            call()
        for sound, start, since in self._playing.values():
            if (position := _position(sound, start, since, self._retry.seconds)) is not None:
                sound.setTime(position)
                sound.play()
        self._news_of_loads, self._postponed, self._playing = [], [], {}


def _load_at_once(start: Call, loader: Any, request: Any) -> None:
    start(loader, request)
    loader.getTaskManager().findTaskChain(loader.getTaskChain()).waitForTasks()


def _position(sound: Any, start: float, since: float, now: float) -> float | None:
    """None once it has ended."""
    length, loops, rate = gate.unrecorded(lambda: (sound.length(), sound.getLoopCount(), sound.getPlayRate()))
    played = start + (now - since) * rate
    return played % length if length and (not loops or played < length * loops) else None
