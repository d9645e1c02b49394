"""The game's windows, by the order in which it has opened them, and what the desktop does to them."""

from typing import Any, NamedTuple

from ...kit import Source
from .keyboard_map import ButtonMap, save_map
from .natives import Call, declare, declare_getter, declare_property, give_up, just_call
from .properties import Saved, load_properties, save_properties

Changes = dict[int, Saved] | None


class _Request(NamedTuple):
    pipe: Any
    name: str
    sort: int
    fb_prop: Any
    win_prop: Any
    flags: int
    gsg: Any = None
    host: Any = None


class Windows:
    def __init__(self, core: Any) -> None:
        self._core = core
        self.open: dict[int, Any] = {}  # by number
        self._numbers: dict[int, int] = {}  # by address, also once it has closed
        self._count = 0
        self._hidden: dict[int, Any] = {}  # in a replay
        self._told: dict[str, dict[int, Any]] = {}  # the properties that each source has last recorded
        make = Source(
            "GraphicsEngine.make_output",
            when=self._is_for_window,
            save=self._save_new,
            load=self._load_new,
            spare=self._spare_new,
        )
        declare(core.GraphicsEngine, "make_output", make)
        self._declare_getters(core.GraphicsWindow)
        for name in ("display_width", "display_height"):
            declare_getter(core.GraphicsPipe, name, key=lambda pipe: 0)

    def changes(self, teller: str) -> Changes:
        """Each source tells of every change, because edited code may not come to them all."""
        told, changes = self._told.setdefault(teller, {}), {}
        for number, window in self.open.items():
            properties = window.getProperties()
            if number not in told or told[number] != properties:
                told[number], changes[number] = properties, save_properties(properties)
        return changes or None

    def apply(self, changes: Changes) -> None:
        for number, saved in (changes or {}).items():
            if number in self._hidden:
                self._hidden[number].change(saved)

    def number_of(self, window: Any, event: str) -> int | None:
        return self._numbers.get(window.this)

    def by_number(self, number: int, event: str) -> Any:
        """In a replay. Its last event may come after it has been removed."""
        return self._hidden[number].window if number in self._hidden else None

    def forget_removed(self, engine: Any) -> None:
        """We must keep no window alive."""
        for number, window in list(self.open.items()):
            if not window.isValid() and window not in engine.getWindows():
                del self.open[number]

    def _declare_getters(self, kind: Any) -> None:
        """A stop can change a window in the middle of a frame, so each of these brings it up to date."""
        self._declare_synced(kind, "properties", self._properties)
        self._declare_synced(kind, "size", just_call)
        for name in ("get_x_size", "get_y_size"):
            declare(kind, name, self._synced(f"GraphicsWindow.{name}", just_call))
        for name in ("requested_properties", "rejected_properties"):
            declare_getter(
                kind,
                name,
                save=lambda properties, window: save_properties(properties),
                load=lambda saved, call, window: load_properties(self._core, saved),
            )
        declare(kind, "is_fullscreen", Source("GraphicsWindow.is_fullscreen"))
        layout = Source(
            "GraphicsWindow.get_keyboard_map",
            key=lambda window: 0,
            save=save_map,
            load=lambda rows, call, window: None if rows is None else ButtonMap(self._core, rows),
            spare=lambda *_: ButtonMap(self._core, []),
        )
        declare(kind, "get_keyboard_map", layout)

    def _declare_synced(self, kind: Any, name: str, read: Call) -> None:
        source = self._synced(f"GraphicsWindow.{name}", read)
        declare(kind, f"get_{name}", source)
        declare_property(kind, name, getter=source)

    def _synced(self, name: str, read: Call) -> Source:
        def load(changes: Changes, call: Call, window: Any) -> Any:
            self.apply(changes)
            return read(None, call, window)

        return Source(name, save=lambda result, window: self.changes(name), load=load, spare=read, look=read)

    def _properties(self, last: object, call: Call, window: Any) -> Any:
        hidden = self._hidden.get(self._numbers.get(window.this, -1))
        return hidden.properties() if hidden else call(window)

    def _is_for_window(self, engine: Any, /, *args: Any, **kwargs: Any) -> bool:
        return not _Request(*args, **kwargs).flags & self._core.GraphicsPipe.BFRefuseWindow

    def _add(self, window: Any) -> int:
        number, self._count = self._count, self._count + 1
        self.open[number], self._numbers[window.this] = window, number
        return number

    def _save_new(self, output: Any, engine: Any, /, *args: Any, **kwargs: Any) -> Any:
        """For a buffer, or for None, only whether there is one."""
        if not isinstance(output, self._core.GraphicsWindow):
            return output is not None
        if isinstance(output, self._core.CallbackGraphicsWindow):
            give_up("another toolkit's window is not recorded")
        elif not engine.getThreadingModel().isSingleThreaded():
            give_up("Panda3D's threaded rendering is not recorded")
        self._add(output)
        return save_properties(output.getProperties()), list(output.getInputDeviceNames())

    def _load_new(self, data: Any, call: Call, engine: Any, /, *args: Any, **kwargs: Any) -> Any:
        from .hidden_window import HiddenWindow

        request = _Request(*args, **kwargs)
        if data is False:
            return None
        if data is True:
            request = request._replace(flags=request.flags | self._core.GraphicsPipe.BFRefuseWindow)
            return call(engine, *(each for each in request if each is not None))
        saved, devices = data
        hidden = HiddenWindow(self._core, engine, saved, devices, request)
        self._hidden[self._add(hidden.window)] = hidden
        return hidden.window

    def _spare_new(self, last: object, call: Call, engine: Any, /, *args: Any, **kwargs: Any) -> Any:
        properties = self._core.WindowProperties.getDefault()
        properties.addProperties(_Request(*args, **kwargs).win_prop)
        saved = save_properties(properties) | {"open": True}
        return self._load_new((saved, ["keyboard_mouse"]), call, engine, *args, **kwargs)
