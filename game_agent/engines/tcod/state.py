"""The keys and the mouse as the game last saw them. SDL's own follow our pumping in a stop too."""

from typing import Any

from ..kit import FUNCTION_KEYS, CffiLibrary, EngineServices
from .frames import Call


class State:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        self._c, self._ffi, self._services = library.plain, library.ffi, services
        count = self._ffi.new("int *")
        self._true_keys = self._ffi.buffer(self._c.SDL_GetKeyboardState(count), count[0])
        self._keys = self._ffi.new("bool[]", count[0])  # a game may keep it, and expects it to follow
        self._place = self._ffi.new("float[2]")
        self.shown: list[Any] = [0, 0, 0.0, 0.0]  # modifiers, buttons, x, y, and then each key that is down
        library.wrap(services.patcher, "SDL_GetKeyboardState", self._get_keys)
        library.wrap(services.patcher, "SDL_GetModState", lambda call: self.shown[0])
        library.wrap(services.patcher, "SDL_GetMouseState", self._get_mouse)
        self.follow_sdl()

    def own_key(self, scancode: int) -> str | None:
        """Its name, if the debugger has taken it."""
        number = scancode - self._c.SDL_SCANCODE_F1
        name = FUNCTION_KEYS[number] if 0 <= number < len(FUNCTION_KEYS) else None
        return name if name and self._services.takes_key(name) else None

    def follow_sdl(self) -> None:
        keys, down, at = self._true_keys[:], [], -1
        while (at := keys.find(1, at + 1)) >= 0:
            down += [] if self.own_key(at) else [at]
        buttons = self._c.SDL_GetMouseState(self._place, self._place + 1)
        self.show([self._c.SDL_GetModState(), buttons, *self._place, *down])

    def show(self, state: list[Any]) -> None:
        for key in {*self.shown[4:], *state[4:]}:
            self._keys[key] = key in state[4:]
        self.shown = state

    def _get_keys(self, call: Call, count: Any) -> Any:
        call(count)
        self._services.has_to_stay = True  # or the array that the game keeps would stand still
        return self._ffi.cast("bool *", self._keys)

    def _get_mouse(self, call: Call, x: Any, y: Any) -> int:
        call(x, y)
        for pointer, number in zip((x, y), self.shown[2:4], strict=True):
            if pointer:
                pointer[0] = number
        return int(self.shown[1])
