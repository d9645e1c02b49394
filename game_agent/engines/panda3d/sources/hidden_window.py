"""A replay's window. It is a real `GraphicsWindow` that no desktop knows, and it draws into a buffer."""

from typing import Any

from ..blank_frame import blank_frame
from .natives import Call, give_up, wrap
from .properties import Saved, load_properties


class HiddenWindow:
    _buffer: Any = None

    def __init__(self, core: Any, engine: Any, saved: Saved, devices: list[str], request: Any) -> None:
        """`request` has the arguments of the game's call of `make_output`."""
        self._core, self._engine, self._request = core, engine, request
        self._saved, self._takes_requests = saved, False
        self._make_buffer(request.gsg)
        self.window = window = engine.makeOutput(
            request.pipe,
            request.name,
            request.sort,
            self._buffer.getFbProperties(),
            load_properties(core, saved),
            core.GraphicsPipe.BFRequireCallbackWindow,
            self._buffer.getGsg(),
        )
        window.setEventsCallback(core.PythonCallbackObject(self._on_events))
        window.setRenderCallback(core.PythonCallbackObject(self._on_render))
        for name in devices:
            window.createInputDevice(name)
        self._reshape(engine.openWindows)

    def properties(self) -> Any:
        return load_properties(self._core, self._saved)

    def change(self, saved: Saved) -> None:
        before, self._saved = self._saved, saved
        changed = {name for name in ("size", "open", "minimized") if before.get(name) != saved.get(name)}
        if "size" in changed:
            self._make_buffer(self._buffer.getGsg())
        if changed & {"size", "open"}:
            self._reshape(lambda: blank_frame(self._engine, self._core.ClockObject.getGlobalClock()))
        if "minimized" in changed:
            self.window.setActive(not saved.get("minimized"))

    def _make_buffer(self, gsg: Any) -> None:
        """This kind of buffer cannot be resized."""
        core, kinds, old = self._core, self._core.GraphicsPipe, self._buffer
        width, height = (max(side, 1) for side in self._saved["size"])
        self._buffer = self._engine.makeOutput(
            self._request.pipe,
            "hitstop",
            0,
            self._request.fb_prop,
            core.WindowProperties(size=(width, height)),
            kinds.BFRefuseWindow | kinds.BFFbPropsOptional,
            *([gsg] if gsg else []),
        )
        if not self._buffer:
            give_up("Panda3D cannot draw without a window here")
        self._buffer.setActive(False)
        self._corner = self._buffer.makeDisplayRegion(0, 1 / width, 0, 1 / height)
        if old:
            self._engine.removeWindow(old)

    def _reshape(self, process_events: Call) -> None:
        saved = self._saved
        self.window.requestProperties(self._core.WindowProperties(size=saved["size"], open=saved["open"]))
        self._takes_requests = True
        process_events()
        self._takes_requests = False

    def _on_events(self, data: Any) -> None:
        """What the game asks for has no effect. The recording says what came of it."""
        if self._takes_requests:
            data.upcall()

    def _on_render(self, data: Any) -> None:
        if data.getCallbackType() == self.window.RCT_begin_frame:
            self._corner.getScreenshot()  # the one call that makes a buffer current and draws nothing


def use_any_pipe(core: Any) -> None:
    """A replay needs no desktop, and at worst no OpenGL either."""
    core.loadPrcFileData("hitstop", "aux-display p3tinydisplay")

    def make(make_default: Call, pipes: Any) -> Any:
        if (pipe := make_default(pipes)) and pipe.isValid():
            return pipe
        pipes.loadAuxModules()
        others = (pipes.makePipe(kind) for kind in pipes.getPipeTypes())
        return next((each for each in others if each and each.isValid()), pipe)

    wrap(core.GraphicsPipeSelection, "make_default_pipe", make)


def virtual_device(core: Any) -> Any:
    """Only a window can make one, but the device outlives it."""
    engine, pipes = core.GraphicsEngine.getGlobalPtr(), core.GraphicsPipeSelection.getGlobalPtr()
    wanted = "hitstop", 0, core.FrameBufferProperties(), core.WindowProperties(size=(1, 1))
    pipe, kinds = pipes.makeDefaultPipe(), core.GraphicsPipe
    buffer = engine.makeOutput(pipe, *wanted, kinds.BFRefuseWindow | kinds.BFFbPropsOptional)
    window = engine.makeOutput(pipe, *wanted, kinds.BFRequireCallbackWindow, buffer.getGsg())
    device = window.getInputDevice(window.createInputDevice("hitstop"))
    engine.removeWindow(window)
    engine.removeWindow(buffer)
    return device
